import { goCommand, NO_BASE } from '../../cli/environment.js';
import type { Setup } from '../../cli/setup.js';
import { findModulePath } from '../../go/module.js';
import { NO_SCOPE } from '../../select/find-scope.js';
import type { PackageReport } from '../../shared/model/report.js';
import { sum } from '../../shared/util/collections.js';
import { isTopLevel } from '../../shared/util/test-name.js';
import { listOf } from '../../shared/util/text.js';
import { updateFailures } from '../last-failed/failure-list.js';
import { namesOf, retryJobs } from '../last-failed/retry.js';
import type { FailedPackage } from '../last-failed/store.js';
import type { RunMode } from '../test/mode.js';
import { testPackages } from '../test/run.js';
import type { RunRequest } from '../test/testing.js';

const PATIENCE_SECONDS = 3;

/** Its failing tests alone would answer much sooner than the whole package. */
export function isWorthPreview({ outcome, elapsed, tests }: PackageReport): boolean {
  const failing = tests.filter((test) => test.outcome === 'fail' && isTopLevel(test.name));
  return outcome === 'fail' && elapsed - sum(failing.map((test) => test.elapsed)) > PATIENCE_SECONDS;
}

/** Runs the tests that are being fixed before their packages. A pass alone proves nothing, so it counts nowhere. */
export async function previewFailures(setup: Setup, { args, mode }: RunRequest, red: FailedPackage[]): Promise<void> {
  const {
    project: { top },
    cwd,
    terminal,
  } = setup;
  const list = red.filter(({ tests }) => tests !== null);
  if (list.length === 0) return;
  await setup.lifetime.within(async (lifetime) => {
    const scope = { ...NO_SCOPE, jobs: retryJobs(list, top, goCommand(cwd, args, mode.uploads)) };
    const run = await testPackages({ ...setup, lifetime, warn: () => {} }, { args, mode: previewMode(mode), scope });
    terminal.closeFence();
    if (lifetime.signal.aborted) return;
    const failing = updateFailures(list, run, top);
    const names = listOf(namesOf(failing.length > 0 ? failing : list, findModulePath(cwd)), 3);
    terminal.note(`${failing.length > 0 ? 'still failing' : 'passing alone'}: ${names}; now all the tests`);
  });
}

/** A preview is a first pass alone, whatever the command line asks for. */
function previewMode(mode: RunMode): RunMode {
  return { ...mode, policy: { ...mode.policy, reruns: 0, effort: 'quick', firstPassOnly: true }, base: NO_BASE };
}
