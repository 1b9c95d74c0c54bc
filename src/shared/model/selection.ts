import type { Base, FoundBase } from './evidence.js';

export type Reach = 'affected' | 'direct';

/** A package and the module to test it from. Directories are relative to the repository root, which is ".". */
export interface Target {
  package: string;
  dir: string;
  module: string;
}

export interface SelectedPackage extends Target {
  /** The changed file that selected it; null when everything was selected. */
  file: string | null;
  why: string;
  /** Import paths from this package down to the one that holds the file. */
  chain: string[];
}

export interface IdleFile {
  file: string;
  why: string;
}

export interface Selection {
  mode: Reach | 'all';
  /** What the changed files were taken against: the base, or a pull request's last green head. */
  since: Base | null;
  /** One line for people. */
  summary: string;
  /** Why the selection was widened, and files that stay untested. */
  notes: string[];
  changedFiles: number;
  totalPackages: number;
  packages: SelectedPackage[];
  idleFiles: IdleFile[];
  /** Directories of the modules that are built with GOWORK=off. */
  standalone: string[];
}

export interface Module {
  dir: string;
  path: string;
  /** The go.work that it is built with, if that lies in the repository. */
  workspace: string | null;
  /** A go.work above it does not list it, so it is built with GOWORK=off. */
  standsAlone: boolean;
  /** Why `go list` could not list it. */
  error: string | null;
}

export interface GraphPackage extends Target {
  /** False for what `./...` leaves out but something imports, such as vendored code. */
  testable: boolean;
  hasTests: boolean;
  /** Its test files that build tags exclude, from the root. */
  excludedTests: string[];
  /** It is a program. */
  isMain: boolean;
  /** Directories in the repository, or for a package outside it a name that starts with EXTERNAL. */
  imports: string[];
  testImports: string[];
  embeds: string[];
  testEmbeds: string[];
}

export const EXTERNAL = '<external>';

/** A package of another module, as one of the repository's modules builds it. */
export interface Dependency {
  /** The directory of the module that builds it. */
  user: string;
  /** As the graph names it. */
  dir: string;
  /** Its module's path; null if Go could not load it. */
  path: string | null;
  version: string;
  /** It comes from a folder, through `replace` or go.work. */
  isLocal: boolean;
  /** For such a one outside the repository: its own folder and its module's, from the root, as in "../rates". */
  outside?: { dir: string; module: string };
}

export interface Graph {
  modules: Module[];
  packages: GraphPackage[];
  dependencies: Dependency[];
}

export interface Shard {
  /** Counts from 1. */
  index: number;
  total: number;
}

/** A leg as the configuration names it. */
export interface LegRule {
  name: string;
  /** Null takes what the other legs leave. */
  packages: string[] | null;
  flags: string[];
  shards: number;
}

export interface Leg {
  name: string;
  packages: string[];
  flags: string[];
  /** The part of each package's top-level tests that this leg runs. */
  shard: Shard | null;
}

export interface Plan {
  schemaVersion: 1;
  /** A digest of the commit and the legs. */
  id: string;
  head: { sha: string } | null;
  base: FoundBase | null;
  /** The Go flags that `plan` was given, for every leg. */
  flags: string[];
  legs: Leg[];
  selection: Selection | null;
}

/** GitHub runs no more jobs than this from one matrix. */
export const MAX_LEGS = 256;
