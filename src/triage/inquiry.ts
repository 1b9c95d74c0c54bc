import { sum } from '../model/collections.js';
import type { Evidence, Policy } from '../model/evidence.js';
import { isBelow, isBenchmark, topLevelOf } from '../model/test-name.js';
import { count } from '../model/text.js';
import { isGreenVerdict } from '../model/verdict.js';
import { judgeCutOff } from './cut-off.js';
import { judgeHiddenFailures } from './hidden-failures.js';
import { judgeSuspect } from './judge-head.js';
import { type Inquiry, type Judgement, type Need, unverified } from './judgement.js';
import { failedNames, isPass } from './observe.js';
import { findHardEvents, findSuspects, type HardEvent } from './suspects.js';
import { lookCloser } from './thorough/look-closer.js';

export interface PackageState {
  judgements: Judgement[];
  /** Steps of --thorough that no finding is waiting for. */
  checks: Need[];
}

/** The state of each package's inquiry, in the order of `evidence.packages`. */
export function inquire(evidence: Evidence, policy: Policy): PackageState[] {
  const inquiries = evidence.packages.map((subject) => ({ evidence, subject, policy }));
  const halt = reasonToHalt(inquiries, policy);
  const states = inquiries.map((inquiry) => inquireInto(inquiry, halt));
  return evidence.failfast ? honourFailfast(states, evidence) : states;
}

function inquireInto(inquiry: Inquiry, halt: string | null): PackageState {
  const hardEvents = findHardEvents(inquiry);
  const blocked =
    hardEvents.length > 0 ||
    inquiry.subject.runs.some((run) => isPass(run) && !run.obstacle && run.result.outcome === 'unfinished');
  const stop = inquiry.policy.streamOnly ? halt : blocked ? whyBlocked(hardEvents) : halt;
  const judgements = findSuspects(inquiry)
    .filter(({ test }) => !hardEvents.some(({ failure }) => failure.test === test || isBelow(failure.test ?? '', test)))
    .map((suspect): Judgement => ({ ...suspect, ...judgeSuspect(inquiry, suspect) }));
  const allExcused = judgements.length > 0 && judgements.every(({ verdict }) => isGreenVerdict(verdict));
  if (!blocked && !inquiry.policy.streamOnly) {
    const cutOff = judgements.some(({ test }) => isBenchmark(test ?? '')) ? null : judgeCutOff(inquiry);
    // Under a halt the failures that cut tests off are red already.
    if (cutOff && !(halt && !allExcused)) judgements.push(cutOff);
    else if (allExcused) judgements.push(...judgeHiddenFailures(inquiry, judgements));
  }
  judgements.push(...hardEvents.map((event) => judgeHardEvent(event, inquiry.policy)));
  // One that only skips its tests at times, as without a database, is common and passes.
  if (inquiry.subject.testMain === 'idle') {
    judgements.push({
      test: null,
      origin: null,
      ...unverified('its TestMain never calls m.Run, so none of its tests ran'),
    });
  }
  if (stop) return { judgements: judgements.map((judgement) => withoutNeed(judgement, stop)), checks: [] };
  const settled = judgements.every(({ need }) => !need);
  return inquiry.policy.thorough && settled ? lookCloser(inquiry, judgements) : { judgements, checks: [] };
}

function reasonToHalt(inquiries: Inquiry[], policy: Policy): string | null {
  if (policy.streamOnly) return 'failed; a stream from --stdin cannot be re-run or compared';
  if (policy.abortOnRace && inquiries.flatMap(findHardEvents).some(({ failure }) => failure.verdict === 'race')) {
    return 'not re-run, because a data race stops all re-runs';
  }
  const failing = sum(
    inquiries.map(
      ({ subject }) =>
        new Set(subject.runs.filter(isPass).flatMap((run) => failedNames(run.result).map(topLevelOf))).size,
    ),
  );
  if (policy.maxFailures === 0 || failing <= policy.maxFailures) return null;
  return `not re-run: ${count(failing, 'test')} failed, more than --rerun-failed-max-failures=${policy.maxFailures}`;
}

function whyBlocked([event]: HardEvent[]): string {
  const what = { build: 'stopped building', timeout: 'timed out', crash: 'crashed', race: 'has a data race' };
  return `not cleared, because its package ${event ? what[event.failure.verdict] : 'did not finish'}`;
}

function withoutNeed(judgement: Judgement, reason: string): Judgement {
  return judgement.need ? { test: judgement.test, origin: judgement.origin, ...unverified(reason) } : judgement;
}

function judgeHardEvent({ failure, run }: HardEvent, policy: Policy): Judgement {
  const advice = failure.isTestPanic && !policy.streamOnly ? '; --rerun-panics would triage it' : '';
  const reason = `${isPass(run) ? '' : 'in a later run, '}${failure.reason}${advice}`;
  return { test: failure.test, origin: run, verdict: failure.verdict, reason, output: failure.output };
}

/** The user asked to stop at the first failure, so the rest runs only once nothing else keeps the run red. */
function honourFailfast(states: PackageState[], evidence: Evidence): PackageState[] {
  const isRest = ({ need }: Judgement): boolean => need?.purpose === 'rest';
  const red = states.some(({ judgements }) =>
    judgements.some((judgement) => !isRest(judgement) && !isGreenVerdict(judgement.verdict)),
  );
  if (!red && evidence.problems.length === 0) return states;
  return states.map((state) => ({ ...state, judgements: state.judgements.filter((judgement) => !isRest(judgement)) }));
}
