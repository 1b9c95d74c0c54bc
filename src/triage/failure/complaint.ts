import type { Seed } from '../../shared/model/evidence.js';
import type { SourceLines } from '../../shared/model/results.js';
import { groupBy, memoised } from '../../shared/util/collections.js';

/** "file:line", as the text has it. */
export type Site = string;

export interface Complaint {
  /** The line that failed, and then the others that tell this failure from the next, such as a helper's callers. */
  sites: Site[];
  message: string;
  /** Where one Go test holds many specs. */
  spec?: string;
  isPanic?: boolean;
  kind?: Part['kind'];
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
  /** Those that leave some specs out. */
  skip?: (specs: string[]) => string[];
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

export function hasPanic({ complaints }: Failure): boolean {
  return complaints.some(({ isPanic }) => isPanic);
}

/** The specs that failed, in the order of their complaints. */
export const failedSpecs: (failure: Failure) => Set<string> = memoised(
  ({ complaints }: Failure) => new Set(complaints.flatMap(({ spec }) => spec ?? [])),
);

const bySpec = memoised(({ complaints }: Failure) => groupBy(complaints, ({ spec }) => spec ?? null));

/** Only one spec's complaints, or with null those that belong to no spec. */
export function ofSpec(failure: Failure, spec: string | null): Failure {
  return { ...failure, complaints: bySpec(failure).get(spec) ?? [] };
}

/**
 * Suites do not name the specs that pass. So a spec that failed in one attempt has passed in another only if that one
 * ran to its end, and cannot have skipped it or stopped short of it.
 */
export function passedIn(other: Failure, spec: string, failing: Failure, hasFailed: boolean): boolean {
  if (!other.suite || failedSpecs(other).has(spec)) return false;
  // Another seed is another order, in which what polluted the spec may come after it.
  if (other.seed?.value !== failing.seed?.value) return false;
  const notRun = other.suite.notRun;
  const notRunBefore = failing.suite?.notRun;
  // The test's own t.Fatal can stop it short of a spec, as another spec can.
  const failsNoOther = !hasFailed || [...bySpec(other).keys()].every((name) => bySpec(failing).has(name));
  if (notRun === undefined || notRunBefore === undefined) return failsNoOther;
  return notRun === 0 || notRun < notRunBefore || (notRun === notRunBefore && failsNoOther);
}
