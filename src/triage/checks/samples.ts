import type { Budget, PackageEvidence, PackageTests, Run, Side } from '../../shared/model/evidence.js';
import type { Finding, Tally } from '../../shared/model/report.js';
import { memoised, sum, unique, without } from '../../shared/util/collections.js';
import { isBenchmark, isTopLevel, topLevelOf } from '../../shared/util/test-name.js';
import { count } from '../../shared/util/text.js';
import { askFor, type Attempt, attemptsOf, hasFailed, type Setting, type TestEvidence } from '../attempts.js';
import type { Need, PackageTriage } from '../judgement.js';
import { crashedFunctions, isFirstRun, isOfOneTest, runsOf, testIn } from '../observe.js';
import { COUNTS, MEANINGS } from '../steps.js';

/** The tests that ran before or beside a test in the first pass. */
export interface OtherTests {
  /** Those of its package, and itself; null is all of them. */
  tests: string[] | null;
  /** The change's own tests in other packages. */
  after: PackageTests[];
}

const MOST_PER_STEP = 32;
/** So many names fit in any command line. */
const MOST_NAMES = 100;
/** The failures of one step may take about so long. */
const SECONDS_OF_FAILING = 10;

/** Whether the change can affect the package, or may. */
export function mayReach({ subject, policy }: PackageTriage): boolean {
  return subject.change?.reaches !== false || COUNTS[policy.effort].checksMissed;
}

/** Null if there were none. */
export function findOtherTests(
  { subject, test }: Pick<TestEvidence, 'subject' | 'test'>,
  inOwnPackage: boolean,
): OtherTests | null {
  const own = topLevelOf(test);
  const after = subject.changedElsewhere ?? [];
  const [first, ...rest] = subject.runs.filter(isFirstRun);
  if (!inOwnPackage || !first) return after.length > 0 ? { tests: [own], after } : null;
  // Plain output does not list what passed, and a test that was cut off has not yet run after those before it.
  if (first.result.failuresOnly || rest.length > 0) return { tests: null, after };
  const all = functionsStartedBy(first, Infinity);
  const tests = subject.flags.iterates ? all : functionsStartedBy(first, testIn(first, own)?.startedBefore ?? Infinity);
  if (tests.length < 2 && after.length === 0) return null;
  return { tests: tests.length === all.length ? null : tests, after };
}

/** These functions and, where order is checked at all, those that ran before or beside them. Null is all. */
export function withTestsBefore(triage: PackageTriage, functions: string[]): string[] | null {
  if (COUNTS[triage.policy.effort].replays === 0 || !mayReach(triage)) return functions;
  const lists = functions.map((test) => (findOtherTests({ ...triage, test }, true) ?? { tests: [test] }).tests);
  const tests = unique(lists.flatMap((list) => list ?? []));
  return lists.includes(null) || tests.length > MOST_NAMES ? null : tests;
}

const functionsIn = memoised(({ result }: Run) =>
  result.tests.flatMap(({ name }, at) => (isTopLevel(name) && !isBenchmark(name) ? { name, at } : [])),
);

/** How many tests a run started before its first top-level test that passed. Infinity if none did. */
export const startedBeforeAnyPassed: (run: Run) => number = memoised(
  (run: Run) => functionsIn(run).find(({ name }) => testIn(run, name)?.outcome === 'pass')?.at ?? Infinity,
);

/** The top-level tests among the first so many that a run started. */
export function functionsStartedBy(run: Run, started: number): string[] {
  return functionsIn(run)
    .filter(({ at }) => at < started)
    .map(({ name }) => name);
}

export function usualSetting({ policy }: TestEvidence, withOthers: boolean): Setting {
  return { withOthers, plain: policy.plain };
}

/** The first pass and the re-runs are no samples: one began the triage, and the others stop at a pass. */
export function samplesOf(test: TestEvidence, side: Side, setting?: Setting): Attempt[] {
  return attemptsOf(test, { side, ...setting }).filter(({ purpose }) => MEANINGS[purpose].isCounted);
}

export function hasResult(attempt: Attempt): boolean {
  return attempt.outcome === 'pass' || hasFailed(attempt);
}

export function passesAsWhole(test: TestEvidence, setting: Setting): boolean {
  return attemptsOf(test, { side: 'head', outcome: 'pass', ...setting }).some((attempt) => !hasFailed(attempt));
}

export function failedItself({ outcome }: Attempt): boolean {
  return outcome === 'fail';
}

export function tally(attempts: Attempt[], counts: (attempt: Attempt) => boolean = hasFailed): Tally {
  return { failed: attempts.filter(counts).length, runs: attempts.filter(hasResult).length };
}

/** For a finding: all its samples, and those of them that ran with the other tests. */
export function countSamples(test: TestEvidence): Pick<Finding, 'samples' | 'replays'> {
  const countOn = (side: Side, onlyReplays: boolean): Tally =>
    tally(
      samplesOf(test, side).filter(({ withOthers }) => withOthers || !onlyReplays),
      failedItself,
    );
  const samples = { head: countOn('head', false), base: countOn('base', false) };
  const replays = { head: countOn('head', true), base: countOn('base', true) };
  const hasAny = ({ head, base }: typeof samples): boolean => head.runs + base.runs > 0;
  return { ...(hasAny(samples) && { samples }), ...(hasAny(replays) && { replays }) };
}

/** One process that a verdict cannot do without. */
export function askOnce(test: TestEvidence, side: Side, { withOthers, plain }: Setting): Need {
  const need: Need = { ...askFor(test, withOthers ? 'replay' : 'sample', side), plain };
  if (!withOthers) return need;
  // Where the change misses the package, its own tests matter only if the test cannot pass without them.
  const inOwnPackage = mayReach(test) || attemptsOf(test, { purpose: 'rerun', outcome: 'pass' }).length === 0;
  const { tests, after } = findOtherTests(test, inOwnPackage) ?? { tests: need.tests, after: [] };
  // The base may have other tests, in another order, so it runs them all.
  const isWhole = side === 'base' && inOwnPackage;
  const crashing = side === 'base' ? runsOf(test.subject.runs, side, 'replay').flatMap(crashedFunctions) : [];
  const skip = [
    ...need.skip,
    ...without(unique([...cuttingFunctions(test.subject), ...crashing]), [topLevelOf(test.test)]),
  ];
  return { ...need, tests: isWhole ? null : tests, skip, solo: false, ...(after.length > 0 && { after }) };
}

/** Those that panicked or were stopped. They would cut the others off again. */
export function cuttingFunctions({ runs }: PackageEvidence): string[] {
  const failures = runs.filter(isFirstRun).flatMap(({ result }) => result.hardFailures);
  return failures.flatMap((hard) => (isOfOneTest(hard) && hard.test ? topLevelOf(hard.test) : []));
}

/** Samples up to `total` in all, as far as the time allows. */
export function askSamples(test: TestEvidence, side: Side, setting: Setting, total: number, budget: Budget): Need[] {
  const done = samplesOf(test, side, setting).length;
  if (done >= total) return [];
  // A test that waits for a deadline takes much longer to fail than to pass.
  const slowest = Math.ceil(SECONDS_OF_FAILING / (testIn(test.origin, topLevelOf(test.test))?.elapsed ?? 0));
  const times = Math.min(total - done, MOST_PER_STEP, slowest);
  const seconds = timeOfSample(test, setting);
  return [{ ...askOnce(test, side, setting), budget, times, seconds, progress: describeProgress(test) }];
}

function describeProgress(test: TestEvidence): string {
  const here = tally(samplesOf(test, 'head'));
  const there = tally(samplesOf(test, 'base'));
  if (here.runs === 0) return '';
  return there.runs === 0 ? failedHere(here) : `${failedHere(here)}, ${there.failed} of ${there.runs} at the base`;
}

export function failedHere({ failed, runs }: Tally): string {
  return `failed ${failed} of ${count(runs, 'run')} here`;
}

/** By the head's runs, since the base may have had none yet. */
export function timeOfSample(test: TestEvidence, { withOthers }: Setting): NonNullable<Need['seconds']> {
  const later = attemptsOf(test, { side: 'head', withOthers }).map(({ run }) => run);
  const runs = later.length > 0 ? later : [test.origin];
  const mean = (seconds: (run: Run) => number): number => sum(runs.map(seconds)) / runs.length;
  if (withOthers) return { own: 0, shared: mean(({ elapsed }) => elapsed) };
  return {
    own: mean((run) => testIn(run, topLevelOf(test.test))?.elapsed ?? 0),
    shared: mean((run) => Math.max(run.elapsed - timeOfTests(run), 0)),
  };
}

export function secondsPerSample(test: TestEvidence, setting: Setting): number {
  const { own, shared } = timeOfSample(test, setting);
  return own + shared;
}

const timeOfTests = memoised(({ result }: Run) =>
  sum(result.tests.map(({ name, elapsed }) => (isTopLevel(name) ? elapsed : 0))),
);
