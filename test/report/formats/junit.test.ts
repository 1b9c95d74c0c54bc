import { SaxesParser } from 'saxes';
import { expect, test } from 'vitest';
import { VERDICTS } from '../../../src/shared/model/verdict.js';
import { junitReport } from '../../../src/report/formats/junit.js';
import { everyVerdict, HOSTILE, hostileReport, makeFinding, makeReport } from '../../support/reports.js';

/** Throws on anything that is not well-formed XML 1.0. */
function parse(report) {
  const open = [{ children: [], text: '' }];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    const element = { tag: name, ...attributes, children: [], text: '' };
    open.at(-1).children.push(element);
    open.push(element);
  });
  parser.on('closetag', () => open.pop());
  parser.on('text', (text) => (open.at(-1).text += text));
  parser.write([...junitReport(report)].join('')).close();
  return open[0].children[0];
}

const casesOf = (report) => parse(report).children.flatMap((suite) => suite.children);
const shapes = (report) =>
  Object.fromEntries(casesOf(report).map(({ name, children }) => [name, children.map(({ tag }) => tag).join(' ')]));

test('a case with a finding has its file and line, unless they are turned off', () => {
  expect(casesOf(everyVerdict()).filter(({ file, line }) => file !== 'a/a_test.go' || line !== '7')).toMatchObject([
    { name: 'TestFine' },
  ]);
  const without = [...junitReport(everyVerdict(), undefined, false)].join('');
  expect(without).toContain('Test-regression');
  expect(without).not.toMatch(/ (file|line)=/);
});

test('a green run with no test still has a case', () => {
  const idle = makeReport([], { packages: [], verdict: 'green', reason: 'nothing ran' });
  expect(casesOf(idle)).toMatchObject([{ name: '(run)', children: [{ tag: 'system-out', text: 'nothing ran' }] }]);
});

test('each verdict has its shape', () => {
  expect(shapes(everyVerdict())).toMatchObject({
    TestFine: '',
    'Test-flaky': 'flakyFailure',
    'Test-json-only': 'flakyFailure flakyFailure',
    'Test-inherited': 'skipped',
    'Test-regression': 'failure rerunFailure',
    '(build)': 'error',
  });
});

test.each([
  ...VERDICTS.map((verdict) => [verdict, makeReport([makeFinding(verdict)])]),
  ['--fail-on', makeReport([makeFinding('flaky', { colour: 'red' })])],
  ['a signal', makeReport([], { interrupted: 'SIGINT' })],
  ['no package', makeReport([], { packages: [] })],
])('the file and its counts agree with the colour: %s', (_, report) => {
  const root = parse(report);
  const bad = casesOf(report).filter(({ children }) =>
    children.some(({ tag }) => tag === 'failure' || tag === 'error'),
  );
  expect(bad.length > 0).toBe(report.verdict === 'red');
  expect(Number(root.failures) + Number(root.errors)).toBe(bad.length);
  expect(root.children.map((suite) => Number(suite.tests))).toEqual(
    root.children.map((suite) => suite.children.length),
  );
});

test.each([
  ['flaky', ''],
  ['inherited', 'skipped'],
  ['regression', 'failure'],
])('the parent of a %s subtest follows it', (verdict, shape) => {
  const report = makeReport([makeFinding(verdict, { test: 'TestT/sub' })], {}, [
    { name: 'TestT', outcome: 'fail', elapsed: 0 },
  ]);
  expect(shapes(report).TestT).toBe(shape);
});

test('markup and control characters stay text', () => {
  const { name, children } = casesOf(hostileReport()).at(-1);
  expect(name).toContain('<img src=x onerror=alert(1)>]]>&amp;');
  expect(children[0].text).toContain('\\x1b]0;t\\x07\\x00');
});

test('each failing spec is a case of its own, and its Go test follows the gravest', () => {
  const findings = ['flaky', 'inherited', 'regression'].map((verdict) =>
    makeFinding(verdict, { test: 'TestBooks', spec: `is ${verdict}` }),
  );
  expect(shapes(makeReport(findings))).toEqual({
    TestFine: '',
    TestBooks: 'failure',
    'TestBooks [is flaky]': 'flakyFailure',
    'TestBooks [is inherited]': 'skipped',
    'TestBooks [is regression]': 'failure rerunFailure',
  });
});

test('a skip keeps its whole reason, and attributes go where the schema allows them', () => {
  const attributes = [
    { key: 'owner', value: 'billing' },
    { key: 'odd', value: HOSTILE },
  ];
  const row = { name: 'TestPrint', outcome: 'skip', elapsed: 0, skipReason: 'no printer\nsee the manual', attributes };
  const [properties, , { children }] = casesOf(makeReport([], {}, [row]));
  expect(properties.children[0]).toMatchObject({ tag: 'property', name: 'TestPrint owner', value: 'billing' });
  expect(children).toMatchObject([
    { tag: 'skipped', message: 'no printer see the manual', text: 'no printer\nsee the manual' },
    { tag: 'system-out', text: expect.stringContaining('owner=billing\nodd=</pre>') },
  ]);
});
