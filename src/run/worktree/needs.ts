import path from 'node:path';
import { splitOnNul, tryGit } from '../../git/command.js';
import { inTestdata, isHiddenFromGo, isWorkspaceFile } from '../../go/file-kinds.js';
import { pathInside, readIfPresent, realPath, relativePath, tryStat } from '../../shared/system/files.js';
import { isSince } from '../../shared/system/walk.js';
import { memoised, unique } from '../../shared/util/collections.js';
import { below, dirOf, enclosingDirs, isWithin, joinPath, nameOf } from '../../shared/util/posix-path.js';
import type { FindReaching } from '../revision.js';
import { CHANGED } from '../start/manifest.js';
import { findNamedByPackage, findNamedBySource, isAmong } from '../start/named-files.js';
import type { CheckedOut } from './set-up.js';
import { TOOLS_FOLDER } from './untracked-files.js';

const MOST_HELPERS = 200;

/** Which of the files that a worktree has been left without matter to one package. Paths are as on the head. */
export class Needs {
  private constructor(
    private readonly worktree: CheckedOut,
    private readonly dir: string,
    readonly named: ReadonlySet<string>,
    private readonly findReaching: FindReaching,
  ) {}

  /** `folder` has the package's source in the worktree, and `searchPath` is its tests' PATH. */
  static async find(
    worktree: CheckedOut,
    { folder, dir, searchPath = '' }: { folder: string; dir: string; searchPath: string | undefined },
    findReaching: FindReaching,
  ): Promise<Needs> {
    const named = findNamedByPackage(folder, dir);
    const words = [...named].filter((place) => dirOf(place) === dir).map(nameOf);
    for (const entry of searchPath.split(path.delimiter)) {
      const onPath = entry && pathInside(worktree.repository.root, realPath(entry));
      if (onPath) for (const word of words) named.add(joinPath(onPath, word));
    }
    const isLeftOut = (place: string): boolean => findLeftOut(worktree).has(place);
    for (const { file, source } of await readHelpers(worktree)) {
      // A helper's "../.." starts at its own folder, by runtime.Caller, or at that of the test which calls it.
      const places = [file, joinPath(dir, nameOf(file))]
        .flatMap((from) => findNamedBySource(source, from))
        .filter(isLeftOut);
      if (places.length > 0 && (await findReaching([file], dir))) for (const place of places) named.add(place);
    }
    return new Needs(worktree, dir, named, findReaching);
  }

  /** Those of the ignored files and folders that are not copied yet which the tests may read. */
  listWaiting(): string[] {
    const named = [...this.named];
    return [...this.worktree.ignored.waiting]
      .filter(
        ([top, group]) => this.isNeeded(top) || this.isInFolder(`${top}/`) || named.some((place) => group.has(place)),
      )
      .map(([top]) => top);
  }

  /** A file that the tests may read and do not get, with the fix. `opened` and `written` are what they were seen to. */
  async findLack(opened: string[] = [], written: string[] = []): Promise<string | undefined> {
    const { folder, ignored } = this.worktree;
    const missing = [...folder.missing];
    const tops = new Set(ignored.groups.keys());
    const seen = new Set(opened);
    const made = new Set(written);
    const [own] =
      missing.find(
        ([file, { fix, readBy }]) =>
          this.isNeeded(file) ||
          (readBy === 'folder' && this.isInFolder(file)) ||
          seen.has(file) ||
          (seen.has(dirOf(file)) && isAmong(dirOf(file), tops)) ||
          // A test that does not find its golden file may write one, and pass.
          (made.has(file) && fix === CHANGED.fix),
      ) ?? [];
    const selectable = missing.filter(([, { readBy }]) => readBy === 'selection').map(([file]) => file);
    const file = own ?? (await this.findReaching(selectable, this.dir));
    return file && `${file}: ${folder.missing.get(file)?.fix}`;
  }

  private isNeeded(file: string): boolean {
    return isAmong(file, this.named) || (isWithin(file, this.dir) && inTestdata(file) && this.isInFolder(file));
  }

  private isInFolder(file: string): boolean {
    return isWithin(file, this.dir) && !TOOLS_FOLDER.test(below(file, this.dir));
  }
}

/**
 * A file that the tests looked for in vain, though the checkout had it at the start and it is no part of the change. It
 * may be untracked, ignored in a submodule, or beside the checkout. `opened` are absolute paths.
 */
export function findUnsupplied(worktree: CheckedOut, opened: string[], startedAt: number): string | undefined {
  const { commit, repository, folder } = worktree;
  // Above this, a path in the worktree stands for none beside the checkout.
  const home = path.join(folder.root, '..', '..');
  const isUnsupplied = (file: string): boolean => {
    const isLeftOutOnPurpose = /(^|\/)vendor(\/|$)/.test(file) || isWorkspaceFile(file);
    if (folder.files.has(file) || isLeftOutOnPurpose || tryStat(path.join(folder.root, file))) return false;
    const own = realPath(path.join(repository.root, file));
    const stats = tryStat(own);
    if (!stats || isSince(stats.isDirectory() ? stats.birthtimeMs : stats.ctimeMs, startedAt)) return false;
    const names = [file, relativePath(repository.root, own)];
    return !commit.changedFiles.some((changed) =>
      names.some((name) => isWithin(changed, name) || isWithin(name, changed)),
    );
  };
  const file = opened
    .filter((one) => pathInside(home, one) !== null)
    .map((one) => relativePath(folder.root, one))
    .find(isUnsupplied);
  return file && `${file}: this repository does not hold it; commit it, or supply it with --base-setup`;
}

/** What is missing or not copied yet, with the ignored folders that hold it. */
const findLeftOut = memoised(({ folder, ignored }: CheckedOut): Set<string> => {
  const tops = new Set(ignored.groups.keys());
  const missing = [...folder.missing.keys()]
    .flatMap((file) => [file, ...enclosingDirs(file)])
    .filter((file) => isAmong(file, tops));
  return new Set([...missing, ...[...ignored.waiting.values()].flatMap((group) => [...group.keys()])]);
});

/** The code, in any package, that holds the name of something that is left out. */
const readHelpers = memoised(async (worktree: CheckedOut): Promise<{ file: string; source: string }[]> => {
  const { commit, repository, folder, ignored } = worktree;
  const names = unique([...ignored.groups.keys()].filter((top) => findLeftOut(worktree).has(top)).map(nameOf));
  if (names.length === 0) return [];
  const patterns = names.slice(0, MOST_HELPERS).flatMap((name) => ['-e', `"${name}`, '-e', `/${name}`]);
  const grep = [
    'grep',
    ...(commit.isHead ? ['--untracked'] : []),
    '--no-recurse-submodules',
    '--no-color',
    '-lzF',
    ...patterns,
    '--',
    '*.go',
  ];
  return splitOnNul((await tryGit({ ...repository, root: folder.root }, ...grep)) ?? '')
    .filter((file) => !file.endsWith('_test.go') && !isHiddenFromGo(file))
    .slice(0, MOST_HELPERS)
    .map((file) => ({ file, source: readIfPresent(path.join(folder.root, file)) ?? '' }));
});
