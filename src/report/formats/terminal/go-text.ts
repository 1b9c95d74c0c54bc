import type { PackageResult, RunEvent, TestResult } from '../../../shared/model/results.js';
import { BoundedLog, clip, MAX_FAILURE_TEXT } from '../../../shared/util/bounded-log.js';
import { addTo } from '../../../shared/util/collections.js';
import { isTopLevel, topLevelOf } from '../../../shared/util/test-name.js';
import { failureBlock, LOG_INDENT } from './failure-block.js';
import type { Screen } from './screen.js';

export interface GoTextStyle {
  /**
   * What shows besides failures: nothing; a line per package; also what tests print directly, as Go shows when no
   * package is named and with -bench; or everything, as with -v.
   */
  detail: 'failures' | 'packages' | 'prints' | 'everything';
  /** Go ends with a bare FAIL when packages were named. */
  closingFail: boolean;
}

interface PackageText {
  /** Text outside any test: before the first one, and since. */
  prelude: BoundedLog;
  rest: BoundedLog;
  started: boolean;
  failed: boolean;
  /** Failed subtests wait for their top-level test, whose header comes first. */
  subtests: Map<string, TestResult[]>;
  heldText: number;
  /** Whether the line being printed is shown; null between lines. */
  showsLine: boolean | null;
  afterHeader: boolean;
}

const MOST_HELD_TEXT = 4 * MAX_FAILURE_TEXT;
const TEXT_BEYOND_HELD = 2048;

/** Rebuilds from events the text that `go test` would have printed. */
export class GoText {
  private readonly queue: PackageOutputQueue;
  private readonly packages = new Map<string, PackageText>();
  private anyFailed: boolean = false;

  constructor(
    private readonly style: GoTextStyle,
    private readonly screen: Screen,
  ) {
    this.queue = new PackageOutputQueue(screen);
  }

  handle(event: RunEvent): void {
    switch (event.type) {
      case 'textPrinted':
        return this.onText(event);
      case 'testStarted':
        this.ensureState(event.package).started = true;
        return;
      case 'testEnded':
        return this.onTestEnded(event.package, event.result);
      case 'packageEnded':
        return this.onPackageEnded(event.result);
      case 'toolPrinted':
        return this.screen.write(event.text);
      case 'passEnded':
        this.screen.freshLine();
        if (this.anyFailed && this.style.closingFail) this.screen.write(`${this.screen.paint.red('FAIL')}\n`);
        return;
      default:
    }
  }

  private get streams(): boolean {
    return this.style.detail === 'prints' || this.style.detail === 'everything';
  }

  private onText({ package: name, test, text, framing }: Extract<RunEvent, { type: 'textPrinted' }>): void {
    if (this.style.detail === 'everything') {
      return this.queue.write(name, framing || test === null ? this.painted(text) : text);
    }
    if (test !== null && !this.streams) return;
    const state = this.ensureState(name);
    if (!this.streams) return (state.started ? state.rest : state.prelude).append(text);
    if (framing) state.afterHeader = text.startsWith('--- FAIL');
    // Under -json a benchmark also announces its bare name.
    state.showsLine ??=
      test === null || !(framing || state.afterHeader || text.startsWith(LOG_INDENT) || text === `${test}\n`);
    if (state.showsLine && !framing) this.queue.write(name, test === null ? this.painted(text) : text);
    if (text.endsWith('\n')) state.showsLine = null;
  }

  private onTestEnded(name: string, test: TestResult): void {
    if (test.outcome === 'pass' || test.outcome === 'skip' || this.style.detail === 'everything') return;
    const state = this.ensureState(name);
    if (test.outcome === 'unfinished') return this.sayFailure(name, this.streams ? '' : (test.output ?? ''));
    const output = clip(
      (test.nearby ?? '') + (test.output ?? ''),
      state.heldText < MOST_HELD_TEXT ? MAX_FAILURE_TEXT : TEXT_BEYOND_HELD,
    );
    state.heldText += output.length;
    addTo(state.subtests, topLevelOf(test.name), { ...test, output });
    if (isTopLevel(test.name)) this.sayHeld(name, test.name);
  }

  private onPackageEnded(result: PackageResult): void {
    const { package: name, outcome } = result;
    const state = this.ensureState(name);
    for (const top of [...state.subtests.keys()]) this.sayHeld(name, top);
    const passed =
      (outcome === 'pass' || outcome === 'skip') &&
      !state.failed &&
      !result.tests.some((test) => test.outcome === 'fail');
    if (!passed) this.sayFailure(name, this.painted(state.rest.text()));
    else if (this.style.detail === 'packages') {
      this.queue.write(name, this.painted(`${result.summary || `ok  \t${name}`}\n`));
    }
    this.anyFailed ||= outcome === 'fail';
    this.packages.delete(name);
    this.queue.end(name);
  }

  private sayHeld(name: string, top: string): void {
    const state = this.ensureState(name);
    this.sayFailure(name, failureBlock(state.subtests.get(top) ?? [], this.streams, this.screen.paint));
    state.subtests.delete(top);
    if (state.subtests.size === 0) state.heldText = 0;
  }

  private sayFailure(name: string, text: string): void {
    const state = this.ensureState(name);
    this.queue.write(name, state.failed ? text : this.painted(state.prelude.text()) + text);
    state.failed = true;
  }

  private painted(text: string): string {
    const { red, green, dim } = this.screen.paint;
    return text.replace(
      /^(?:((?: *--- )?FAIL\b)|(ok(?= {2}\t)|(?: *--- )?PASS\b)|\? {3}\t.*)/gm,
      (whole, failure, pass) => (failure ? red : pass ? green : dim)(whole),
    );
  }

  private ensureState(name: string): PackageText {
    let state = this.packages.get(name);
    if (state) return state;
    const prelude = new BoundedLog(MAX_FAILURE_TEXT);
    const rest = new BoundedLog(MAX_FAILURE_TEXT);
    state = {
      prelude,
      rest,
      started: false,
      failed: false,
      subtests: new Map(),
      heldText: 0,
      showsLine: null,
      afterHeader: false,
    };
    this.packages.set(name, state);
    return state;
  }
}

/** Beyond this a waiting package prints out of turn, so that nothing is lost and memory stays bounded. */
const MOST_WAITING_TEXT = 1024 * 1024;

/** Packages run at once, but Go prints each one's text in one piece. The first to print goes on until it ends. */
class PackageOutputQueue {
  private current: string | null = null;
  private readonly waiting = new Map<string, { text: string; ended: boolean }>();

  constructor(private readonly screen: Screen) {}

  write(name: string, text: string): void {
    if (text === '') return;
    if (this.current === null) this.switchTo(name);
    if (this.current === name) return this.screen.write(text);
    const queue = this.waiting.get(name) ?? { text: '', ended: false };
    this.waiting.set(name, queue);
    queue.text += text;
    if (queue.text.length > MOST_WAITING_TEXT) this.switchTo(name);
  }

  end(name: string): void {
    const queue = this.waiting.get(name);
    if (queue) queue.ended = true;
    if (this.current === name) this.current = null;
    if (this.current !== null) return;
    const ended = [...this.waiting].filter(([, { ended }]) => ended);
    for (const [name] of ended) this.switchTo(name);
    this.current = null;
    const [next] = this.waiting.keys();
    if (next !== undefined) this.switchTo(next);
  }

  private switchTo(name: string): void {
    this.current = name;
    this.screen.freshLine();
    this.screen.write(this.waiting.get(name)?.text ?? '');
    this.waiting.delete(name);
  }
}
