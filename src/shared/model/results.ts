import type { HardVerdict } from './verdict.js';

export type Outcome = 'pass' | 'fail' | 'skip' | 'unfinished';

/** How a process ended: its exit code, or the name of the signal that stopped it. */
export type Exit = number | string;

/** One name in one process. When -count or -cpu repeats it, any failure makes it a failure. */
export interface TestResult {
  name: string;
  outcome: Outcome;
  /** Seconds. */
  elapsed: number;
  /** What the test itself printed, without its subtests' text. */
  output?: string;
  /** For a failure: what was printed while it ran that Go did not file under it, and that may yet be its own. */
  nearby?: string;
  nearbyClipped?: boolean;
  /** What t.Attr set, in order. */
  attributes?: { key: string; value: string }[];
  /** For a skip: the last thing that it said. */
  skipReason?: string;
  /** The middle of the output is missing. */
  clipped?: boolean;
  /** For a failure: how many of the package's tests had started when it ended. */
  startedBefore?: number;
  /** For an unfinished test: it was paused, and its turn never came. */
  wasWaiting?: boolean;
}

/** A test that ran past its time limit, which is given in seconds. */
export interface StoppedTest {
  test: string;
  seconds: number;
}

/** In the text of such a test it goes before the limit and the goroutines. */
export const STOPPED_AFTER = 'gotriage stopped this test after ';

/** A failure after which the package's other results cannot be trusted. */
export interface HardFailure {
  verdict: HardVerdict;
  test: string | null;
  reason: string;
  output: string;
  /** The named test itself panicked, which --rerun-panics can triage. */
  isTestPanic?: boolean;
  /** The named test ran past its own time limit, and is triaged as a failure. The output is the goroutines. */
  isStopped?: boolean;
  /** The binary passed, and Go failed it only for a child that still held its output. */
  isHeldOutput?: boolean;
  /** A check after the tests found goroutines left. */
  isLeak?: boolean;
}

/** What one process said about one package. */
export interface PackageResult {
  package: string;
  outcome: Outcome;
  /** Milliseconds since the epoch; 0 if the stream has no times. */
  startedAt: number;
  /** Seconds. */
  elapsed: number;
  cached: boolean;
  /** Go's line for the package: "ok", "?" or "FAIL". */
  summary: string;
  /** The test binary printed its closing PASS or FAIL. */
  ranToEnd: boolean;
  /** Only failures were reported, so silence about a name means a pass, a skip or no such test. */
  failuresOnly: boolean;
  /** In the order in which they started. */
  tests: TestResult[];
  /** Top-level tests that had ended before the first failure, so that -failfast cut nothing from them. */
  endedBeforeFailure: string[];
  hardFailures: HardFailure[];
  shuffleSeed: string | null;
  /** What TestMain printed after the tests. */
  epilogue: string;
  /** Go waited after the tests for as long as it does for a child that still holds their output. */
  lingered: boolean;
  /** By "file:line": whether Go, from 1.27, said that the tests reported errors there or only logged. */
  outputTypes?: Record<string, 'error' | 'log'>;
  /** The lines of the repository that its text names, once triage has looked them up. */
  lines?: SourceLines;
}

export function emptyResult(name: string, outcome: Outcome): PackageResult {
  return {
    package: name,
    outcome,
    startedAt: 0,
    elapsed: 0,
    cached: false,
    summary: '',
    ranToEnd: false,
    failuresOnly: false,
    tests: [],
    endedBeforeFailure: [],
    hardFailures: [],
    shuffleSeed: null,
    epilogue: '',
    lingered: false,
  };
}

/** Something wrong with a run as a whole. It is always red. */
export interface Problem {
  verdict: HardVerdict | 'unverified';
  package: string | null;
  reason: string;
  output: string;
}

export function unverifiedProblem(reason: string, output: string = ''): Problem {
  return { verdict: 'unverified', package: null, reason, output };
}

export interface Location {
  /** Relative to the repository root, with forward slashes. */
  file: string;
  line: number;
}

/** What the source shows of a line of the repository that a failure's text names. */
export interface SourceLine extends Location {
  call?: 'log' | 'error';
  /** What is logged here may be a complaint, since t.Fail or t.FailNow can follow. */
  mayFailSilently?: boolean;
  /** The names of the Convey blocks around it, the outermost first. */
  blocks?: string[];
  /** In a fuzz test: the arguments of each f.Add, if the source lists them one by one. */
  fuzz?: { name: string; seeds: string[] };
  /** For a line at the base: where it is on the head, or null if the change edits or removes it. */
  onHead?: Location | null;
}

/** By "file:line" as the text has it. Lines of libraries and of Go itself are left out. */
export type SourceLines = Record<string, SourceLine>;

/** What happens during a run, in order. Reporters only read these. */
export type RunEvent =
  | { type: 'phaseStarted'; description: string }
  /** A line of our own, such as what was selected. `isProgress` marks one that matters only while tests run. */
  | { type: 'noted'; text: string; isProgress?: boolean }
  /** How many the first pass has in all. It may come late, or never. */
  | { type: 'packagesCounted'; total: number }
  | { type: 'packageStarted'; package: string }
  | { type: 'testStarted'; package: string; test: string }
  | { type: 'testPaused'; package: string; test: string }
  /** `framing` marks the lines that Go puts around a test, such as "=== RUN". */
  | { type: 'textPrinted'; package: string; test: string | null; text: string; framing: boolean }
  /** One iteration of a test, with that iteration's output if it failed. */
  | { type: 'testEnded'; package: string; result: TestResult }
  | { type: 'packageEnded'; result: PackageResult }
  /** Compiler text and the go command's own messages. */
  | { type: 'toolPrinted'; text: string }
  | { type: 'passEnded' };

export type Listener = (event: RunEvent) => void;
