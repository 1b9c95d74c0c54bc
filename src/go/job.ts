import type { Target } from '../shared/model/selection.js';
import type { Environment } from '../shared/model/settings.js';
import type { GoArguments } from './arguments.js';

/** A `go test` command line, and where it runs. */
export interface GoCommand {
  /** Absolute, with links resolved. */
  cwd: string;
  env: Environment;
  args: GoArguments;
}

/** One `go test` of the first pass. */
export interface Job extends GoCommand {
  /** Null when Go expands the user's patterns itself. */
  targets: Target[] | null;
  /** The arguments before --last-failed narrowed them to the tests that failed. */
  narrowedFrom?: GoArguments;
}
