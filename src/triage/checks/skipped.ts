import type { PackageEvidence, Run } from '../../shared/model/evidence.js';
import { unique } from '../../shared/util/collections.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { listOf } from '../../shared/util/text.js';
import {
  aboutPackage,
  atBase,
  awaiting,
  HARD_FAILURES,
  type Judgement,
  type PackageTriage,
  stepFor,
  unverified,
} from '../judgement.js';
import { failedFunctions, isFirstRun, passedTests, ranNormally, ranNoTest, runsOf } from '../observe.js';

/**
 * A helper that answers any error with t.Skip turns a broken setup into a green package. So one that the change reaches,
 * and that passes no test though the change edits none, runs at the base.
 */
export function judgeSkippedPackage(triage: PackageTriage): Judgement[] {
  if (!needsRunAtBase(triage.subject)) return [];
  const { runs } = triage.subject;
  const base = runAtBase(triage.subject);
  if (!base) return [aboutPackage(awaiting({ ...stepFor(triage, 'compare', 'base', null), plain: false }))];
  const failed = new Set(failedFunctions(runs.filter(isFirstRun)));
  const passed = passedTests(base.result).filter((name) => !failed.has(topLevelOf(name)));
  const reasons = unique(runs[0]?.result.tests.flatMap(({ skipReason }) => skipReason || []) ?? []);
  const output = reasons.map((text) => `skipped: ${text}\n`).join('');
  if (passed.length > 0) {
    const names = `${listOf(passed, 3)} ${passed.length === 1 ? 'passes' : 'pass'}`;
    const reason = `none of its tests passes here, and ${names} ${atBase(triage)}; fix what stops them, or skip them in their source`;
    return [aboutPackage({ verdict: 'newly-skipped', reason, output })];
  }
  const [hard] = base.result.hardFailures;
  const why = base.notRun ?? base.untrusted ?? (hard && `its package ${HARD_FAILURES[hard.verdict]} ${atBase(triage)}`);
  const reason = `none of its tests passes here, and whether one did before is not known: ${why}`;
  return why ? [aboutPackage({ ...unverified(reason), output })] : [];
}

/** The run at the base showed for sure that the package passes no test there either. */
export function skipsAtBaseToo(subject: PackageEvidence): boolean {
  const base = runAtBase(subject);
  return base !== undefined && ranNormally(base) && !base.untrusted && passedTests(base.result).length === 0;
}

function runAtBase({ runs }: PackageEvidence): Run | undefined {
  return runsOf(runs, 'base', 'compare').find(({ step }) => step.tests === null);
}

function needsRunAtBase({ runs, change, flags, skipsAtBase }: PackageEvidence): boolean {
  if (!change?.reaches || skipsAtBase) return false;
  const editsTests = change.removesTests || change.edited.length > 0 || change.affected.length > 0;
  const onHead = runs.filter(({ step }) => step.side === 'head' && !step.plain);
  const [first] = onHead;
  const hasPass = onHead.some(({ result }) => passedTests(result).length > 0);
  return !editsTests && !hasPass && first !== undefined && ranNoTest(first.result, flags.filters === true);
}
