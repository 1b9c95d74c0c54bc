import type { Run } from '../../shared/model/evidence.js';
import type { HardFailure } from '../../shared/model/results.js';
import { unique, without } from '../../shared/util/collections.js';
import { allAncestorsOf, deepest, topLevelOf } from '../../shared/util/test-name.js';
import { failureIn } from '../complaints.js';
import { newComplaints } from '../failure/compare.js';
import { failedSpecs, type Failure } from '../failure/complaint.js';
import { readHang } from '../failure/hard.js';
import { readFailure } from '../failure/read.js';
import {
  aboutPackage,
  atBase,
  awaiting,
  type Judgement,
  type PackageTriage,
  stepFor,
  unverified,
} from '../judgement.js';
import {
  didNotFail,
  endedProcess,
  isFirstRun,
  observe,
  ownFailures,
  passedForSure,
  runsOf,
  testIn,
} from '../observe.js';
import { wordForCut } from './cut-off.js';
import { withTestsBefore } from './samples.js';

/**
 * Go marks a parent, and the package, as failed whenever a test below it fails, and a failing subtest may stop its
 * siblings. So the functions run without what is excused. Whatever fails there is found like any other failure.
 */
export function judgeWithoutSubtests(triage: PackageTriage, excused: Judgement[]): Judgement[] {
  const { runs, testMain } = triage.subject;
  const later = runs.filter((run) => run.step.side === 'head' && !isFirstRun(run) && run.step.purpose !== 'isolate');
  const neverPassed = (name: string): boolean => !later.some((run) => didNotFail(run, name));
  const namesOf = (some: Judgement[]): Set<string> => new Set(some.flatMap(({ test }) => test ?? []));
  const judged = namesOf(excused);
  const flaky = namesOf(excused.filter(({ verdict }) => verdict === 'flaky'));
  const old = namesOf(excused.filter(({ verdict }) => verdict !== 'flaky' && verdict !== 'json-only'));
  // A sibling that fails only in a re-run is not judged, but it fails its parent all the same.
  const collateral = runsOf(runs, 'head', 'rerun').flatMap(({ result }) =>
    [...ownFailures(result)].filter((name) => !judged.has(name)),
  );
  const skip = deepest(unique([...old, ...collateral]));
  const aboveOld = allAncestorsOf(old);
  const parents = [...allAncestorsOf(judged)].filter((name) => aboveOld.has(name) || neverPassed(name));
  const hidesTestMain = testMain !== 'none' && !later.some(passedForSure);
  const wasCutOff = skip.some((name) => later.some((run) => endedProcess(run, name)));
  if (skip.length === 0 || (parents.length === 0 && !hidesTestMain && !wasCutOff)) return [];
  const head = runsOf(runs, 'head', 'isolate').findLast(({ step }) => without(skip, step.skip).length === 0);
  if (!head) {
    const own = unique([...parents, ...skip].map(topLevelOf));
    const tests = parents.length > 0 ? withTestsBefore(triage, own) : own;
    return [aboutPackage(awaiting({ ...stepFor(triage, 'isolate', 'head', tests), skip, solo: true }))];
  }
  const trouble = judgeProcess(triage, head, parents);
  if (trouble) return [trouble];
  // A suite whose setup flaked has been cleared without a pass.
  return parents.flatMap((test) => (old.has(test) ? null : judgeOwnText(triage, test, head, flaky.has(test))) ?? []);
}

/** A suite skips the specs after one that fails, as in an Ordered container of Ginkgo, so it runs without that one. */
export function judgeWithoutSpecs(triage: PackageTriage, excused: Judgement[]): Judgement[] {
  const { subject, evidence } = triage;
  const old = excused.filter(
    ({ spec, verdict }) => spec !== undefined && verdict !== 'flaky' && verdict !== 'json-only',
  );
  return unique(old.flatMap(({ test }) => test ?? [])).flatMap((test) => {
    const isolated = runsOf(subject.runs, 'head', 'isolate', test);
    const runs = [...old.flatMap((one) => (one.test === test && one.origin) || []), ...isolated];
    const failures = runs.map((run) => failureIn(run, test, evidence.roots));
    const ranAll = (run: Run, at: number): boolean =>
      !run.untrusted && (didNotFail(run, test) || failures[at]?.suite?.notRun === 0);
    const suiteFlags =
      failures[0]?.suite?.skip?.(unique(failures.flatMap((failure) => [...failedSpecs(failure)])).sort()) ?? [];
    if (runs.some(ranAll) || suiteFlags.length === 0) return [];
    const last = isolated.find(({ step }) => String(step.suiteFlags) === String(suiteFlags));
    if (!last) {
      const step = stepFor(triage, 'isolate', 'head', withTestsBefore(triage, [topLevelOf(test)]));
      return aboutPackage(awaiting({ ...step, suiteFlags, solo: true }));
    }
    const why = last.notRun ?? last.untrusted ?? last.result.hardFailures[0]?.reason ?? 'fix the failing specs first';
    const reason = `its failing specs make it skip others, which could not be run without them: ${why}`;
    return { test, origin: last, ...unverified(reason) };
  });
}

/** Null if the run without the excused tests ended normally, or as it does at the base. */
function judgeProcess(triage: PackageTriage, head: Run, parents: string[]): Judgement | null {
  const { runs } = triage.subject;
  const [hard] = head.result.hardFailures;
  const panicked = parents.find((name) => runs.some((run) => run.step.side === 'head' && endedProcess(run, name)));
  const wasIgnored = head.step.skip.some((name) => testIn(head, name)?.outcome === 'fail');
  const notRun = head.notRun ?? head.untrusted ?? (wasIgnored && '-skip cannot name them all; fix some first');
  if (notRun || (hard && panicked)) {
    const reason = notRun
      ? `it could not be run without its excused tests, which may hide another failure: ${notRun}`
      : `a ${wordForCut(runs)} cuts off some of its subtests, and they could not be run without it; fix that first`;
    return { test: panicked ?? null, origin: head, ...unverified(reason) };
  }
  if (!hard) return null;
  // Leaving a subtest out can itself break a test, so the base gets the same run.
  const base = runsOf(runs.slice(runs.indexOf(head)), 'base', 'isolate').at(-1);
  if (!base) return aboutPackage(awaiting({ ...head.step, side: 'base', solo: true }));
  const read = ({ result }: Run, failure: HardFailure): Failure => {
    const context = { roots: triage.evidence.roots, lines: result.lines ?? {} };
    if (failure.verdict !== 'timeout') return readFailure(failure.output, context);
    return { complaints: readHang(failure, context), lines: context.lines, isPlain: false };
  };
  const judged = read(head, hard);
  const isSame = (against: Failure): boolean =>
    judged.complaints.length === 0
      ? against.complaints.length === 0 && hard.verdict !== 'timeout'
      : newComplaints({ judged, head: [judged], base: [against] }).length === 0;
  const isOld =
    !base.untrusted && base.result.hardFailures.some((one) => one.verdict === hard.verdict && isSame(read(base, one)));
  const reason = `with its failing tests left out, ${hard.reason}`;
  return isOld ? null : { test: hard.test, origin: head, verdict: hard.verdict, reason, output: hard.output };
}

/** A parent's error looks like a log line. A line that it also prints when it passes is harmless. */
function judgeOwnText(triage: PackageTriage, test: string, isolated: Run, setupFlaked: boolean): Judgement | null {
  const { subject, evidence } = triage;
  const [origin, ...others] = subject.runs.filter(
    (run) =>
      run.step.side === 'head' &&
      (isFirstRun(run) || run.step.purpose === 'rerun') &&
      observe(run, test) === 'fail' &&
      !(setupFlaked && ownFailures(run.result).has(test)),
  );
  const base = runsOf(subject.runs, 'base', 'compare', test).findLast((run) => observe(run, test) === 'fail');
  if (!origin || !base) return null;
  if (testIn(origin, test)?.clipped) {
    return { test, origin, ...unverified('it prints too much to be compared with the base; make it log less') };
  }
  const read = (run: Run): Failure => failureIn(run, test, evidence.roots);
  const judged = read(origin);
  const head = [origin, ...others].map(read);
  const confirming = runsOf(subject.runs, 'base', 'confirm', test).filter((run) => observe(run, test) === 'fail');
  const fresh = newComplaints({ judged, head, base: [base, ...confirming].map(read), against: read(base) });
  if (fresh.length === 0) return null;
  const harmless = didNotFail(isolated, test) ? [read(isolated)] : [];
  const unexplained = new Set(newComplaints({ judged, head, base: harmless }));
  if (!fresh.some((complaint) => unexplained.has(complaint))) return null;
  const reason = `its subtest fails ${atBase(triage)} too, but here it reports more of its own`;
  return { test, origin, verdict: 'changed-failure', reason, baseRun: base };
}
