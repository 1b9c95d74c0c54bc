import type { PackageResult, Problem } from './results.js';
import type { GreenVerdict } from './verdict.js';

export type Side = 'head' | 'base';

export const PURPOSES = [
  /** The user's own command. */
  'first',
  /** The tests that -failfast or a panic cut off. */
  'rest',
  'rerun',
  /** Under --plain a pass is silent, so a -json run shows that the test is not skipped or gone. */
  'witness',
  'compare',
  'confirm',
  /** The failing functions without their failing subtests, which could hide a parent's own failure. */
  'isolate',
  /** The package without its failing tests, which could hide a failure of TestMain. */
  'audit',
  'replay',
  'sample',
  'shrink',
  'repeat',
] as const;

export type Purpose = (typeof PURPOSES)[number];

/** One process to run for one package. */
export interface Step {
  purpose: Purpose;
  side: Side;
  /** Top-level functions; null is all that the user selected. */
  tests: string[] | null;
  /** Full names to leave out, the most important first. */
  skip: string[];
  /** Without the side effects of -json. */
  plain: boolean;
}

export interface Run {
  step: Step;
  result: PackageResult;
  /** Why the step could not be taken, such as a missing base. The result is then empty. */
  obstacle?: string;
  /** The package has no tests on this side. */
  absent?: boolean;
  /** A failure had moved among subtests that Go names by position, and was given its first name back. */
  wasRenamed?: boolean;
  /** Wall time with the build: milliseconds since the epoch, and seconds. */
  startedAt: number;
  elapsed: number;
}

/**
 * One that `checks` can fail after its tests, as with goleak, and often does so only if they all passed. An `idle`
 * one has tests to run, and no way to run them.
 */
export type TestMain = 'none' | 'ordinary' | 'checks' | 'idle';

export interface PackageEvidence {
  package: string;
  /** Append-only. Empty for a package that -failfast kept from starting. */
  runs: Run[];
  /** Top-level tests that the change adds; known only under --thorough. */
  addedTests: string[];
  /** What its source shows of TestMain, which can fail behind a failing test. Unset if that was not read. */
  testMain?: TestMain;
}

export interface Base {
  sha: string;
  source: string;
}

export interface Evidence {
  packages: PackageEvidence[];
  problems: Problem[];
  base: Base | null;
  /** The folders in which the two sides ran, which may show in a failure's text. */
  roots: string[];
  /** The first pass had -failfast. */
  failfast: boolean;
  /** The first pass had -count or -cpu that runs each test several times. */
  iterates: boolean;
  /** The first pass had -bench; Go runs no benchmark of a package in which a test failed. */
  benchmarks: boolean;
  /** The time for --thorough has run out. */
  budgetSpent: boolean;
}

export function firstEvidence(packages: PackageEvidence[], problems: Problem[]): Evidence {
  return {
    packages,
    problems,
    base: null,
    roots: [],
    failfast: false,
    iterates: false,
    benchmarks: false,
    budgetSpent: false,
  };
}

export interface Policy {
  reruns: number;
  /** 0 is no limit. */
  maxFailures: number;
  abortOnRace: boolean;
  rerunPanics: boolean;
  plain: boolean;
  thorough: boolean;
  failOn: GreenVerdict[];
  /** The events came from a stream, so nothing can be run. */
  streamOnly: boolean;
}
