import type { TestResult } from '../../../shared/model/results.js';
import { groupBy } from '../../../shared/util/collections.js';
import { ancestorFinder } from '../../../shared/util/test-name.js';
import type { Paint } from './screen.js';

export const LOG_INDENT = '    ';

/** Go prints these after the headers of a failed test and its subtests. */
const TRAILER = /^(?:panic: |got:$)/m;

/**
 * Failed tests as plain `go test` prints them: each header before its output and its subtests, indented by depth.
 * `logsOnly` leaves out what the tests printed directly, for when that has been shown already.
 */
export function failureBlock(failures: readonly TestResult[], logsOnly: boolean, paint: Paint): string {
  const parentOf = ancestorFinder(new Set(failures.map(({ name }) => name)));
  const children = groupBy(failures, ({ name }) => parentOf(name));
  const pieces: string[] = [];
  // What is still to print, last first. Subtests can nest deeper than calls can.
  const stack: (string | { test: TestResult; indent: string })[] = [];
  const push = (tests: TestResult[] = [], indent: string = ''): void =>
    tests.toReversed().forEach((test) => stack.push({ test, indent }));
  push(children.get(undefined));
  for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
    if (typeof next === 'string') {
      pieces.push(next);
      continue;
    }
    const { name, elapsed, output = '' } = next.test;
    const indent = next.indent;
    const trailerAt = indent === '' ? (TRAILER.exec(output)?.index ?? output.length) : output.length;
    const own = linesOf(output.slice(0, trailerAt)).map((line) =>
      line.startsWith(LOG_INDENT) ? indent + line : logsOnly ? '' : line,
    );
    pieces.push(`${indent}${paint.red('--- FAIL')}: ${name} (${elapsed.toFixed(2)}s)\n`, own.join(''));
    stack.push(linesOf(output.slice(trailerAt)).join(''));
    push(children.get(name), indent + LOG_INDENT);
    // Go reuses a name for parallel subtests whose own names hold slashes.
    children.delete(name);
  }
  return pieces.join('');
}

function linesOf(text: string): string[] {
  return text === ''
    ? []
    : text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => `${line}\n`);
}
