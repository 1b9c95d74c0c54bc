import type { Report } from '../../shared/model/report.js';

const ROWS_AT_ONCE = 2000;

/** In pieces, since a run can have too many tests for one string. The tests, which nobody reads, are not indented. */
export function* jsonReport({ packages, ...summary }: Report): Generator<string> {
  yield `${JSON.stringify(summary, null, 2).slice(0, -2)},\n  "packages": [`;
  for (const [index, { tests, ...entry }] of packages.entries()) {
    yield `${index > 0 ? ',' : ''}\n    ${JSON.stringify(entry).slice(0, -1)},"tests":[`;
    for (let at = 0; at < tests.length; at += ROWS_AT_ONCE) {
      yield (at > 0 ? ',' : '') + JSON.stringify(tests.slice(at, at + ROWS_AT_ONCE)).slice(1, -1);
    }
    yield ']}';
  }
  yield '\n  ]\n}\n';
}
