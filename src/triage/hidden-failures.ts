import { newComplaints } from './failure/compare.js';
import type { Failure } from './failure/complaint.js';
import { readFailure } from './failure/read.js';
import { unique, without } from '../shared/util/collections.js';
import type { Run } from '../shared/model/evidence.js';
import type { HardFailure } from '../shared/model/results.js';
import { allAncestorsOf, deepest, topLevelOf } from '../shared/util/test-name.js';
import { failureIn } from './complaints.js';
import { difference } from './judge-base.js';
import { atBase, awaiting, type PackageTriage, type Judgement, type Need, stepFor, unverified } from './judgement.js';
import {
  covers,
  didNotFail,
  isFirstRun,
  ranNormally,
  observe,
  ownFailures,
  panickedIn,
  runsOf,
  testIn,
} from './observe.js';

/**
 * Go marks a parent, and the package, as failed whenever a test below it fails. Before those tests are excused,
 * whatever never passed has to show that it has no failure of its own.
 */
export function judgeHiddenFailures(triage: PackageTriage, excused: Judgement[]): Judgement[] {
  const attempts = triage.subject.runs.filter(
    ({ step }) => step.side === 'head' && (step.purpose === 'rerun' || step.purpose === 'confirm'),
  );
  const names = new Set(excused.flatMap(({ test }) => test ?? []));
  const neverPassed = (name: string): boolean => !attempts.some((run) => didNotFail(run, name));
  // A quarantined test may have had no attempt at all.
  const untried = [...names].filter((name) => !attempts.some((run) => covers(run, name)));
  const stillFailing = unique([...attempts.flatMap((run) => [...ownFailures(run.result)]), ...untried]).filter(
    (name) => neverPassed(name) || !names.has(name),
  );
  // A suite whose setup flaked has been cleared without a pass.
  const flaky = new Set(excused.flatMap(({ test, verdict }) => (verdict === 'flaky' && test) || []));
  const parents = [...allAncestorsOf(names)].filter(
    (name) => neverPassed(name) && (!names.has(name) || flaky.has(name)),
  );
  const mainCleared =
    triage.subject.testMain === 'none' || attempts.some((run) => ranNormally(run) && run.result.outcome === 'pass');
  const cutByPanic = stillFailing.some((name) => attempts.some((run) => panickedIn(run, name)));
  const isolated =
    stillFailing.length > 0 && (parents.length > 0 || !mainCleared || cutByPanic)
      ? judgeIsolated(triage, parents, stillFailing, flaky)
      : [];
  return isolated.length > 0 ? isolated : neverFinished(triage);
}

/** A parent's panic leaves its waiting parallel subtests unrun, on every attempt. */
function neverFinished({ subject }: PackageTriage): Judgement[] {
  const onHead = subject.runs.filter(({ step }) => step.side === 'head');
  return onHead.filter(isFirstRun).flatMap((origin) =>
    origin.result.tests
      .filter(
        ({ name, outcome }) =>
          outcome === 'unfinished' && onHead.every((run) => ['unfinished', 'absent'].includes(observe(run, name))),
      )
      .map(({ name }) => ({
        test: name,
        origin,
        ...unverified('a panic cut it off on every attempt, so it has no result; fix the panic first'),
      })),
  );
}

function judgeIsolated(
  triage: PackageTriage,
  parents: string[],
  stillFailing: string[],
  flaky: Set<string>,
): Judgement[] {
  const { runs } = triage.subject;
  const tests = unique([...parents, ...stillFailing].map(topLevelOf));
  const need: Need = { ...stepFor(triage, 'isolate', 'head', tests), skip: deepest(stillFailing), solo: true };
  const head = runsOf(runs, 'head', 'isolate').findLast(({ step }) => without(need.skip, step.skip).length === 0);
  const pending = (step: Need): Judgement[] => [{ test: null, origin: null, ...awaiting(step) }];
  if (!head) return pending(need);
  const [hard] = head.result.hardFailures;
  const panicked = parents.find((name) => runs.some((run) => run.step.side === 'head' && panickedIn(run, name)));
  const wasIgnored = head.step.skip.some((name) => testIn(head, name)?.outcome === 'fail');
  const notRun = head.notRun ?? head.untrusted ?? (wasIgnored && '-skip cannot name them all; fix some first');
  if (notRun || (hard && panicked)) {
    const reason = notRun
      ? `it could not be run without its excused tests, which may hide another failure: ${notRun}`
      : 'a panic cuts off some of its subtests, and they could not be run without it; fix the panic first';
    return [{ test: panicked ?? null, origin: head, ...unverified(reason) }];
  }
  // A failing subtest may also have kept its later siblings from running until now.
  const attempts = runs.filter(({ step }) => step.side === 'head' && step.purpose !== 'isolate');
  const isNewcomer = (name: string): boolean => attempts.every((run) => !testIn(run, name));
  const isParent = new Set(parents);
  const failing = new Set([...ownFailures(head.result)].filter((name) => isParent.has(name) || isNewcomer(name)));
  // Leaving a subtest out can itself break a test, so the base gets the same run.
  const base = runsOf(runs.slice(runs.indexOf(head)), 'base', 'isolate').at(-1);
  if ((hard || failing.size > 0) && !base) return pending({ ...head.step, side: 'base', solo: true });
  const read = ({ result }: Run, { output }: HardFailure): Failure =>
    readFailure(output, { roots: triage.evidence.roots, lines: result.lines ?? {} });
  const isSameAtBase = (other: HardFailure): boolean => {
    if (!hard || !base || other.verdict !== hard.verdict) return false;
    const [judged, against] = [read(head, hard), read(base, other)];
    if (judged.complaints.length === 0) return against.complaints.length === 0;
    return newComplaints({ judged, head: [judged], base: [against] }).length === 0;
  };
  if (hard && base && !base.result.hardFailures.some(isSameAtBase)) {
    const reason = `with its failing tests left out, ${hard.reason}`;
    return [{ test: hard.test, origin: head, verdict: hard.verdict, reason, output: hard.output }];
  }
  return unique([...parents, ...failing]).flatMap((test) => {
    const own = base && failing.has(test) ? judgeOwnFailure(triage, test, head, base) : null;
    return own ?? judgeOwnText(triage, test, head, flaky.has(test)) ?? [];
  });
}

function judgeOwnFailure(triage: PackageTriage, test: string, head: Run, base: Run): Judgement | null {
  const subject = { test, origin: head };
  const reason = 'fails once the excused subtests are left out';
  if (didNotFail(base, test)) {
    const failedThere = runsOf(triage.subject.runs, 'base', 'compare').some((run) => observe(run, test) === 'fail');
    return {
      ...subject,
      verdict: failedThere ? 'changed-failure' : 'regression',
      reason: `${reason}, and does not ${atBase(triage)}`,
    };
  }
  if (observe(base, test) !== 'fail') {
    return { ...subject, ...unverified(`${reason}, and has no result ${atBase(triage)}; fix those subtests first`) };
  }
  const differs = difference(triage, test, head, base, []);
  return differs && { ...subject, ...differs };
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
  const [judged, head] = [read(origin), [origin, ...others].map(read)];
  const confirming = runsOf(subject.runs, 'base', 'confirm', test).filter((run) => observe(run, test) === 'fail');
  const fresh = newComplaints({ judged, head, base: [base, ...confirming].map(read), against: read(base) });
  if (fresh.length === 0) return null;
  const harmless = didNotFail(isolated, test) ? [read(isolated)] : [];
  const unexplained = new Set(newComplaints({ judged, head, base: harmless }));
  if (!fresh.some((complaint) => unexplained.has(complaint))) return null;
  const reason = `its subtest fails ${atBase(triage)} too, but here it reports more of its own`;
  return { test, origin, verdict: 'changed-failure', reason, baseRun: base };
}
