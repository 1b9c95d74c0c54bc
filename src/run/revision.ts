import type { Change } from '../git/change.js';
import type { TestFlags } from '../go/command-line.js';
import type { TestedPackage } from '../go/packages.js';
import type { Run, RunOutcome } from '../shared/model/evidence.js';
import type { Environment } from '../shared/model/settings.js';
import type { Lifetime } from '../shared/system/lifetime.js';
import type { Scratch } from '../shared/system/private-folders.js';

/** How to run one package in one revision. */
export interface PackageLocation {
  /** Where go runs, and the words that name the package from there. */
  cwd: string;
  target: string[];
  /** Where its test binary runs. */
  dir: string;
  env: Environment;
  testFlags: TestFlags;
}

/** `notRun` reads on from "it failed, and ...". */
export type Unavailable = { absent: true } | { notRun: string };

/** A place as the first pass found it. */
export interface Start {
  location: PackageLocation;
  /** Where the same place has the other packages that were asked for, as far as it has them. */
  others: ReadonlyMap<TestedPackage, PackageLocation>;
  /** A failure here may excuse the head's, so it must not come from a file that the head's tests made. */
  isBase?: boolean;
  /** For between two processes: makes it so again, or returns false to end the batch. */
  reset(): Promise<boolean>;
}

export interface Processes {
  runs: Run[];
  /** The absolute paths that the tests opened or looked for. Those of child processes, cgo and TestMain are not known. */
  opened: string[];
}

export type RunTests = (start: Start) => Promise<Processes>;

/** The processes of one step, and what holds for them all. Without `runs` it says why there are none.
 * If they are empty, they had the wrong start, and the step is to be taken again. */
export type Batch = Omit<RunOutcome, 'result'> & { runs?: Run[] };

/** A place to build and run a package: the user's checkout, or any commit. */
export interface Revision {
  /** The same object each time for one package, so that what is built there can be kept. */
  locate(tested: TestedPackage): Promise<PackageLocation | Unavailable>;
  /** Has `runTests` run on this revision's own files, whatever an earlier run or the user has done to them. */
  run(tested: TestedPackage, runTests: RunTests, others?: TestedPackage[]): Promise<Batch>;
}

/** One of these files that can reach the package in `dir`, by the rules of selection. Paths are from the root. */
export type FindReaching = (files: string[], dir: string) => Promise<string | undefined>;

/** What a revision needs of the run. */
export interface WorktreeContext {
  change: Change;
  /** The checkout's root, and the same under the name by which the user's shell reached it, if that is a link. */
  root: string | null;
  linkedRoots: string[];
  startedAt: number;
  findReaching: FindReaching;
  scratch: Scratch;
  lifetime: Lifetime;
  onCheckedOut(root: string): void;
}
