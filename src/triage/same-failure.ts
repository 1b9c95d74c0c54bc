import type { Run, Side } from '../shared/model/evidence.js';
import { groupBy, lazy, unique, without } from '../shared/util/collections.js';
import { type Attempt, attemptsOf, type TestEvidence } from './attempts.js';
import { failureIn, printsIn, steadyNearbyPrints } from './complaints.js';
import { type Comparison, mayBeChance, newComplaints } from './failure/compare.js';
import type { Failure } from './failure/complaint.js';
import { readHang } from './failure/hard.js';
import { withoutNoise, withoutNumbers } from './failure/noise.js';
import { isFirstRun, ownFailures, panickedIn, stopOf, testIn, wholeTextOf } from './observe.js';

/** `unsteady` is different, but in a way that more attempts could show to be chance. */
export type Sameness = 'same' | 'different' | 'unsteady' | 'too long';

export interface RunComparison {
  test: string;
  /** The two runs to compare. The test failed in both. */
  head: Run;
  base: Run;
  /** Each side's other failing runs, in their order. They show what varies by itself. */
  otherHeads?: readonly Run[];
  otherBases?: readonly Run[];
  /** The folders in which tests ran. */
  roots: readonly string[];
  /** The lines that passing tests print, without their noise; `all` takes any print for one of them. */
  harmless?: ReadonlySet<string> | 'all';
}

/** Enough attempts to show what varies, and a bound on the work. */
const MOST_ATTEMPTS = 12;
const MOST_TEXTS_AT_BASE = 4;
const NEAREST_FIRST: readonly Sameness[] = ['same', 'unsteady', 'too long', 'different'];

/** How a failing run on the head compares with the likest of these failures at the base. */
export function compareWithBase(
  test: TestEvidence,
  head: Run,
  failures: Attempt[],
): { sameness: Sameness; baseRun: Run | undefined; onlyByPrints: boolean } {
  // Runs with the other tests show what varies there, once there are a few.
  const failingOn = (side: Side, { step }: Run): Run[] => {
    const all = attemptsOf(test, { side, outcome: 'fail' });
    const replays = all.filter(({ withOthers }) => withOthers);
    const hasOthers = step.purpose === 'replay' || step.purpose === 'first';
    const alike = !hasOthers ? without(all, replays) : replays.length > 2 ? replays : all;
    return alike.slice(0, MOST_ATTEMPTS).map(({ run }) => run);
  };
  const otherHeads = unique([test.origin, ...failingOn('head', head)]);
  const compare = (base: Run, harmless: NonNullable<RunComparison['harmless']>): Sameness =>
    panickedIn(base, test.test) && !panickedIn(head, test.test)
      ? 'different'
      : compareRuns({
          test: test.test,
          head,
          base,
          otherHeads,
          otherBases: failingOn('base', base),
          roots: test.evidence.roots,
          harmless,
        });
  const texts = groupBy(failures, ({ run }) => wholeTextOf(run, test.test));
  let best: { sameness: Sameness; baseRun: Run | undefined } = { sameness: 'different', baseRun: failures[0]?.run };
  for (const [first] of [...texts.values()].slice(0, MOST_TEXTS_AT_BASE)) {
    const sameness = first && best.sameness !== 'same' ? compare(first.run, test.harmlessPrints()) : 'different';
    if (NEAREST_FIRST.indexOf(sameness) < NEAREST_FIRST.indexOf(best.sameness)) {
      best = { sameness, baseRun: first?.run };
    }
  }
  return {
    ...best,
    onlyByPrints: best.sameness !== 'same' && best.baseRun !== undefined && compare(best.baseRun, 'all') === 'same',
  };
}

/** Whether each complaint of a test on the head matches one at the base, which may be any other commit. */
export function compareRuns(comparison: RunComparison): Sameness {
  const { test, head, base, otherHeads = [], otherBases = [], roots } = comparison;
  const read = (run: Run): Failure => failureIn(run, test, roots);
  const judged = read(head);
  const against = read(base);
  // A hang is like no other failure, and one that shows no place is not even like another hang.
  const stop = stopOf(head, test);
  if (!stop && stopOf(base, test)) return 'different';
  if (stop && readHang(stop, { roots, lines: judged.lines }).length === 0) return 'different';
  if (judged.isClipped || against.isClipped) return 'too long';
  // Where only its subtests fail at the base, a failure of its own is new, whatever it logs.
  if (ownFailures(head.result).has(test) && !ownFailures(base.result).has(test)) return 'different';
  // Saying nothing, or only what goes before the base's complaint, is a subset of that failure and yet another one. A
  // first pass may have filed its prints elsewhere, so there the later runs decide.
  const lacks = (says: (failure: Failure) => boolean): boolean =>
    !says(judged) &&
    says(against) &&
    !(isFirstRun(head) && (head.result.failuresOnly || otherHeads.some((run) => says(read(run)))));
  if (lacks(speaks) || lacks(mayComplain)) return 'different';
  const heads = otherHeads.includes(head) ? otherHeads : [head, ...otherHeads];
  const bases = otherBases.includes(base) ? otherBases : [base, ...otherBases];
  const isInterleaved = bases.some(
    ({ startedAt }) => heads.some((run) => run.startedAt < startedAt) && heads.some((run) => run.startedAt > startedAt),
  );
  const texts: Comparison = { judged, against, head: heads.map(read), base: bases.map(read), isInterleaved };
  const counts = printFilter(comparison, bases);
  if (steadyNearbyPrints(heads, test, roots).some((line) => counts(line, true))) return 'different';
  const fresh = newComplaints(texts).filter(
    (one) => one.kind !== 'print' || counts(withoutNoise(one.message, judged.lines), false),
  );
  if (fresh.length === 0) return 'same';
  return mayBeChance(fresh, texts) ? 'unsteady' : 'different';
}

/**
 * Go may file a print of the base under a parallel test, so one that was made nearby there is not new. Nor is one that
 * passing tests make, though with other numbers only if the base has no such line at all.
 */
function printFilter(
  { test, head, roots, harmless = new Set() }: RunComparison,
  bases: readonly Run[],
): (line: string, isNearby: boolean) => boolean {
  if (harmless === 'all') return () => false;
  const nearby = lazy(() => new Set(bases.flatMap((run) => printsIn(run, testIn(run, test)?.nearby, roots))));
  const all = lazy(() => new Set(bases.flatMap((run) => printsIn(run, wholeTextOf(run, test), roots))));
  const forms = lazy(() => ({
    atBase: new Set([...all()].map(withoutNumbers)),
    harmless: new Set([...harmless].map(withoutNumbers)),
  }));
  return (line, isNearby) => {
    if ((isNearby ? all() : nearby()).has(line)) return false;
    if (harmless.has(line) && !failureIn(head, test, roots).isGuess) return false;
    return (
      harmless.size === 0 || !forms().harmless.has(withoutNumbers(line)) || forms().atBase.has(withoutNumbers(line))
    );
  };
}

function speaks({ complaints }: Failure): boolean {
  return complaints.length > 0;
}

/** It says more than prints and logs. */
function mayComplain({ complaints, lines, isGuess }: Failure): boolean {
  return !isGuess || complaints.some(({ sites: [site] }) => site !== undefined && lines[site]?.call !== 'log');
}
