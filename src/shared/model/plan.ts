import type { FoundBase } from './evidence.js';
import type { SCHEMA_VERSION } from './report.js';
import type { Selection } from './selection.js';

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
  schemaVersion: typeof SCHEMA_VERSION;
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
