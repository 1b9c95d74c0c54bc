import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { isLargeCheckout } from '../../git/git-dir.js';
import type { Lifetime } from '../../shared/system/lifetime.js';

/** Null where a look is quick, and on systems other than Linux, whose events come late. */
export function watchIfLarge(checkout: string, lifetime: Lifetime): WriteWatch | null {
  return process.platform === 'linux' && isLargeCheckout(checkout) ? new WriteWatch(lifetime) : null;
}

/** Says that nothing was written in some folders, which saves a look at all their files. It never says what was. */
export class WriteWatch {
  private readonly watchers = new Map<string, fs.FSWatcher>();
  private hasHeard: boolean = false;
  private isIncomplete: boolean = false;

  constructor(lifetime: Lifetime) {
    lifetime.onCleanUp(() => this.watchers.forEach((watcher) => watcher.close()));
  }

  /** To be called before the folder's files are looked at. */
  add(folder: string, { ino, birthtimeMs }: fs.Stats): void {
    const key = `${ino} ${birthtimeMs} ${folder}`;
    if (this.isIncomplete || this.watchers.has(key)) return;
    try {
      const watcher = fs.watch(folder, { persistent: false }, () => (this.hasHeard = true));
      this.watchers.set(key, watcher);
      watcher.on('error', () => (this.isIncomplete = true));
    } catch {
      // The system allows no more watches.
      this.isIncomplete = true;
    }
  }

  /** Since the last `forget`. Linux queues an event as the write is made, and two turns of the loop read the queue. */
  async isQuiet(): Promise<boolean> {
    await setImmediate();
    await setImmediate();
    return !this.hasHeard && !this.isIncomplete;
  }

  forget(): void {
    this.hasHeard = false;
  }
}
