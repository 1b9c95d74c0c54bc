import { afterRun } from '../last-failed/failure-list.js';
import { namesOf, retryJobs } from '../last-failed/retry.js';
import type { GoArguments } from '../../go/arguments.js';
import { modulePathAt } from '../../go/module.js';
import type { FailedPackage } from '../last-failed/types.js';
import type { PackageReport } from '../../shared/model/report.js';
import { NO_SCOPE } from '../../select/find-scope.js';
import { projectAt } from '../../select/project.js';
import { sum } from '../../shared/util/collections.js';
import { isTopLevel } from '../../shared/util/test-name.js';
import { listOf } from '../../shared/util/text.js';
import { goCommand } from '../../cli/environment.js';
import type { Setup } from '../../cli/setup.js';
import { runOnce } from '../test/run-once.js';

const PATIENCE_SECONDS = 3;

/** Its failing tests alone would answer much sooner than the whole package. */
export function isWorthPreview({ outcome, elapsed, tests }: PackageReport): boolean {
  const failing = tests.filter((test) => test.outcome === 'fail' && isTopLevel(test.name));
  return outcome === 'fail' && elapsed - sum(failing.map((test) => test.elapsed)) > PATIENCE_SECONDS;
}

/** Runs the tests that are being fixed before their packages. A pass alone proves nothing, so it counts nowhere. */
export async function previewFailures(setup: Setup, args: GoArguments, red: FailedPackage[]): Promise<void> {
  const { root, cwd, settings, terminal } = setup;
  const list = red.filter(({ tests }) => tests !== null);
  if (list.length === 0) return;
  const { top } = projectAt(root, cwd, settings);
  const options = { ...settings.options, 'rerun-failed': 0, base: null, 'no-base': true, thorough: false };
  await setup.lifetime.within(async (lifetime) => {
    const jobs = retryJobs(list, top, goCommand(setup, args));
    const own = { ...setup, lifetime, settings: { ...settings, options }, warn: () => {} };
    const run = await runOnce(own, args, { ...NO_SCOPE, jobs });
    terminal.closeFence();
    if (lifetime.signal.aborted) return;
    const failing = namesOf(afterRun(list, run, top), modulePathAt(cwd));
    const [names, state] =
      failing.length > 0 ? [failing, 'still failing'] : [namesOf(list, modulePathAt(cwd)), 'passing alone'];
    terminal.note(`${state}: ${listOf(names, 3)}; now all the tests`);
  });
}
