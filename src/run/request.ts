import type { Change } from '../git/change.js';
import type { GoCommand, Job } from '../go/arguments.js';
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
  options: Options;
  change: Change;
  /** Null outside a git repository. */
  root: string | null;
  /** The root under the name by which the user's shell reached it, if that is a link. */
  linkedRoots: string[];
  findReaching: FindReaching;
  rulesOf?: RulesOf | undefined;
  /** The history's part of a package's evidence, for these failed tests. */
  cleanRunsOf?: ((importPath: string, tests: string[]) => Record<string, number>) | undefined;
  output: Output;
  warn(text: string): void;
}

/** A request, and what lasts as long as its run. */
export interface TestRun extends TestRequest {
  startedAt: number;
  lifetime: Lifetime;
  scratch: Scratch;
  coverage: Coverage;
}
