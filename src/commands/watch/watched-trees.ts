import path from 'node:path';
import { pathInside } from '../../shared/system/files.js';
import { joinPath } from '../../shared/util/posix-path.js';
import { SavedFiles, type SaveListener } from './saved-files.js';

/** The project, and the modules that it builds from folders outside it. Paths count from its top, as in "../rates". */
export class WatchedTrees {
  private readonly trees = new Map<string, SavedFiles>();

  constructor(
    private readonly top: string,
    private readonly listener: SaveListener,
    private readonly signal: AbortSignal,
  ) {}

  /** One that Go no longer lists stays, since that may be for an error which the next save there fixes. */
  async add(dirs: string[]): Promise<void> {
    for (const dir of dirs) {
      if (this.trees.has(dir) || this.signal.aborted) continue;
      const root = path.join(this.top, dir);
      const tree = new SavedFiles(root, dir === '.' ? this.listener : this.listenFrom(dir), this.signal);
      this.trees.set(dir, tree);
      await tree.start();
    }
  }

  async flush(): Promise<void> {
    await Promise.all([...this.trees.values()].map((tree) => tree.flush()));
  }

  async lookAtAll(): Promise<void> {
    await Promise.all([...this.trees.values()].map((tree) => tree.lookAtAll()));
  }

  async close(): Promise<void> {
    await Promise.all([...this.trees.values()].map((tree) => tree.close()));
  }

  private listenFrom(dir: string): SaveListener {
    const { listener, top } = this;
    return {
      // The project may lie inside that module.
      isIgnored: (file) =>
        pathInside(top, path.join(top, dir, file)) !== null || listener.isIgnored(joinPath(dir, file)),
      onChanges: (changes) => listener.onChanges(changes.map((one) => ({ ...one, file: joinPath(dir, one.file) }))),
      onError: (error) => listener.onError(error),
    };
  }
}
