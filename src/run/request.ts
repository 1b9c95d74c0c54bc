import type { Change } from '../git/change.js';
import type { GoCommand, Job } from '../go/arguments.js';
import type { Policy } from '../shared/model/evidence.js';
import type { Options } from '../shared/model/settings.js';
import type { RulesOf } from '../shared/model/verdict.js';
import type { Lifetime } from '../shared/system/lifetime.js';
import type { Scratch } from '../shared/system/private-folders.js';
import type { Coverage } from './coverage.js';
import type { Output } from './first-pass.js';
import type { FindReaching } from './revision.js';

export interface TestRequest {
  jobs: Job[];
  /** The user's own command, which the jobs were made from. */
  command: GoCommand;
  policy: RunPolicy;
  change: Change;
  /** Null outside a git repository. */
  root: string | null;
  /** The root under the name by which the user's shell reached it, if that is a link. */
  linkedRoots: string[];
  findReaching: FindReaching;
  rulesOf?: RulesOf | undefined;
  /** The history's part of a package's evidence, for these failed tests. */
  cleanRunsOf?: ((importPath: string, tests: string[]) => Promise<Record<string, number>>) | undefined;
  output: Output;
  warn(text: string): void;
}

/** How a run tests and triages. It is all that run/ and triage/ know of the options. */
export interface RunPolicy extends Policy {
  /** The failing tests at which the first pass stops; 0 is no limit. */
  maxFails: number;
  /** The shell command that prepares the base. */
  baseSetup: string | null;
  /** Processes that the first pass leaves running are killed. */
  killsLeftovers: boolean;
}

/** A request, and what lasts as long as its run. */
export interface TestRun extends TestRequest {
  startedAt: number;
  lifetime: Lifetime;
  scratch: Scratch;
  coverage: Coverage;
}

/** Why no test of such a run can be stopped. It reads on from "a time limit for a test". */
export function whyNoTimeLimits({ plain, streamOnly }: Policy): string | null {
  if (streamOnly) return 'cannot work with --stdin, since gotriage has no process to stop';
  if (plain) return 'cannot work with --plain, since Go then does not say which test is running';
  return process.platform === 'win32' ? 'cannot work on Windows, where no signal has Go print its goroutines' : null;
}

/** The policy of an ordinary run. */
export function policyOf(options: Options): RunPolicy {
  return {
    reruns: options['rerun-failed'],
    rerunDelay: options['rerun-delay'],
    maxFailures: options['rerun-failed-max-failures'],
    abortOnRace: options['rerun-failed-abort-on-data-race'],
    rerunPanics: options['rerun-panics'],
    testTimeout: options['test-timeout'],
    plain: options.plain,
    effort: options.thorough ? 'thorough' : options.quick ? 'quick' : 'default',
    thoroughBudget: options['thorough-budget'],
    failOn: options['fail-on'],
    streamOnly: options.stdin,
    firstPassOnly: false,
    maxFails: options.stdin ? 0 : options['max-fails'],
    baseSetup: options['base-setup'],
    baseBudget: options['base-budget'],
    killsLeftovers: false,
  };
}
