import type { PackageResult, Problem, StoppedTest } from './results.js';
import type { Excuse, TestRule } from './verdict.js';

export type Side = 'head' | 'base';

/** Reports store these names. triage/steps.ts says what each means; only older reports hold `order`. */
export const PURPOSES = [
  'first',
  'rest',
  'rerun',
  'witness',
  'compare',
  'confirm',
  'isolate',
  'audit',
  'order',
  'baseline',
  'replay',
  'sample',
  'shrink',
  'repeat',
] as const;

/**
 * The steps that a time limit bounds together: the checks that any flake gets, those of --thorough-budget for one that has
 * failed again, and those of --base-budget.
 */
export type Budget = 'checks' | 'thorough' | 'base';

export type Purpose = (typeof PURPOSES)[number];

/** What chance decided in a run of a test library. */
export interface Seed {
  value: string;
  /** The test binary's flag that decides it the same way again. */
  flag: string;
  /** Test files that hold this text have the flag. */
  declaredBy: string;
  /** The library does not declare the flag by itself. */
  isOptional?: boolean;
}

/** What to run of one package: one process, or several alike. */
export interface Step {
  purpose: Exclude<Purpose, 'order'>;
  side: Side;
  /** Top-level functions; null is all that the user selected. */
  tests: string[] | null;
  /** Full names to leave out, the most important first. */
  skip: string[];
  /** Without the side effects of -json. */
  plain: boolean;
  /** How many processes to run, one after another; 1 unless set. Each gives a Run, and there may be fewer. */
  times?: number;
  /** Seconds to wait before it. */
  delay?: number;
  seed?: Seed;
  /** It runs a suite, whose text shows even on a pass whether each spec ran. */
  hasSpecs?: boolean;
  /** Flags of the test binary that leave some of a suite's specs out. */
  suiteFlags?: string[];
  /**
   * Tests of other packages to run before each process, as part of the same run: the process has to see whatever they
   * leave behind, in the checkout or the temporary folder. Their own results do not count.
   */
  after?: PackageTests[];
  /** The limit that its time counts against, if the verdict can stand without it. */
  budget?: Budget;
  limits?: TimeLimits;
}

/** How long each test of a package may run. */
export interface TimeLimits {
  /** For a test that no rule names; 0 is no limit. */
  seconds: number;
  /** Those with a `timeout`. */
  rules: TestRule[];
  /** For a run without -json: these tests, or with none its package, have failed once it has run for so many seconds. */
  plain?: { tests: StoppedTest[]; seconds: number };
}

/** Top-level functions of one package. */
export interface PackageTests {
  package: string;
  tests: string[];
}

/** What came of a step. */
export interface RunOutcome {
  result: PackageResult;
  /** Why the step could not be taken, such as a missing base. The result is then empty. */
  notRun?: string;
  /** The package has no tests on this side. */
  absent?: boolean;
  /** What else than the change may have differed from the first pass, so that this run excuses nothing. */
  untrusted?: string;
  /** A file that changed after the start, for which the step ran in a fresh copy of the head. */
  editedFile?: string;
  /** Such a file, if the first pass may have had its new content. A pass here then clears no failure of that one. */
  editedInFirstPass?: string;
}

export interface Run extends RunOutcome {
  step: Step;
  /** A failing subtest had another name in it, and was given its first one back. */
  wasRenamed?: boolean;
  /** Wall time with the build: milliseconds since the epoch, and seconds. */
  startedAt: number;
  elapsed: number;
}

/**
 * An `ordinary` one hands the result of m.Run straight to the exit. One that `checks` may fail after its tests, as with
 * goleak, and often does so only if they all passed. An `idle` one has tests to run, and no way to run them.
 */
export type TestMain = 'none' | 'ordinary' | 'checks' | 'idle' | 'unknown';

/** What the change does to one package. The tests are top-level ones. */
export interface PackageChange {
  added: string[];
  edited: string[];
  /** Neither added nor edited, but they may use a helper or a table that is. */
  affected: string[];
  removesTests?: true;
  /** Even where no test is edited, one that another relies on may have moved or gone. */
  changesTestFiles?: true;
  /** The change can affect the package, by the rules of selection. */
  reaches: boolean;
}

/** The Go flags of a first pass that decide what it leaves unrun. */
interface FirstPassFlags {
  failfast?: boolean;
  /** -count or -cpu runs each test several times. */
  iterates?: boolean;
  /** -bench; Go runs no benchmark of a package in which a test failed. */
  benchmarks?: boolean;
  /** -run or -skip. */
  filters?: boolean;
}

/** Only `runs` changes once triage has begun. */
export interface PackageEvidence {
  package: string;
  /** Append-only. Empty for a package that -failfast kept from starting. */
  runs: Run[];
  flags: FirstPassFlags;
  testMain: TestMain;
  /** Null without a base. */
  change: PackageChange | null;
  /** The configuration's rules that name this package, without quarantines that have expired. */
  rules?: TestRule[];
  /** The tests that the change adds or edits in the packages that began before this one ended. */
  changedElsewhere?: PackageTests[];
  /** An earlier run found that it passes no test at this base either. */
  skipsAtBase?: boolean;
  /** For a stream: what the source has after the last test that the stream names, or null; unset without the source. */
  notInStream?: string | null;
  /** For each failed test that the history has never seen fail on the default branch: its runs there. */
  cleanRuns?: Record<string, number>;
}

export interface Base {
  sha: string;
  source: string;
}

/** With a `doubt` the base may be too old to excuse anything. It reads on from "and ...", and gives the fix. */
export type FoundBase = Base & { doubt?: string };

export interface Evidence {
  /** The packages whose first pass left something to check, in the order in which that became known. */
  packages: PackageEvidence[];
  problems: Problem[];
  /** Until then more packages may come. */
  firstPassEnded: boolean;
  /** How long it took, once it has. */
  firstPassSeconds?: number;
  /** The --max-fails at which the first pass was stopped. */
  stoppedAt?: number | undefined;
  base: Base | null;
  /** The folders in which tests ran, which may show in a failure's text. */
  roots: string[];
  /** Those that ended during a step. */
  spentBudgets: Budget[];
}

export interface Policy {
  reruns: number;
  /** Seconds before each re-run. */
  rerunDelay?: number;
  /** 0 is no limit. */
  maxFailures: number;
  abortOnRace: boolean;
  rerunPanics: boolean;
  /** Seconds; 0 is no limit. */
  testTimeout?: number;
  plain: boolean;
  /** --quick, --thorough, or neither. */
  effort: 'quick' | 'default' | 'thorough';
  /** Seconds. */
  thoroughBudget: number;
  baseBudget: number;
  failOn: Excuse[];
  /** The events came from a stream, so nothing can be run. */
  streamOnly: boolean;
  /** Someone is fixing a test, and asks only whether it passes. */
  firstPassOnly?: boolean;
}
