import { expect, test } from 'vitest';
import { annotations } from '../../../src/report/formats/annotations.js';
import { findingsSection } from '../../../src/report/formats/html/findings.js';
import { hunksAsDiff } from '../../../src/report/formats/hunks.js';
import { markdownReport } from '../../../src/report/formats/markdown.js';
import { findingsText } from '../../../src/report/formats/terminal/findings.js';
import { NO_PAINT } from '../../../src/report/formats/terminal/screen.js';
import { HOSTILE, makeReport, manyFindings } from '../../support/reports.js';

const FORMATS = Object.entries({
  terminal: (report) => findingsText(report, { columns: 200, paint: NO_PAINT }),
  markdown: markdownReport,
  // The first piece is the page without scripts.
  html: (report) => [...findingsSection(report)][0],
  annotations: (report) => annotations(report).join('\n'),
});
const suspects = [{ file: 'a/guess.go', line: 3 }];
const hunk = { file: 'a/total.go', line: 12, lines: 2, diff: '-\treturn 100\n+\tn := 90\n+\treturn n' };
const reportWith = (fields) => makeReport(manyFindings(3, 'regression', 'Test', { cause: 'c', suspects, ...fields }));

test.each(FORMATS)('%s names the suspects once for a cause, as a guess', (_, render) => {
  expect(render(reportWith({})).match(/a guess|a\/guess.go:3/g)).toEqual(['a guess', 'a/guess.go:3']);
});

test.each(FORMATS)('%s names the lines of every test that shares a cause', (_, render) => {
  const reportOf = (fieldsOf) =>
    makeReport(
      ['a', 'b'].flatMap((dir) => manyFindings(2, 'regression', `Test${dir}`, { cause: 'c', ...fieldsOf(dir) })),
    );
  const guessed = render(reportOf((dir) => ({ suspects: [1, 2, 3].map((line) => ({ file: `${dir}/x.go`, line })) })));
  expect(guessed.match(/\w\/x.go:\d/g)).toEqual(['a/x.go:1', 'b/x.go:1', 'a/x.go:2']);
  const proven = render(reportOf((dir) => ({ hunks: [{ ...hunk, file: `${dir}/x.go` }] })));
  expect(proven).toMatch(/these 2 hunks, in different tests.*a\/x.go:12.*b\/x.go:12/s);
});

test.each(FORMATS)('%s shows hunks in place of the suspects, and says if they may be too many', (_, render) => {
  const text = render(reportWith({ hunks: [hunk] }));
  expect(text.match(/guess|caused by this hunk|a\/total.go:12-13|- {2}return 100|\+ {2}return n/g)).toEqual([
    'caused by this hunk',
    'a/total.go:12-13',
    '-  return 100',
    '+  return n',
  ]);
  expect(render(reportWith({ hunks: [hunk, { ...hunk, line: 20 }], hunksNotNarrowed: 'time ran out' }))).toContain(
    'some of these 2 hunks (time ran out)',
  );
});

test("the annotation is on the hunk's lines, and never on a guess", () => {
  expect(annotations(reportWith({ hunks: [hunk] }))[0]).toMatch(/^::error file=a\/total.go,line=12,endLine=13,/);
  expect(annotations(reportWith({}))[0]).toMatch(/^::error file=a\/a_test.go,line=7,/);
});

test('a long hunk keeps some of both sides', () => {
  const lines = hunksAsDiff([{ ...hunk, diff: '-old\n'.repeat(20) + '+new\n'.repeat(20) }]);
  expect(lines.slice(1).join(' ')).toBe('-old -old -old -old +new +new +new +new (32 more lines)');
});

test('paths and diffs stay text', () => {
  const hunks = [{ file: HOSTILE, line: 1, lines: 1, diff: `+${HOSTILE}` }];
  for (const fields of [{ hunks, hunksNotNarrowed: HOSTILE }, { suspects: hunks }]) {
    const texts = Object.fromEntries(FORMATS.map(([name, render]) => [name, render(reportWith(fields))]));
    expect(Object.values(texts).join('')).not.toMatch(/[\0-\x08\x0b-\x1f]/);
    expect(texts.html).not.toContain('<img');
    expect(texts.annotations).not.toMatch(/\n|##\[/);
  }
});
