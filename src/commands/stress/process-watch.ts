import fs from 'node:fs';
import path from 'node:path';
import type { PackageResult, RunEvent } from '../../shared/model/results.js';
import { causeOf, displayPath } from '../../shared/system/files.js';
import { afterRunningFor } from '../../shared/system/lifetime.js';
import { deepest } from '../../shared/util/test-name.js';

/** What one test's t.ArtifactDir held. */
export interface Artifacts {
  test: string;
  folder: string;
}

const ARTIFACTS = /^=== ARTIFACTS +(\S+) (.*[/\\](_artifacts[/\\].*))\n$/;

/** Follows one process of a test binary while it runs: for how long, in which tests, and where their artifacts are. */
export class ProcessWatch {
  /** Whole seconds. Time spent suspended, as after Ctrl-Z, does not count. */
  seconds: number = 0;
  /** Null until the process has ended or was stopped. */
  result: PackageResult | null = null;
  /** The folders that `keepArtifacts` made. Under -count a test has several. */
  readonly artifacts: Artifacts[] = [];
  private readonly open = new Set<string>();
  private readonly written: { test: string; folder: string; name: string }[] = [];
  private cancelTick: (() => void) | undefined;

  constructor(private readonly onSecond: () => void) {
    this.tick();
  }

  /** The innermost tests that have started, and have neither ended nor paused. */
  get running(): string[] {
    return deepest([...this.open]);
  }

  handle(event: RunEvent): void {
    if (event.type === 'testStarted') this.open.add(event.test);
    if (event.type === 'testPaused') this.open.delete(event.test);
    if (event.type === 'testEnded' && event.result.outcome !== 'unfinished') this.open.delete(event.result.name);
    if (event.type === 'packageEnded') this.result = event.result;
    if (event.type === 'textPrinted' && event.framing) {
      const [, test, folder, name] = ARTIFACTS.exec(event.text) ?? [];
      if (test && folder && name) this.written.push({ test, folder, name });
    }
  }

  stopClock(): void {
    this.cancelTick?.();
  }

  /** Copies them to where `go test -artifacts` would have put them, since the process's own folder goes with it. */
  keepArtifacts(outputDir: string, warn: (text: string) => void): void {
    for (const { test, folder, name } of this.written) {
      const kept = path.join(outputDir, name);
      try {
        fs.cpSync(folder, kept, { recursive: true, verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE });
        this.artifacts.push({ test, folder: displayPath(kept) });
      } catch (error) {
        warn(`the artifacts of ${test} cannot be kept in ${displayPath(outputDir)}: ${causeOf(error)}`);
      }
    }
  }

  private tick(): void {
    this.cancelTick = afterRunningFor(1, () => {
      this.seconds++;
      this.tick();
      this.onSecond();
    });
  }
}
