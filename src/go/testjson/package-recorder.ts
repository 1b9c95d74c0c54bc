import {
  emptyResult,
  type Listener,
  type Outcome,
  type PackageResult,
  STOPPED_AFTER,
  type StoppedTest,
  type TestResult,
} from '../../shared/model/results.js';
import { BoundedLog } from '../../shared/util/bounded-log.js';
import { allAncestorsOf, isBenchmark } from '../../shared/util/test-name.js';
import { duration } from '../../shared/util/text.js';
import { ChildTests } from './child-tests.js';
import { type GoEvent, isFraming, OutputTypes, summaryIn } from './go-event.js';
import { endsInPanic, findHardFailures, findStoppedTests } from './hard-failures.js';
import { LineSplitter } from './line-splitter.js';
import { LongNames } from './long-names.js';
import { PlainFailureReader } from './plain-text.js';
import { StopDump } from './stop-dump.js';
import { TestRecorder, type TextAllowance } from './test-recorder.js';

export interface RecorderOptions {
  /** `plain` is `-json -v=false` and `verbose` is `-json -v`; the flags of a `foreign` stream are unknown. */
  mode: 'json' | 'plain' | 'verbose' | 'foreign';
  keepPassingOutput?: boolean;
  /** In plain mode, give a failing test the unindented text before it. */
  testsOwnRawText?: boolean;
  listener?: Listener;
  /** Gets the folder that `go test -work` names, and says whether to leave that line out. */
  onWorkDir?: (dir: string) => boolean;
  /** The tests for which a package's binary has been told to stop. */
  stoppedIn?: (importPath: string) => StoppedTest[] | undefined;
}

const MAX_PACKAGE_TEXT = 256 * 1024;
const MAX_TEXT_LINE = 1024 * 1024;
/** Go waits at least five seconds for a child that holds the output, and names it only if the tests passed. */
const LINGERING_SECONDS = 4.5;
const PASSED = /^ *--- (?:PASS|SKIP)/;
const MARKER = '\x16';
const ENDING = /--- (PASS|FAIL|SKIP): (\S+) \((\d+\.\d+)s\)\n$/;
const GO_REMARK = /^(exit status \d+|coverage: .*|testing: warning: no tests to run)$/;

/** Follows one package through one process. */
export class PackageRecorder {
  private readonly result: PackageResult;
  private readonly tests: TestRecorder;
  private readonly longNames = new LongNames((event) => this.read(event));
  private readonly children = new ChildTests();
  private readonly outputTypes = new OutputTypes();
  private readonly plainReader: PlainFailureReader | null;
  private readonly lines = new LineSplitter((line) => this.readLine(line), MAX_TEXT_LINE);
  private readonly text = new BoundedLog(MAX_PACKAGE_TEXT);
  private readonly dump = new StopDump();
  private epilogue: BoundedLog | null = null;
  private closing: 'PASS' | 'FAIL' | null = null;
  private closedAt: number = NaN;
  private sawRun: boolean = false;
  /** Go holds a test's result back until its own next line, and files all text until then under that test. */
  private afterPass: 'no' | 'logs' | 'others' = 'no';

  constructor(
    name: string,
    time: string | undefined,
    allowance: TextAllowance,
    private readonly options: RecorderOptions,
  ) {
    this.result = { ...emptyResult(name, 'unfinished'), startedAt: Date.parse(time ?? '') || 0 };
    this.tests = new TestRecorder(allowance, options.keepPassingOutput ?? false);
    this.plainReader =
      options.mode === 'plain' ? new PlainFailureReader(this.tests, options.testsOwnRawText ?? false) : null;
    options.listener?.({ type: 'packageStarted', package: name });
  }

  /** Takes every event of the package but its last. */
  record(event: GoEvent): void {
    this.longNames.push(event);
  }

  private read(given: GoEvent): void {
    const event = this.nameBenchmark(this.takeDump(given));
    const { Action: action, Test: test } = event;
    if (action === 'output') this.outputTypes.record(event);
    if (action === 'output' && !this.recoverEnding(event)) this.recordText(event);
    if (this.closing === null) this.closedAt = NaN;
    else this.closedAt ||= Date.parse(event.Time ?? '');
    if (!test || this.plainReader) return;
    if (action === 'run') this.startTest(test);
    else if (action === 'pause' || action === 'cont') this.pauseTest(test, action === 'pause');
    else if (action === 'attr') this.tests.addAttribute(test, event.Key ?? '', event.Value ?? '');
    else if (action === 'pass' || action === 'fail' || action === 'skip') {
      this.readResult(test, action, event.Elapsed ?? 0);
    }
  }

  /** `unfinished` closes a package whose last event never came. */
  finish(outcome: Outcome, elapsed: number, time: string = ''): PackageResult {
    this.longNames.end();
    this.lines.end();
    this.plainReader?.close();
    // Another program's stream may lack the lines that tell a child's test from the package's own.
    for (const { name, output, elapsed: seconds } of this.children.unexplained(
      this.options.mode === 'foreign' && outcome !== 'pass',
    )) {
      this.tests.start(name);
      this.tests.append(name, output);
      this.endTest(name, 'fail', seconds);
    }
    const stopped = this.options.stoppedIn?.(this.result.package) ?? [];
    const dump = this.dump.text();
    this.failStopped(stopped, dump);
    const { running, unfinished } = this.closeOpenTests(outcome);
    const { tests, closing } = this;
    // Without `run` events, a failure in a package that closes with PASS is text that a test printed.
    const imitated = !this.sawRun && outcome === 'pass' && closing !== 'FAIL' && !this.isForeignWithoutText();
    const failures = imitated ? [] : tests.failures;
    const epilogue = this.epilogue?.text() ?? '';
    const foreign = this.options.mode === 'foreign';
    const ending = { outcome, closing, failures, unfinished, running, text: this.text.text(), epilogue, foreign };
    if (outcome === 'unfinished' && foreign && endsInPanic(ending)) ending.outcome = 'fail';
    if (stopped.length > 0) ending.outcome = 'fail';
    const outputTypes = failures.length > 0 ? this.outputTypes.all() : undefined;
    return {
      ...this.result,
      ...(outputTypes && { outputTypes }),
      outcome: ending.outcome,
      elapsed,
      ranToEnd: closing !== null,
      failuresOnly: this.plainReader !== null,
      tests: imitated ? tests.all().filter((test) => test.outcome !== 'fail') : tests.all(),
      endedBeforeFailure: tests.endedBeforeFailure ?? [],
      hardFailures: stopped.length > 0 ? findStoppedTests(ending, stopped, dump) : findHardFailures(ending),
      epilogue,
      lingered: Date.parse(time) - this.closedAt >= LINGERING_SECONDS * 1000,
    };
  }

  private takeDump(event: GoEvent): GoEvent {
    const { Output: text, Test: test = '' } = event;
    const { package: name } = this.result;
    if (text === undefined || !this.options.stoppedIn?.(name)) return event;
    const isGos = isFraming(text, test) || summaryIn(text.trimEnd(), name) !== null;
    return isGos ? event : { ...event, Output: this.dump.take(text) };
  }

  /** A benchmark that fails after its first iteration logs as "BenchmarkX", and ends as "BenchmarkX-2". */
  private nameBenchmark(event: GoEvent): GoEvent {
    const { Test: test } = event;
    if (!test || !isBenchmark(test) || this.tests.has(test)) return event;
    const name = test.replace(/-\d+$/, '');
    return event.Action !== 'run' && this.tests.isOpen(name) ? { ...event, Test: name } : event;
  }

  /** They fail with their parents, as after a panic, even if they ended while the signal was on its way. */
  private failStopped(stopped: StoppedTest[], dump: string): void {
    const { package: name } = this.result;
    const fail = (test: string, text: string, seconds: number): void => {
      if (!this.tests.isOpen(test)) this.tests.start(test);
      this.tests.append(test, text);
      this.options.listener?.({ type: 'textPrinted', package: name, test, text, framing: false });
      this.endTest(test, 'fail', seconds);
    };
    for (const [at, { test, seconds }] of stopped.entries()) {
      fail(test, `${STOPPED_AFTER}${duration(seconds)}\n${at === 0 ? dump : ''}`, seconds);
    }
    const parents = [...allAncestorsOf(stopped.map(({ test }) => test))].reverse();
    for (const parent of parents) {
      if (this.tests.has(parent) || this.plainReader) fail(parent, '', stopped[0]?.seconds ?? 0);
    }
  }

  private isForeignWithoutText(): boolean {
    return this.options.mode === 'foreign' && this.result.summary === '';
  }

  private startTest(test: string): void {
    // A test starts after the closing line when TestMain calls m.Run again, or when the line was an imitation.
    this.closing = this.epilogue = null;
    this.sawRun = true;
    this.children.start(test);
    this.tests.start(test);
    this.options.listener?.({ type: 'testStarted', package: this.result.package, test });
  }

  private pauseTest(test: string, paused: boolean): void {
    this.children.setPaused(test, paused);
    this.tests.setPaused(test, paused);
    this.options.listener?.({ type: paused ? 'testPaused' : 'testStarted', package: this.result.package, test });
  }

  private readResult(test: string, outcome: Outcome, elapsed: number): void {
    this.afterPass = 'no';
    const isChilds = outcome === 'fail' && this.children.owns(test);
    const inside = this.children.end(test);
    if (isChilds) return this.children.hold({ name: test, output: this.tests.withdraw(test), elapsed });
    for (const { output } of inside) this.tests.append(test, output);
    this.endTest(test, outcome, elapsed);
  }

  private endTest(test: string, outcome: Outcome, elapsed: number): TestResult | null {
    if (!this.tests.has(test)) {
      if (!this.startsUnannounced(test)) return null;
      this.tests.start(test);
    }
    const result = this.tests.end(test, outcome, elapsed);
    this.options.listener?.({ type: 'testEnded', package: this.result.package, result });
    return result;
  }

  /** "BenchmarkX-2" has no `run` event. Any other such name is TestMain's text, parsed before the markers began. */
  private startsUnannounced(test: string): boolean {
    return isBenchmark(test) || (this.options.mode === 'foreign' && !this.sawRun);
  }

  /**
   * After text with no newline a test's last line can come as mere output: when that text fills Go's 4 KB buffer
   * exactly, or always if the lines are unmarked.
   */
  private recoverEnding({ Test: test, Output: text = '', isKnownFraming }: GoEvent): boolean {
    const mayHoldEnding =
      !isKnownFraming && (text[0] === MARKER || (this.options.mode === 'verbose' && /^[^ -]/.test(text)));
    const match = mayHoldEnding ? ENDING.exec(text) : null;
    if (!match || !test || match[2] !== test || this.plainReader || !this.tests.isOpen(test)) return false;
    const [line, word = '', , seconds] = match;
    if (text[0] !== MARKER) this.recordText({ Action: 'output', Test: test, Output: text.slice(0, match.index) });
    this.recordText({ Action: 'output', Test: test, Output: line });
    this.readResult(test, word.toLowerCase() as Outcome, Number(seconds));
    return true;
  }

  private recordText({ Test: test, Output: text = '', isKnownFraming }: GoEvent): void {
    const framing = test !== undefined && !this.plainReader && (isKnownFraming === true || isFraming(text, test));
    if (framing && this.startsUnannounced(test) && text.startsWith('--- FAIL') && !this.tests.has(test)) {
      this.tests.start(test);
    }
    if (framing) this.afterPass = PASSED.test(text) ? 'logs' : 'no';
    // Before Go 1.14 a test's logs followed its result.
    else if (this.afterPass === 'logs' && !text.startsWith('    ')) this.afterPass = 'others';
    const isOwn = test && !this.plainReader && this.afterPass !== 'others' && this.tests.isOpen(test);
    const owner = framing || isOwn ? test : null;
    this.options.listener?.({ type: 'textPrinted', package: this.result.package, test: owner, text, framing });
    if (framing) return;
    if (test) this.tests.overhear(owner, text);
    if (owner) this.tests.append(owner, text);
    else this.lines.push(text);
    // A race does not fail an example, whose text would then be let go.
    if (owner?.startsWith('Example')) this.text.append(text);
  }

  private readLine(line: string): void {
    const { result } = this;
    const summary = summaryIn(line, result.package);
    if (summary !== null) {
      result.summary = summary;
      result.cached = summary.includes('\t(cached)');
      if (summary !== line) this.readLine(line.slice(0, -summary.length));
    } else if (line === 'PASS' || line === 'FAIL') {
      this.plainReader?.close();
      this.closing = line;
      this.epilogue = new BoundedLog(MAX_PACKAGE_TEXT);
    } else if (this.plainReader?.read(line)) {
      this.closing = this.epilogue = null;
    } else if (!GO_REMARK.test(line)) {
      result.shuffleSeed ??= /-test\.shuffle (-?\d+)$/.exec(line)?.[1] ?? null;
      this.text.append(`${line}\n`);
      this.epilogue?.append(`${line}\n`);
    }
  }

  private closeOpenTests(outcome: Outcome): { running: string[]; unfinished: TestResult[] } {
    const running: string[] = [];
    const unfinished: TestResult[] = [];
    for (const { name, paused } of this.tests.openTests()) {
      // A passing benchmark has no last event, and a closing PASS vouches for a test whose line was lost.
      const passed = isBenchmark(name) ? this.closing !== null : this.closing === 'PASS' && outcome === 'pass';
      const result = this.endTest(name, passed ? 'pass' : 'unfinished', 0);
      if (passed || !result) continue;
      unfinished.push(result);
      if (paused) this.tests.noteWaiting(name);
      else running.push(name);
    }
    return { running, unfinished };
  }
}
