import path from 'node:path';
import type { Environment } from '../shared/model/settings.js';
import { exists, listFolder, readIfPresent, realPath, tryStat } from '../shared/system/files.js';
import { removeTree, type Scratch } from '../shared/system/private-folders.js';

/** A test binary that `go test -work` left. */
export interface KeptBinary {
  file: string;
  /** The go command that built it, as it ran after any wrapper or switch of toolchain. Null where that cannot be seen. */
  goProcess: { executable: string; env: Environment } | null;
  remove: () => void;
}

const WORK_DIR = /^go-build\d+$/;
const LISTED_TEST = /^\t\{"((?:Test|Example|Fuzz)[^"]*)", _x?test\./gm;
const IMPORT_PATH = /^\ttestdeps\.ImportPath = "(.*)"$/m;

/** The folder of one `go test -work`. Go removes nothing from it, so that is ours to do. */
export class WorkDir {
  private dir: string | null = null;
  private pid: number | null = null;
  private goProcess: KeptBinary['goProcess'] = null;
  /** Each action has a folder bNNN. Those of tests are made before anything runs, in the order of the packages. */
  private unread: string[] | null = null;
  private readonly testDirs = new Map<string, string>();

  /** If the user asked for -work, the folder is theirs. */
  constructor(
    private readonly scratch: Scratch,
    private readonly isUsers: boolean,
  ) {}

  get isNamed(): boolean {
    return this.dir !== null;
  }

  readonly onSpawn = (pid: number): void => {
    this.pid = pid;
  };

  /** Returns whether the line that named the folder was meant for us alone. */
  readonly onWorkDir = (dir: string): boolean => {
    if (this.dir !== null || !WORK_DIR.test(path.basename(dir)) || !tryStat(dir)?.isDirectory()) return false;
    this.dir = dir;
    this.goProcess = readProcess(this.pid);
    if (!this.isUsers) this.scratch.adopt(dir);
    return !this.isUsers;
  };

  /** Null for a cached result, a failed build, and a package outside any module. */
  binaryOf(importPath: string): KeptBinary | null {
    const dir = this.testDirOf(importPath);
    const name = dir && listFolder(dir).find((file) => file.endsWith('.test'));
    return name
      ? { file: path.join(dir, name), goProcess: this.goProcess, remove: () => this.remove(importPath) }
      : null;
  }

  /** The top-level tests that Go built into a package's binary. */
  testsOf(importPath: string): string[] {
    const dir = this.testDirOf(importPath);
    const main = (dir && readIfPresent(path.join(dir, '_testmain.go'))) ?? '';
    return Array.from(main.matchAll(LISTED_TEST), ([, name = '']) => name);
  }

  /** As Go itself would once the package has ended, so that binaries do not pile up. */
  remove(importPath: string): void {
    const dir = this.isUsers ? undefined : this.testDirOf(importPath);
    try {
      if (dir) removeTree(dir);
    } catch {
      // Windows holds a binary for a moment after it exits. It then goes with the whole folder.
    }
  }

  /** Once go has ended. */
  removeAll(): void {
    if (this.dir !== null && !this.isUsers) removeTree(this.dir);
  }

  private testDirOf(importPath: string): string | undefined {
    const { dir, testDirs } = this;
    if (dir === null) return undefined;
    this.unread ??= listFolder(dir)
      .filter((name) => exists(path.join(dir, name, '_testmain.go')))
      .sort((a, b) => Number(b.slice(1)) - Number(a.slice(1)));
    while (!testDirs.has(importPath) && this.unread.length > 0) {
      const folder = path.join(dir, this.unread.pop() ?? '');
      testDirs.set(IMPORT_PATH.exec(readIfPresent(path.join(folder, '_testmain.go')) ?? '')?.[1] ?? '', folder);
    }
    return testDirs.get(importPath);
  }
}

function readProcess(pid: number | null): KeptBinary['goProcess'] {
  const pairs = (readIfPresent(`/proc/${pid}/environ`) ?? '').split('\0').filter(Boolean);
  const env = Object.fromEntries(
    pairs.map((pair) => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)]),
  );
  return pairs.length > 0 ? { executable: realPath(`/proc/${pid}/exe`), env } : null;
}
