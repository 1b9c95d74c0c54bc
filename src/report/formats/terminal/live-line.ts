import type { RunEvent } from '../../../shared/model/results.js';
import { allAncestorsOf } from '../../../shared/util/test-name.js';
import { count, duration, oneLine, shorten } from '../../../shared/util/text.js';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const FRAME_MS = 100;
const NOTEWORTHY_MS = 1000;
const MOST_NAMED = 2;

/** The state behind the one line that a terminal keeps redrawing. Times are in milliseconds. */
export class LiveLine {
  private phase: string = 'building';
  private packagesDone: number = 0;
  private total: number = 0;
  private failed: number = 0;
  /** By package and test, in the order in which they started. */
  private readonly running = new Map<string, { test: string; package: string; since: number }>();

  constructor(private readonly startedAt: number) {}

  handle(event: RunEvent, now: number): void {
    switch (event.type) {
      case 'phaseStarted':
        this.phase = event.description;
        return;
      case 'packagesCounted':
        this.total = event.total;
        return;
      case 'packageStarted':
        this.phase = 'testing';
        return;
      case 'testStarted':
        this.running.set(`${event.package} ${event.test}`, { test: event.test, package: event.package, since: now });
        return;
      case 'testPaused':
        this.running.delete(`${event.package} ${event.test}`);
        return;
      case 'testEnded':
        this.running.delete(`${event.package} ${event.result.name}`);
        if (event.result.outcome === 'fail') this.failed++;
        return;
      case 'packageEnded':
        this.packagesDone++;
        return;
      default:
    }
  }

  /** One column short of the width, since a full line wraps on some terminals. */
  render(now: number, columns: number): string {
    const spinner = SPINNER[Math.floor(now / FRAME_MS) % SPINNER.length] ?? '';
    const { packagesDone: done, total, failed } = this;
    const packages = total > 0 && total >= done ? `${done} of ${count(total, 'package')}` : count(done, 'package');
    const progress = this.phase === 'testing' ? [`${packages} done`, failed > 0 ? `${failed} failed` : ''] : [];
    const parts = [
      `${spinner} ${duration((now - this.startedAt) / 1000)} ${this.phase}`,
      ...progress,
      this.longestRunning(now),
    ];
    return shorten(oneLine(parts.filter(Boolean).join(' · ')), columns - 1);
  }

  private longestRunning(now: number): string {
    const slow = [...this.running.values()].filter(({ since }) => now - since >= NOTEWORTHY_MS);
    const parents = allAncestorsOf(slow.map((entry) => `${entry.package} ${entry.test}`));
    return slow
      .filter((entry) => !parents.has(`${entry.package} ${entry.test}`))
      .slice(0, MOST_NAMED)
      .map(({ test, since }) => `${test} ${Math.floor((now - since) / 1000)}s`)
      .join(', ');
  }
}
