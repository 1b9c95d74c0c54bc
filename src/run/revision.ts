import type { TestFlags } from '../go/command-line.js';
import type { TestedPackage } from '../go/packages.js';
import type { Run, RunOutcome } from '../shared/model/evidence.js';
import type { Environment } from '../shared/model/settings.js';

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

export type RunTests = (location: PackageLocation) => Promise<Run[]>;

/** The processes of one step, and what holds for them all. Without `runs` it says why there are none. */
export type Batch = Omit<RunOutcome, 'result'> & { runs?: Run[] };

/** A place to build and run a package: the user's checkout, or any commit. */
export interface Revision {
  /** The same object each time for one package, so that what is built there can be kept. */
  locate(tested: TestedPackage): Promise<PackageLocation | Unavailable>;
  /** Has `runTests` run on this revision's own files, whatever an earlier run or the user has done to them. */
  run(tested: TestedPackage, runTests: RunTests): Promise<Batch>;
}

/** One of these files that can reach the package in `dir`, by the rules of selection. Paths are from the root. */
export type FindReaching = (files: string[], dir: string) => Promise<string | undefined>;
