import type { Location } from '../../shared/model/results.js';

/** Failures of `gotriage stress` that have one cause. */
export interface StressCause {
  /** Where it was first seen. The test is null for a failure of the package itself. */
  package: string;
  test: string | null;
  /** All that failed with it, as "package test". */
  tests: string[];
  /** The processes in which it was seen. */
  count: number;
  /** That of its first failure, whole. */
  output: string;
  location?: Location;
  /** The -shuffle seed of each of those processes. */
  seeds: string[];
  reproduce: string;
}

/** A run tests each package once, and fails if any of them does. */
export interface StressReport {
  schemaVersion: 1;
  runs: number;
  failures: number;
  /** The 95% interval of the failure rate; null with no run. */
  interval: [low: number, high: number] | null;
  /** The commonest first. */
  causes: StressCause[];
  /** `chanceIfAlike` is that of so great a difference, if the two sides fail at one rate. */
  base: { sha: string; runs: number; failures: number; chanceIfAlike: number } | null;
  /** The most processes that ran at once. */
  processes: number;
  /** Seconds. */
  elapsed: number;
  /** The signal that stopped it. */
  interrupted: string | null;
}
