import type { PackageTests, Step } from '../../shared/model/evidence.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { listOf } from '../../shared/util/text.js';
import { askFor, type TestEvidence } from '../attempts.js';
import { amend, type Ruling } from '../judgement.js';
import { observe, runsOf, testIn } from '../observe.js';
import { functionsStartedBy, timeOfSample, usualSetting } from './samples.js';

/** Finds which of the tests before a victim make it fail. That changes no verdict, so it takes only the time that is left. */
export function namePolluters(test: TestEvidence, ruling: Ruling): Ruling {
  const victim = topLevelOf(test.test);
  const trials = runsOf(test.subject.runs, 'head', 'shrink', victim);
  const ask = (step: Partial<Step>): Ruling => {
    const seconds = timeOfSample(test, usualSetting(test, true));
    const need = { ...askFor(test, 'shrink', 'head'), ...step, solo: true, seconds };
    return amend(ruling, null, [{ ...need, budget: 'thorough' }]);
  };
  // Plain output does not list the tests that passed, so one -json run has to.
  const listing = [test.origin, ...test.attempts.map(({ run }) => run), ...trials].find(
    (run) =>
      run.step.side === 'head' &&
      !run.result.failuresOnly &&
      (run.step.tests === null || run.step.purpose === 'replay'),
  );
  if (!listing) return ask({ tests: null, plain: false });
  const own = functionsStartedBy(listing, testIn(listing, victim)?.startedBefore ?? Infinity).filter(
    (name) => name !== victim,
  );
  const stepOf = (some: Suspect[]): Pick<Step, 'tests' | 'after'> => ({
    tests: [...some.filter((one) => typeof one === 'string'), victim],
    after: some.filter((one) => typeof one !== 'string'),
  });
  const keyOf = ({ tests, after = [] }: Pick<Step, 'tests' | 'after'>): string => JSON.stringify([tests, after]);
  const results = new Map(trials.map((run) => [keyOf(run.step), observe(run, victim) === 'fail']));
  const found = shrink<Suspect>([...(test.subject.changedElsewhere ?? []), ...own], (some) =>
    results.get(keyOf(stepOf(some))),
  );
  if ('untried' in found) return ask(stepOf(found.untried));
  const names = found.polluters.map((one) =>
    typeof one === 'string' ? one : `${listOf(one.tests, 3)} of ${one.package}`,
  );
  if (names.length === 0) return ruling;
  const reason = `polluted by ${listOf(names, 5)}; it ${ruling.reason}`;
  const isOwn = found.polluters.every((one) => typeof one === 'string');
  return { ...ruling, reason, ...(isOwn && { polluters: names }) };
}

/** A test of the same package, or the change's tests in another. */
type Suspect = string | PackageTests;

/**
 * Finds a minimal set among the tests that ran before a victim. Each polluter is the end of the shortest prefix
 * that still fails, found by bisection, so one polluter among n tests takes about log2(n) + 1 trials.
 * `fails` is undefined for a set that has not been tried.
 */
function shrink<Item>(
  before: readonly Item[],
  fails: (some: Item[]) => boolean | undefined,
): { polluters: Item[] } | { untried: Item[] } {
  const polluters: Item[] = [];
  for (let failing = before.length; failing > 0; failing--) {
    for (let passing = 0; failing - passing > 1;) {
      const middle = (passing + failing) >> 1;
      const tests = [...before.slice(0, middle), ...polluters];
      const result = fails(tests);
      if (result === undefined) return { untried: tests };
      if (result) failing = middle;
      else passing = middle;
    }
    polluters.unshift(...before.slice(failing - 1, failing));
    const enough = fails(polluters);
    if (enough === undefined) return { untried: polluters };
    if (enough) return { polluters };
  }
  // No subset fails, so the cause is not among these tests.
  return { polluters: [] };
}
