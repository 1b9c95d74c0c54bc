import type { PackageResult, TestResult } from './results.js';

/** What happens during a run, in order. Reporters only read these. */
export type RunEvent =
  | { type: 'phaseStarted'; description: string }
  /** A line of our own, such as what was selected. */
  | { type: 'noted'; text: string }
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
