import { BoundedLog, clip, MAX_FAILURE_TEXT } from '../../shared/util/bounded-log.js';
import type { Outcome, TestResult } from '../../shared/model/results.js';
import { isBelow, isTopLevel } from '../../shared/util/test-name.js';
import { shorten } from '../../shared/util/text.js';
import { NearbyPrints } from './nearby-prints.js';

/** Shared by the packages of one process, so that thousands of long failures cannot add up without limit. */
export interface TextAllowance {
  remaining: number;
}

export const TEXT_PER_PROCESS = 32 * 1024 * 1024;
const TEXT_BEYOND_ALLOWANCE = 2048;

const LONGEST_SKIP_REASON = 8 * 1024;
const MOST_ATTRIBUTES = 1000;

const PRECEDENCE: Record<Outcome, number> = { unfinished: 0, skip: 1, pass: 2, fail: 3 };

interface OpenTest {
  log: BoundedLog | null;
  paused: boolean;
  /** Go reuses a name for parallel subtests whose own names hold slashes. */
  depth: number;
  /** Its place among the nearby prints. */
  since: number;
}

/** The tests of one package in one process. It keeps the text of failures and lets go of the rest. */
export class TestRecorder {
  endedBeforeFailure: string[] | null = null;
  /** In the order in which they ended. */
  readonly failures: TestResult[] = [];
  private readonly results = new Map<string, TestResult>();
  private readonly open = new Map<string, OpenTest>();
  /** Only once a test has paused can two run at once. */
  private prints: NearbyPrints | null = null;

  constructor(
    private readonly allowance: TextAllowance,
    private readonly keepPassingOutput: boolean,
  ) {}

  start(name: string): void {
    if (!this.results.has(name)) this.results.set(name, { name, outcome: 'unfinished', elapsed: 0 });
    const twin = this.open.get(name);
    if (twin) twin.depth++;
    else this.open.set(name, { log: null, paused: false, depth: 1, since: this.prints?.position ?? 0 });
  }

  has(name: string): boolean {
    return this.results.has(name);
  }

  isOpen(name: string): boolean {
    return this.open.has(name);
  }

  setPaused(name: string, paused: boolean): void {
    const test = this.open.get(name);
    this.prints ??= new NearbyPrints();
    if (test) Object.assign(test, { paused, since: this.prints.position });
  }

  /** Notes a test's text, or with null what Go filed under one that had ended, as perhaps another test's. */
  overhear(name: string | null, text: string): void {
    this.prints?.add(name, text);
  }

  setNearby(name: string, text: string, clipped: boolean): void {
    const result = this.results.get(name);
    if (!result || text === '') return;
    const whole = (result.nearby ?? '') + text;
    result.nearby = clip(whole, this.limit);
    if (clipped || whole.length > this.limit) result.nearbyClipped = true;
    this.allowance.remaining -= Math.min(text.length, this.limit);
  }

  addAttribute(name: string, key: string, value: string): void {
    const result = this.results.get(name);
    if (!result) return;
    const attributes = (result.attributes ??= []);
    // Each iteration under -count sets it again.
    const isKnown = attributes.some((other) => other.key === key && other.value === value);
    if (!isKnown && attributes.length < MOST_ATTRIBUTES) attributes.push({ key, value });
  }

  /** Closes a test as if this iteration had never started, and returns its text. */
  withdraw(name: string): string {
    const test = this.open.get(name);
    if (!test || --test.depth > 0) return '';
    this.open.delete(name);
    if (this.results.get(name)?.outcome === 'unfinished') this.results.delete(name);
    return test.log?.text() ?? '';
  }

  append(name: string, text: string): void {
    const test = this.open.get(name);
    if (test) (test.log ??= new BoundedLog(MAX_FAILURE_TEXT)).append(text);
  }

  /** Ends a test that has started, and returns this iteration of it. */
  end(name: string, outcome: Outcome, elapsed: number): TestResult {
    const test = this.open.get(name);
    if (test && --test.depth === 0) this.open.delete(name);
    const iteration: TestResult = { name, outcome, elapsed };
    const result = this.results.get(name) ?? { ...iteration };
    const failed = outcome === 'fail' || outcome === 'unfinished';
    if (failed || this.keepPassingOutput) {
      iteration.output = test?.log?.text() ?? '';
      this.keepText(result, iteration.output, test?.log?.clipped ?? false);
    }
    if (outcome === 'fail' && test && this.prints) {
      const nearby = this.prints.since(test.since, (other) => other !== name && !isBelow(other, name));
      this.setNearby(name, nearby.text, !nearby.isWhole);
      if (nearby.unshown !== '') iteration.nearby = nearby.unshown;
    }
    if (outcome === 'skip' && test?.log) result.skipReason = lastMessage(test.log.text());
    if (outcome === 'fail' && result.outcome !== 'fail') this.noteFailure(result);
    // An iteration that never ended undoes an earlier pass, but not a failure.
    const undoesPass = outcome === 'unfinished' && result.outcome !== 'fail';
    if (undoesPass || PRECEDENCE[outcome] > PRECEDENCE[result.outcome]) result.outcome = outcome;
    result.elapsed += elapsed;
    return iteration;
  }

  noteWaiting(name: string): void {
    const result = this.results.get(name);
    if (result) result.wasWaiting = true;
  }

  openTests(): { name: string; paused: boolean }[] {
    return [...this.open].map(([name, { paused }]) => ({ name, paused }));
  }

  all(): TestResult[] {
    return [...this.results.values()];
  }

  private get limit(): number {
    return this.allowance.remaining > 0 ? MAX_FAILURE_TEXT : TEXT_BEYOND_ALLOWANCE;
  }

  private keepText(result: TestResult, text: string, clipped: boolean): void {
    const whole = (result.output ?? '') + text;
    const { limit } = this;
    result.output = clip(whole, limit);
    if (clipped || whole.length > limit) result.clipped = true;
    this.allowance.remaining -= Math.min(text.length, limit);
  }

  private noteFailure(result: TestResult): void {
    this.endedBeforeFailure ??= this.all()
      .filter(({ name, outcome }) => outcome !== 'unfinished' && isTopLevel(name) && !this.open.has(name))
      .map(({ name }) => name);
    result.startedBefore = this.results.size;
    this.failures.push(result);
  }
}

/** The last entry, with all its lines. */
function lastMessage(text: string): string {
  const lines = text.trimEnd().split('\n');
  const start = lines.findLastIndex((line) => /^ {4}\S[^:]*\.go:\d+:/.test(line));
  const message = (start < 0 ? lines.slice(-1) : lines.slice(start))
    .map((line) => line.replace(/^ {8}/, ''))
    .join('\n');
  // Joining copies it; a plain slice would keep the whole text alive.
  return [...shorten(message.replace(/^ *\S[^:\n]*\.go:\d+:/, '').trim(), LONGEST_SKIP_REASON)].join('');
}
