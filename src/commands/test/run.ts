import type { Setup } from '../../cli/setup.js';
import type { Delivery } from '../../report/publish.js';
import { concludeReport } from '../../triage/conclude.js';
import { annotateRun, publishRun, rememberRun } from './reporting.js';
import {
  blameInherited,
  describeRun,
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
    const findings = await blameInherited(run, scope, outcome);
    const report = await describeRun(run, scope, { ...outcome, findings });
    return { ...run, report, errors: outcome.errors, ended: outcome.ended };
  } finally {
    setup.terminal.endProgress();
  }
}

/** Annotates, concludes and publishes, all but the last line. */
export async function finishRun(run: TestedRun): Promise<Delivery> {
  const annotated = await annotateRun(run);
  const report = concludeReport(annotated);
  await rememberRun(run, report);
  return publishRun(run, report);
}
