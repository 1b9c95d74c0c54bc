import type { HardFailure, Outcome, StoppedTest, TestResult } from '../../shared/model/results.js';
import { deepest, isBelow, isTopLevel } from '../../shared/util/test-name.js';
import { duration, firstLine, listOf } from '../../shared/util/text.js';

/** How a package's process ended. */
export interface Ending {
  outcome: Outcome;
  /** The bare PASS or FAIL that the binary prints when m.Run ends normally. */
  closing: 'PASS' | 'FAIL' | null;
  /** In the order in which they ended. */
  failures: TestResult[];
  unfinished: TestResult[];
  /** The unfinished tests that were not waiting for their turn. */
  running: string[];
  /** Text outside any test, and the part of it after the closing line. */
  text: string;
  epilogue: string;
  /** Another program made the stream, and may have left lines out. */
  foreign: boolean;
}

const RACE_IN_TEST = /testing\.go:\d+: race detected during execution of (test|benchmark)$/m;
const RACE_OUTSIDE = /^(WARNING: DATA RACE|Found \d+ data race\(s\)|testing: race detected outside of test.*)$/m;
const TIMEOUT = /panic: test timed out after (\S+)|\*\*\* Test killed.*ran too long \((\S+)\)/;
const PANIC = /(?:panic|fatal error): .*/g;
const CRASH = /^(panic|fatal error): /m;
/** goleak's words, and those of the checks that projects write for themselves. */
const LEAK =
  /found unexpected goroutines|\bgoroutines? leak|\bleak(ed|ing) goroutine|goroutines? (still|left) running|too many goroutines/i;
/** Go's words when a goroutine uses the `t` of a test that has ended. */
const LATE_CALL = /^panic: \w+ (?:in goroutine|called) after (\S+) has completed/;
const STACK = /^goroutine \d+ [^[\n]*\[[^\]\n]*\].*:$/m;

/** A package is explained by its failed tests only if it closed with FAIL, left none open, and saw no race. */
export function findHardFailures(ending: Ending): HardFailure[] {
  const stop = findStop(ending);
  const races = findRaces(ending);
  // A race outside the tests also fails the process after they have passed: one cause, not two.
  const explainedByRace = races.length > 0 && ending.closing !== null && ending.unfinished.length === 0;
  return stop && !explainedByRace ? [...races, stop] : races;
}

/** For a binary that we stopped. Without its goroutines one hang cannot be told from another, so it is not triaged. */
export function findStoppedTests(ending: Ending, stopped: StoppedTest[], dump: string): HardFailure[] {
  // Go files a race under the running test, and fails that test only as it ends.
  const cutOff = ending.failures.filter(({ name }) => stopped.some(({ test }) => test === name || isBelow(test, name)));
  const races = findRaces({ ...ending, unfinished: [...ending.unfinished, ...cutOff] });
  const stops = stopped.map(({ test, seconds }): HardFailure => {
    const reason = `it was stopped after ${duration(seconds)}`;
    if (dump !== '') return { verdict: 'timeout', test, reason, output: dump, isStopped: true };
    const output = outputOf([...cutOff, ...ending.unfinished]) + ending.text;
    return { verdict: 'timeout', test, reason: `${reason}, and its goroutines could not be read`, output };
  });
  return [...races, ...stops];
}

function findRaces({ failures, unfinished, text, epilogue, outcome }: Ending): HardFailure[] {
  const raced = failures.filter((test) => RACE_IN_TEST.test(test.output ?? ''));
  const leaves = new Set(deepest(raced.map((test) => test.name)));
  const reason = 'the race detector found a data race while it ran';
  if (raced.length > 0) {
    return raced
      .filter((test) => leaves.has(test.name))
      .map((test) => ({ verdict: 'race', test: test.name, reason, output: (test.nearby ?? '') + (test.output ?? '') }));
  }
  const output = text + outputOf(unfinished);
  // A test may print a race on purpose and pass. After the PASS line none can, and test2json misses the exit code.
  if (!RACE_OUTSIDE.test(outcome === 'pass' ? epilogue : output)) return [];
  return [
    {
      verdict: 'race',
      test: null,
      reason: 'the race detector found a data race outside any test',
      output: outputOf(failures.filter((test) => RACE_OUTSIDE.test(test.output ?? ''))) + output,
    },
  ];
}

function findStop(ending: Ending): HardFailure | null {
  const { outcome, closing, failures, unfinished, epilogue } = ending;
  if (outcome === 'unfinished') {
    return crash(null, 'it ended without a result, as when a test calls syscall.Exit', ending.text);
  }
  if (outcome !== 'fail') {
    if (unfinished.length === 0 && (closing !== null || failures.length === 0 || ending.foreign)) return null;
    return findEarlyEnd(ending);
  }
  if (closing === null || unfinished.length > 0) return findEarlyEnd(ending);
  // Such a check prints the stacks of what it found, as a crash does.
  if (LEAK.test(epilogue) && !CRASH.test(epilogue)) {
    return {
      ...crash(null, 'the leak check in its TestMain found goroutines left after the tests', epilogue),
      isLeak: true,
    };
  }
  if (STACK.test(epilogue)) {
    return findLateCall(epilogue) ?? crash(null, `TestMain crashed after the tests: ${panicLine(epilogue)}`, epilogue);
  }
  if (epilogue.includes('*** Test I/O incomplete')) {
    const held = crash(null, 'a process that a test started still held its output open after the tests', epilogue);
    return closing === 'PASS' && failures.length === 0 ? { ...held, isHeldOutput: true } : held;
  }
  if (/^signal: /m.test(epilogue)) return crash(null, 'it was killed after its tests', epilogue);
  if (failures.length > 0 && closing === 'FAIL') return null;
  return crash(null, 'it failed though no test explains it, as when TestMain finds a leak', epilogue || ending.text);
}

function findEarlyEnd(ending: Ending): HardFailure | null {
  const { failures, unfinished, text } = ending;
  const running = deepest(ending.running);
  const culprit = running.length === 1 ? (running[0] ?? null) : null;
  const during = running.length > 1 ? `, while ${listOf(running, 3)} ran` : '';
  const output = outputOf(unfinished) + text + misfiledCrash(failures);
  const timeout = TIMEOUT.exec(output);
  if (timeout) {
    const reason = `the package ran past its ${timeout[1] ?? timeout[2]} timeout${during}`;
    return { verdict: 'timeout', test: culprit, reason, output };
  }
  const panicked = findTestPanic(failures);
  if (panicked && !STACK.test(output)) return panicked;
  if (STACK.test(output)) return findLateCall(output) ?? crash(culprit, `${panicLine(output)}${during}`, output);
  const signal = /signal: (.+)$/m.exec(output);
  if (signal) return crash(culprit, `the test process was stopped by a signal (${signal[1]})${during}`, output);
  if (ending.foreign && failures.length > 0 && unfinished.length === 0) return null;
  const when = unfinished.length + failures.length > 0 ? 'before its tests had finished' : 'before any test result';
  return crash(culprit, `the test process exited ${when}${during}`, output);
}

/** The test that Go names is at fault, not the one that was running by then. */
function findLateCall(output: string): HardFailure | null {
  const line = panicLine(output);
  const test = LATE_CALL.exec(line)?.[1];
  return test === undefined ? null : crash(test, line, output);
}

/** A timeout, or another goroutine's panic, that Go filed under the test which had just failed. */
function misfiledCrash(failures: TestResult[]): string {
  const text = failures.at(-1)?.output ?? '';
  const start = text.search(/^(?:panic|fatal error): /m);
  const [message = '', stack] = start < 0 ? [] : text.slice(start).split(STACK, 2);
  // The testing package raises a test's own panic again.
  const isOwn = stack === undefined || stack.includes('testing.tRunner.func') || message.includes(' [recovered');
  return isOwn ? '' : text.slice(start);
}

/** A panic fails its test and each ancestor in turn, and its text lands under the top-level name. */
function findTestPanic(failures: TestResult[]): HardFailure | null {
  const top = failures.findLast((test) => isTopLevel(test.name));
  const text = top?.output ?? '';
  if (!top || !STACK.test(text) || !text.includes('panic: ')) return null;
  let culprit = top;
  // A panic in the top-level function has that function's own frame on its stack.
  if (!text.includes(`.${top.name}(`)) {
    for (const test of failures.slice(0, failures.lastIndexOf(top)).reverse()) {
      if (!isBelow(test.name, culprit.name)) break;
      culprit = test;
    }
  }
  const output = culprit === top ? text : (culprit.output ?? '') + text;
  return { ...crash(culprit.name, panicLine(text), output), isTestPanic: true };
}

function panicLine(text: string): string {
  const beforeStack = text.slice(0, STACK.exec(text)?.index);
  const line = beforeStack.match(PANIC)?.at(-1) ?? 'the test process crashed';
  return firstLine(line.replace(/ \[recovered.*\]$/, ''));
}

function outputOf(tests: TestResult[]): string {
  return tests.map((test) => test.output ?? '').join('');
}

function crash(test: string | null, reason: string, output: string): HardFailure {
  return { verdict: 'crash', test, reason, output };
}

/** `go tool test2json` writes no result for a package whose binary panicked, though its stream is whole. */
export function endsInPanic({ failures, unfinished, text, closing }: Ending): boolean {
  return (
    closing === null &&
    (findTestPanic(failures) !== null || STACK.test(outputOf(unfinished) + text + misfiledCrash(failures)))
  );
}
