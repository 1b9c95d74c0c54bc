import type { Setup } from '../../cli/setup.js';
import { buildsDefaultBranch } from '../../git/ci-base.js';
import { maskReport } from '../../report/formats/mask-report.js';
import { readActionsContext } from '../../report/github/context.js';
import type { Delivery } from '../../report/publish.js';
import { concludeReport } from '../../triage/conclude.js';
import { annotateRun, publishRun, rememberRun } from './reporting.js';
import {
  blameFindings,
  describeRun,
  nameSuspects,
  openRun,
  runAndTriage,
  type RunRequest,
  selectPackages,
  type TestedRun,
} from './testing.js';

// The top of a run. It has two halves, since --watch throws away a run that a save has cancelled, and --last-failed
// adds a finding for what did not run.

/** Selects, runs and triages. Nothing is recorded or published yet. */
export async function testPackages(setup: Setup, request: RunRequest): Promise<TestedRun> {
  const run = await openRun(setup, request);
  try {
    const scope = await selectPackages(run);
    const outcome = await runAndTriage(run, scope);
    const suspected = { ...outcome, findings: await nameSuspects(run, outcome) };
    const findings = await blameFindings(run, scope, suspected);
    const draft = await describeRun(run, scope, { ...outcome, findings });
    // Triage has compared the text as it was. All that is stored or sent comes from this report, to which warnings are still added.
    const report = { ...maskReport(draft, setup.masker), warnings: setup.warnings };
    return { ...run, report, errors: outcome.errors, ended: outcome.ended };
  } finally {
    setup.terminal.endProgress();
  }
}

/** Annotates, concludes and publishes, all but the last line. */
export async function finishRun(run: TestedRun): Promise<Delivery> {
  const annotated = await annotateRun(run);
  const report = concludeReport(annotated, buildsDefaultBranch(process.env, readActionsContext(process.env)));
  await rememberRun(run, report);
  return publishRun(run, report);
}
