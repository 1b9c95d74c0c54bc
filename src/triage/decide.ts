import type { Evidence, PackageChange, PackageEvidence, Policy, Run, Seed } from '../shared/model/evidence.js';
import type { Attempt, AttemptOutcome, ChangeKind, Finding } from '../shared/model/report.js';
import type { Problem } from '../shared/model/results.js';
import { colourOf, VERDICTS } from '../shared/model/verdict.js';
import { clip } from '../shared/util/bounded-log.js';
import { compareText, memoised } from '../shared/util/collections.js';
import { topLevelOf } from '../shared/util/test-name.js';
import { leavesOutSame } from './attempts.js';
import { describeBuild, failureOf, textsOf } from './describe.js';
import { judgePackages } from './judge-run.js';
import type { Judgement } from './judgement.js';
import { covers, observe, stopOf, testIn, wholeTextOf } from './observe.js';
import { seedFor } from './seeds.js';
import { narrowedRun, withoutEchoes } from './specs.js';
import { MEANINGS } from './steps.js';

/** How to find a package, and how to run some of its tests by hand. */
export interface FindingContext {
  /** The file of the repository that the compiler means by a path, if there is one. */
  fileOf(subject: PackageEvidence | Problem, path: string): string | null;
  reproduce(
    subject: PackageEvidence | Problem,
    tests: string[] | null,
    hints: { plain: boolean; count?: number; seed?: Seed | undefined; binaryFlags?: string[] },
  ): string;
}

const MAX_FINDING_TEXT = 16 * 1024;
/** A few findings share this instead, since after --format=brief theirs is the only copy of the text. */
const TEXT_OF_FEW_FINDINGS = 512 * 1024;
const MAX_ATTEMPT_TEXT = 4 * 1024;
const MOST_ATTEMPTS_WITH_TEXT = 6;
/** Past this many findings each keeps little text, so that broad breakage cannot make a report huge. */
const MOST_FINDINGS_IN_FULL = 100;
const MAX_SHORT_TEXT = 1024;

/** The findings that the evidence supports, green first. What is still unchecked comes out `unverified`. */
export function decide(evidence: Evidence, policy: Policy, context: FindingContext): Finding[] {
  const judged = judgePackages(evidence, policy)
    .sort((a, b) => compareText(a.subject.package, b.subject.package))
    .flatMap(({ subject, runs, judgements }) =>
      withoutEchoes(judgements).map((judgement) => ({ subject, runs, judgement })),
    );
  const fullLimit = Math.max(MAX_FINDING_TEXT, Math.floor(TEXT_OF_FEW_FINDINGS / judged.length));
  const findings = judged.map(({ subject, runs, judgement }, index) => {
    const limit = index < MOST_FINDINGS_IN_FULL ? fullLimit : MAX_SHORT_TEXT;
    return findingFor(judgement, subject, runs, { policy, context, limit, roots: evidence.roots });
  });
  const problems = evidence.problems.map((problem) => {
    return {
      ...problemFinding(problem, context.reproduce(problem, null, { plain: true })),
      ...(problem.verdict === 'build' && describeBuild(problem.output, (path) => context.fileOf(problem, path))),
    };
  });
  return sortFindings([...findings, ...problems]);
}

export function problemFinding({ package: name, verdict, reason, output }: Problem, reproduce: string): Finding {
  return {
    package: name,
    test: null,
    verdict,
    colour: 'red',
    reason,
    attempts: [],
    reproduce,
    output: clip(output, MAX_FINDING_TEXT),
  };
}

export function sortFindings(findings: Finding[]): Finding[] {
  const rank = ({ colour, verdict }: Finding): number =>
    VERDICTS.indexOf(verdict) + (colour === 'red' ? VERDICTS.length : 0);
  return findings.toSorted((a, b) => rank(a) - rank(b) || compareText(a.package ?? '', b.package ?? ''));
}

function findingFor(
  judgement: Judgement,
  subject: PackageEvidence,
  runs: Run[],
  { policy, context, limit, roots }: { policy: Policy; context: FindingContext; limit: number; roots: string[] },
): Finding {
  const { test, origin, spec, verdict, reason, atBase, overCap, polluters, samples, replays } = judgement;
  const failure = failureOf(judgement, roots);
  const ownRuns = test && origin && spec ? runs.map((run) => narrowedRun(run, { test, origin, spec }, roots)) : runs;
  const ownOrigin = (origin && ownRuns[runs.indexOf(origin)]) ?? origin;
  const needsPackage = test === null || (verdict === 'order-dependent' && !polluters);
  const functions = needsPackage ? null : [...(polluters ?? []), topLevelOf(test)];
  const isFlake = verdict === 'flaky' || verdict === 'newly-flaky';
  const change = test === null ? undefined : changeTo(test, subject.change);
  const editedFile = runs.find((run) => run.editedFile && covers(run, test ?? ''))?.editedFile;
  const remarks = [
    verdict === 'inherited' && change === 'edits' && 'the change edits this test, but the fix did not work',
    editedFile &&
      !reason.includes(editedFile) &&
      `it ran again in a fresh copy, since ${editedFile} changed during the run`,
  ];
  return {
    package: subject.package,
    test,
    verdict,
    colour: colourOf(verdict, policy.failOn, judgement.quarantine !== undefined),
    reason: [reason, ...remarks].filter(Boolean).join('; '),
    attempts: listAttempts(listedRuns(ownRuns, judgement, ownOrigin), test, Math.min(limit, MAX_ATTEMPT_TEXT)),
    reproduce: context.reproduce(subject, functions, {
      plain: verdict !== 'json-only',
      ...(isFlake && { count: 20 }),
      seed: seedFor(runs, functions),
      binaryFlags: [...((spec && failure?.suite?.focus?.(spec)) || []), ...timeoutFlag(origin, test)],
    }),
    ...textsOf(judgement, failure, { roots, limit, fileOf: (path) => context.fileOf(subject, path) }),
    ...(spec !== undefined && { spec }),
    ...(change !== undefined && { change }),
    ...(judgement.shownAs && { shownAs: judgement.shownAs }),
    ...(atBase && { atBase }),
    ...(overCap !== undefined && { overCap }),
    ...(polluters && { polluters }),
    ...(samples && { samples }),
    ...(replays && { replays }),
    ...(judgement.quarantine && { quarantined: true, quarantine: judgement.quarantine }),
  };
}

/** `go test` has no limit for one test, and would sit in the hang for ten minutes. */
function timeoutFlag(origin: Run | null, test: string | null): string[] {
  return origin && test && stopOf(origin, test) ? [`-test.timeout=${Math.ceil(origin.result.elapsed) + 1}s`] : [];
}

const testsOf = memoised(({ added, edited }: PackageChange) => ({ added: new Set(added), edited: new Set(edited) }));

function changeTo(test: string, change: PackageChange | null): ChangeKind | null {
  if (change === null) return null;
  if (testsOf(change).added.has(topLevelOf(test))) return 'adds';
  if (testsOf(change).edited.has(topLevelOf(test))) return 'edits';
  return change.reaches ? 'reaches' : 'misses';
}

/** Samples and replays are only counted, but for the one that cleared a test which no re-run did. */
function listedRuns(runs: Run[], { test, verdict }: Judgement, origin: Run | null): Run[] {
  const relevant = runs.filter((run) => {
    if (run === origin) return true;
    if (run.notRun) return false;
    if (test === null) return run.step.purpose === 'baseline' && !run.absent;
    const { side, purpose } = run.step;
    const isAbout = covers(run, test) && (origin === null || leavesOutSame(run, origin));
    return isAbout && (side === 'base' || observe(run, test) !== 'absent' || purpose === 'rerun');
  });
  const cleared =
    verdict === 'flaky' && relevant.find((run) => run.step.side === 'head' && outcomeOf(run, test) === 'pass');
  return relevant.filter((run) => run === origin || run === cleared || !MEANINGS[run.step.purpose].isCounted);
}

function listAttempts(runs: Run[], test: string | null, limit: number): Attempt[] {
  let withText = 0;
  return runs.map((run) => {
    const outcome = outcomeOf(run, test);
    const text = test !== null && outcome === 'fail' && withText++ < MOST_ATTEMPTS_WITH_TEXT;
    return {
      side: run.step.side,
      outcome,
      purpose: run.step.purpose,
      startedAt: run.result.startedAt || run.startedAt,
      elapsed: (test === null ? run.result : testIn(run, test))?.elapsed ?? 0,
      ...(text && { output: clip(wholeTextOf(run, test), limit) }),
    };
  });
}

function outcomeOf(run: Run, test: string | null): AttemptOutcome {
  if (test === null) return run.result.hardFailures.length > 0 ? 'fail' : run.result.outcome;
  const seen = observe(run, test);
  if (seen === 'absent' && run.result.hardFailures.length > 0) return 'unfinished';
  return seen === 'quiet' ? 'pass' : seen;
}
