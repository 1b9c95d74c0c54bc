import { expect, test } from 'vitest';
import { TestClock } from '../../src/run/test-clock.js';

/** Each word is an event, or a number of seconds. Returns what runs at the end, as "test seconds". */
function play(script, isFuzzing = false) {
  const clock = new TestClock(isFuzzing);
  const events = {
    run: (test) => ({ type: 'testStarted', test }),
    pause: (test) => ({ type: 'testPaused', test }),
    end: (name) => ({ type: 'testEnded', result: { name } }),
    line: (test) => ({ type: 'textPrinted', test, text: `--- PASS: ${test} (0.00s)\n`, framing: true }),
  };
  for (const word of script.split(' ')) {
    const [kind, name] = word.split(':');
    if (name) clock.handle({ package: 'p', ...events[kind](name) });
    else clock.advance(Number(word));
  }
  return clock.advance(0).map(({ test, seconds }) => `${test} ${seconds}`);
}

test.for([
  ['a pause does not count', 'run:A 1 pause:A run:B 9 end:B run:A 2', ['A 3']],
  ['nor does waiting for a subtest', 'run:A 1 run:A/x/y 9 end:A/x/y 2', ['A 3']],
  ['each iteration starts anew', 'run:A 5 end:A run:A 1', ['A 1']],
  ['a result that Go holds back has ended', 'run:A pause:A run:B pause:B run:A run:B line:A 4', ['B 4']],
  ['a parent may be waiting for a slot', 'run:A pause:A run:B pause:B run:A run:A/x pause:A/x run:B 4', ['B 4']],
  ['but not when nothing else runs', 'run:A run:A/x pause:A/x 4', ['A 4']],
  ["a child process's test is not timed", 'run:A run:Helper 1 end:A run:B 2', ['B 2']],
  ['nor is a benchmark', 'run:BenchmarkA 5', []],
])('%s', ([, script, wanted]) => expect(play(script)).toEqual(wanted));

test('a fuzz target is timed only without -fuzz', () => {
  expect([play('run:FuzzA 5'), play('run:FuzzA 5', true)]).toEqual([['FuzzA 5'], []]);
});
