import { describe, expect, test } from 'vitest';
import { StreamParser } from '../../../src/go/testjson/stream-parser.js';

const say = (Test, Output, rest = {}) => ({ Action: 'output', Test, Output, ...rest });
const lines = (Test, text) => text.split(/(?<=\n)/).map((line) => say(Test, line));
const step = (Action, word) => (Test) => [{ Action, Test }, say(Test, `=== ${word} ${Test}\n`)];
const [run, pause, cont] = [step('run', 'RUN  '), step('pause', 'PAUSE'), step('cont', 'CONT ')];
const together = (...names) => [names.map((name) => [run(name), pause(name)]), names.map(cont)];
/** Go files the text that follows a test's last line under that test. */
const end = (Action, Test, trailing = '') => [
  say(Test, `--- ${Action.toUpperCase()}: ${Test} (0.00s)\n`),
  trailing ? lines(Test, trailing) : [],
  { Action, Test },
];
const close = (Action) => [say(undefined, `${Action.toUpperCase()}\n`), { Action }];

function parse(events, mode = 'json') {
  const parser = new StreamParser({ mode });
  const all = [{ Action: 'start' }, events].flat(Infinity);
  parser.pushStdout(all.map((event) => `${JSON.stringify({ ...event, Package: 'p' })}\n`).join(''));
  const { packages, problems } = parser.finish(mode === 'foreign' ? null : Number(all.at(-1).Action !== 'pass'));
  const outcomes = packages[0].tests.map(({ name, outcome }) => `${name} ${outcome}`);
  return { ...packages[0], problems, outcomes, named: (name) => packages[0].tests.find((one) => one.name === name) };
}

const STACK = '\n\ngoroutine 7 [running]:\np.work()\n\t/p/a.go:3 +0x1\n';

describe.each(['pass', 'fail'])('after a test that ended with %s', (outcome) => {
  test.each([
    ['timeout', 'panic: test timed out after 3s'],
    ['crash', 'panic: the gearbox is empty'],
  ])("a %s is the running test's", (verdict, said) => {
    const { hardFailures } = parse([
      together('TestA', 'TestB'),
      end(outcome, 'TestB', said + STACK),
      { Action: 'fail' },
    ]);
    expect(hardFailures).toEqual([{ verdict, test: 'TestA', reason: expect.any(String), output: said + STACK }]);
  });
});

test('a race report reaches the test that it fails', () => {
  const report = 'WARNING: DATA RACE\nWrite at 0x1 by goroutine 8:\n  p.bump()\n      /p/a.go:5 +0x44\n';
  const detected = '    testing.go:1: race detected during execution of test\n';
  const events = [together('TestA', 'TestB'), lines('TestB', report), say('TestA', detected)];
  const { hardFailures } = parse([events, end('fail', 'TestA'), end('pass', 'TestB'), close('fail')]);
  expect(hardFailures).toMatchObject([{ verdict: 'race', test: 'TestA', output: report + detected }]);
});

test("a failure keeps what was printed while it ran, but not another test's logs", () => {
  const before = [run('TestA'), pause('TestA'), run('TestB'), say('TestB', 'too early\n'), pause('TestB')];
  const during = lines('TestB', '    b_test.go:1: working\n        hard\nout of balance\n');
  const ends = [end('pass', 'TestB', 'still\n'), end('fail', 'TestA'), close('fail')];
  expect(parse([before, cont('TestA'), cont('TestB'), during, ends]).named('TestA')).toMatchObject({
    output: '',
    nearby: 'out of balance\nstill\n',
  });
});

test('of endless prints nearby only the latest are kept, and that is noted', () => {
  const flood = Array.from({ length: 5000 }, (_, at) => say('TestB', `${at}\n`));
  const result = parse([together('TestA', 'TestB'), flood, end('fail', 'TestA'), end('pass', 'TestB'), close('fail')]);
  const { nearby, nearbyClipped } = result.named('TestA');
  expect([nearby.split('\n').length <= 1001, nearby.endsWith('4999\n'), nearbyClipped]).toEqual([true, true, true]);
});

describe('a test that fails inside another', () => {
  const child = (name) => [
    run(name),
    say(name, '    a_test.go:1: on purpose\n'),
    end('fail', name),
    say(undefined, 'FAIL\n'),
  ];

  test.each(['TestChild', 'TestParent'])('is no failure if its parent passes, as %s', (name) => {
    const result = parse([run('TestParent'), child(name), end('pass', 'TestParent'), close('pass')]);
    expect([result.outcomes, result.hardFailures]).toEqual([['TestParent pass'], []]);
  });

  test('gives its text to a parent that fails', () => {
    const result = parse([run('TestParent'), child('TestChild'), end('fail', 'TestParent'), close('fail')]);
    expect(result.tests).toMatchObject([
      { name: 'TestParent', outcome: 'fail', output: '    a_test.go:1: on purpose\n' },
    ]);
  });

  test.each([
    ['its parent never ends', [], 'json'],
    ['the line that paused its parent was lost', [cont('TestParent'), end('pass', 'TestParent')], 'json'],
    ["another program's stream says that the package failed", [end('pass', 'TestParent')], 'foreign'],
  ])('counts if %s', (_, rest, mode) => {
    expect(parse([run('TestParent'), child('TestChild'), rest, close('fail')], mode).outcomes).toContain(
      'TestChild fail',
    );
  });
});

test('a stream of test2json that ends in a panic is whole', () => {
  const result = parse([run('TestA'), end('fail', 'TestA', `panic: empty [recovered]${STACK}`)], 'foreign');
  expect([result.problems, result.hardFailures]).toMatchObject([[], [{ verdict: 'crash', test: 'TestA' }]]);
});

test('attributes, a whole skip reason and the kind of each entry are kept', () => {
  const attr = { Action: 'attr', Test: 'TestA', Key: 'owner', Value: 'billing' };
  const skip = lines('TestA', '    a_test.go:1: looking\n    a_test.go:2: no printer\n        see the manual\n');
  const failing = [
    [{ Action: 'run', Test: 'TestB' }, say('TestB', '=== RUN   TestB\n', { OutputType: 'frame' })],
    [say('TestB', '    a_test.go:8: hello\n'), say('TestB', '    a_test.go:9: bad\n', { OutputType: 'error' })],
  ];
  const result = parse([
    run('TestA'),
    attr,
    attr,
    skip,
    end('skip', 'TestA'),
    failing,
    end('fail', 'TestB'),
    close('fail'),
  ]);
  expect(result.named('TestA')).toMatchObject({
    attributes: [{ key: 'owner', value: 'billing' }],
    skipReason: 'no printer\nsee the manual',
  });
  expect(result.outputTypes).toEqual({ 'a_test.go:8': 'log', 'a_test.go:9': 'error' });
});
