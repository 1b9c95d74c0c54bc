import type { Seed } from '../../shared/model/evidence.js';
import type { SourceLines } from '../../shared/model/results.js';

/** "file:line", as the text has it. */
export type Site = string;

export interface Complaint {
  /** The line that failed, and then the others that tell this failure from the next, such as a helper's callers. */
  sites: Site[];
  message: string;
  /** Where one Go test holds many specs. */
  spec?: string;
  isPanic?: boolean;
}

/**
 * A piece of a test's text. An `entry` came through t.Log or t.Error, which print alike, and a `print` went straight
 * to the output.
 */
export interface Part extends Complaint {
  kind: 'complaint' | 'log' | 'entry' | 'print';
}

/** What a library that runs many specs in one Go test says of its run. */
export interface Suite {
  /** How many of the selected specs were skipped or never reached, if it says. */
  notRun?: number;
  /** The test binary's flags that select one spec. */
  focus?: (spec: string) => string[];
}

/** One attempt of one test. */
export interface Failure {
  complaints: Complaint[];
  suite?: Suite;
  lines: SourceLines;
  /** It ran without -json, where a direct print may be another test's. */
  isPlain: boolean;
  /** Nothing in its text is known to be a complaint, so every line counts as one. */
  isGuess?: boolean;
  /** Some of its text was not kept. */
  isClipped?: boolean;
  seed?: Seed;
}

/** A library's complaints, and the text in which entries may remain. */
export interface Reading {
  parts: Part[];
  rest: string;
  suite?: Suite;
}

/** What is known of one test library. Each reader answers null for text that it does not fully understand. */
export interface Library {
  /** For a library that prints directly. */
  readText?: (text: string, lines: SourceLines) => Reading | null;
  /** The last line of a run, if one test can make several. `readText` gets them one by one. */
  endOfRun?: RegExp;
  /** For a library that reports through t.Error or t.Log. */
  readEntry?: (entry: Part) => Part[] | null;
  seedIn?: (text: string) => Seed | null;
  /** It refuses a -count above 1 in packages whose test files hold this text. */
  runsOnce?: string;
}

export function complaint(sites: Site[], message: string, spec?: string): Part {
  return { kind: 'complaint', sites, message, ...(spec !== undefined && { spec }) };
}
