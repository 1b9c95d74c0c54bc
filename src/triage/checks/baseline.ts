import type { Run } from '../../shared/model/evidence.js';
import type { BaseResult } from '../../shared/model/report.js';
import { isHardVerdict } from '../../shared/model/verdict.js';
import { unique } from '../../shared/util/collections.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { failureIn } from '../complaints.js';
import { hasPanic } from '../failure/complaint.js';
import { atBase, type Judgement, type Need, type PackageTriage, stepFor } from '../judgement.js';
import { observe, panickedIn, ranNormally, runsOf, stoppedByAncestor } from '../observe.js';
import { narrowedRun } from '../specs.js';

/** Failures that stay red without a re-run get one run at the base, which says whose they are and excuses nothing. */
export function addBaseResults(
  triage: PackageTriage,
  judgements: Judgement[],
  isHalted: boolean,
): { judgements: Judgement[]; needs: Need[] } {
  const { subject, policy } = triage;
  const isAsked = (judgement: Judgement): boolean =>
    isHalted
      ? isHardVerdict(judgement.verdict) || (judgement.verdict === 'unverified' && judgement.test !== null)
      : isRecoveredPanic(judgement);
  const asked = judgements.filter(isAsked);
  if (policy.streamOnly || policy.firstPassOnly || asked.length === 0) return { judgements, needs: [] };
  const [run] = runsOf(subject.runs, 'base', 'baseline');
  return {
    judgements: judgements.map((judgement) => {
      if (!isAsked(judgement)) return judgement;
      const { test, origin, spec } = judgement;
      const narrowed =
        run && test && origin && spec ? narrowedRun(run, { test, origin, spec }, triage.evidence.roots) : run;
      const isUnknown =
        !narrowed || (spec !== undefined && narrowed === run && observe(narrowed, test ?? '') === 'fail');
      const result = isUnknown ? 'unknown' : resultIn(narrowed, judgement, triage.evidence.roots);
      const remark = run && remarkOn(result, judgement, run, atBase(triage));
      return { ...judgement, atBase: result, reason: remark ? `${judgement.reason}; ${remark}` : judgement.reason };
    }),
    needs: run || subject.change === null ? [] : [stepAtBase(triage, asked)],
  };
}

/** A timeout, a race or a stray goroutine's panic can need every test of the package; a failed build needs none. */
function stepAtBase(triage: PackageTriage, failures: Judgement[]): Need {
  const needsPackage = failures.some(
    ({ verdict, test, origin, output }) =>
      isHardVerdict(verdict) &&
      verdict !== 'build' &&
      output !== undefined &&
      !(origin && test && panickedIn(origin, test)),
  );
  const tests = needsPackage ? null : unique(failures.flatMap(({ test }) => (test ? topLevelOf(test) : [])));
  return { ...stepFor(triage, 'baseline', 'base', tests), solo: true, budget: 'base' };
}

/** Any other crash has a text of its own. */
function isRecoveredPanic({ verdict, output }: Judgement): boolean {
  return verdict === 'crash' && output === undefined;
}

function resultIn(run: Run, judgement: Judgement, roots: readonly string[]): BaseResult {
  if (run.notRun) return 'unknown';
  if (run.absent) return 'absent';
  const result =
    judgement.test === null ? packageResultIn(run, judgement) : testResultIn(run, judgement.test, judgement, roots);
  return result === 'fails' && run.untrusted ? 'unknown' : result;
}

function packageResultIn(run: Run, { verdict }: Judgement): BaseResult {
  if (run.result.hardFailures.some((failure) => failure.verdict === verdict)) return 'fails';
  // Failing tests keep a leak check from speaking.
  return ranNormally(run) && (verdict !== 'crash' || run.result.outcome === 'pass') ? 'passes' : 'unknown';
}

function testResultIn(run: Run, test: string, { verdict }: Judgement, roots: readonly string[]): BaseResult {
  const seen = observe(run, test);
  const hard = run.result.hardFailures.filter((failure) => failure.verdict === verdict);
  // The test that a timeout or a crash catches need not be the same one twice.
  if (hard.some((failure) => failure.test === test || (seen !== 'pass' && verdict === 'timeout'))) return 'fails';
  if (seen === 'fail') {
    const isAlike = !isHardVerdict(verdict) || (verdict === 'crash' && hasPanic(failureIn(run, test, roots)));
    return isAlike ? 'fails' : 'unknown';
  }
  if (seen === 'pass') return hard.length > 0 ? 'unknown' : 'passes';
  const wasSkipped = observe(run, topLevelOf(test)) === 'skip';
  return seen === 'absent' && ranNormally(run) && !wasSkipped && !stoppedByAncestor(run, test) ? 'absent' : 'unknown';
}

function remarkOn(result: BaseResult, { verdict }: Judgement, run: Run, where: string): string | undefined {
  switch (result) {
    case 'passes':
      return `it ${verdict === 'build' ? 'builds' : 'passes'} ${where}`;
    case 'fails':
      return verdict === 'build' ? `it does not build ${where} either` : `it fails ${where} too`;
    case 'absent':
      return `it is not there ${where}`;
    case 'unknown':
      return run.notRun ?? run.untrusted;
  }
}
