import path from 'node:path';
import type { Change } from '../../git/change.js';
import { listIgnored, listUntrackedFolders } from '../../git/changes.js';
import { type Repository } from '../../git/repository.js';
import { splitOnNul, tryGit } from '../../git/command.js';
import { inTestdata, isHiddenFromGo, isSource, isWorkspaceFile, moduleSetBy } from '../../go/file-kinds.js';
import { namedPathsIn } from '../../go/named-paths.js';
import { inBatches } from '../../go/run-pattern.js';
import { embedPatternsIn } from '../../go/source/directives.js';
import {
  isProgram,
  listFolder,
  makeFolders,
  pathInside,
  readIfPresent,
  realPath,
  tryStat,
} from '../../shared/system/files.js';
import { copyEntry } from '../../shared/system/output-file.js';
import { removeTree } from '../../shared/system/private-folders.js';
import { unique } from '../../shared/util/collections.js';
import { below, dirOf, enclosingDirs, isWithin, joinPath, nameOf } from '../../shared/util/posix-path.js';
import type { Relocation } from './relocate.js';

export interface LoanRequest {
  repository: Repository;
  change: Change;
  startedAt: number;
  /** The worktree, and the package's directory there and in the checkout. */
  root: string;
  dir: string;
  headDir: string;
  isHead: boolean;
  relocation: Relocation;
  searchPath: string | undefined;
  /** The ctime of each copy that any loan has made in this worktree, by its absolute path. */
  copies: Map<string, number | undefined>;
}

export interface Loan {
  /** Copies what is not there, or no longer as it was lent. */
  lend(): void;
  /** A file that the package may read and does not get, with the fix. */
  lack: string | undefined;
}

const MOST_NAMED = 200;
const MOST_FILES = 2000;
const MOST_MEGABYTES = 256;
const TOO_MUCH = `at most ${MOST_FILES} ignored files and ${MOST_MEGABYTES} MB are lent; supply them with --base-setup`;
const IS_PROGRAM = 'a program that git ignores may be built from the head; build it there with --base-setup';

/** Other tools fill these. A test reads them only if it names them. */
const TOOLS_FOLDER = /(^|\/)(node_modules|vendor|venv|target|__pycache__|\.[^/]+)\//;

/**
 * The ignored files and empty folders that lie near a package, or that its source names. A test that needs one fails
 * in any fresh checkout, which would pass for an old failure. Programs stay behind: they may be the head's code.
 */
export async function planLoan(request: LoanRequest): Promise<Loan> {
  const { repository, change, startedAt, root, dir, headDir, isHead, copies } = request;
  const { named, isNamed } = namesIn(request);
  const pathspecs = pathspecsFor(request, [...named, ...(await namedByOtherCode(request))]);
  const [ignored, folders] = await Promise.all([
    listIgnored(repository, pathspecs),
    listUntrackedFolders(repository, pathspecs),
  ]);
  const source = (file: string): string => path.join(repository.root, file);
  const target = (file: string): string =>
    path.join(root, isWithin(file, headDir) ? joinPath(dir, below(file, headDir)) : file);
  const isNeeded = (file: string): boolean => inTestdata(file) || isNamed(file);
  const mayRead = (file: string): boolean =>
    isNeeded(file) || (isWithin(file, headDir) && !TOOLS_FOLDER.test(below(file, headDir)));
  // A vendor folder without its source would stop every build there. Without the folder Go takes the module cache.
  const vendored = ignored.filter((file) => /(^|\/)vendor\/modules\.txt$/.test(file) && !inTestdata(file)).map(dirOf);
  const files = ignored
    .filter((file) => !vendored.some((folder) => isWithin(file, folder)))
    .filter((file) => inTestdata(file) || !(isSource(file) || isWorkspaceFile(file) || moduleSetBy(file) !== null))
    .filter((file) => !change.isOutput(file) && (copies.has(target(file)) || !tryStat(target(file))))
    .sort((a, b) => Number(mayRead(b)) - Number(mayRead(a)));
  const lent: string[] = [];
  let lack: string | undefined;
  let room = MOST_MEGABYTES * 2 ** 20;
  for (const file of files) {
    const isFull = lent.length >= MOST_FILES;
    if (isFull && (lack !== undefined || !mayRead(file))) break;
    const stats = tryStat(source(file));
    if (!stats || !(stats.isFile() || stats.isSymbolicLink())) continue;
    // What the tests write is the head's work. A fixture that they also update has to be there all the same.
    const wasWritten = stats.mtimeMs >= startedAt && stats.mtimeMs <= Date.now();
    if (wasWritten && !(isNeeded(file) && stats.birthtimeMs < startedAt)) continue;
    if (!isHead && isProgram(source(file))) {
      if (isNeeded(file)) {
        lack ??= `${file}: ${IS_PROGRAM}`;
      }
    } else if (!isFull && stats.size <= room) {
      room -= stats.size;
      lent.push(file);
    } else if (mayRead(file)) {
      lack ??= `${file}: ${TOO_MUCH}`;
    }
  }
  const empty = folders.filter((folder) => mayRead(`${folder}/`) && listFolder(source(folder)).length === 0);
  return {
    lack,
    lend() {
      for (const folder of empty) makeFolders(target(folder));
      const stale = lent.filter((file) => {
        const copy = tryStat(target(file));
        return !(copy && copy.ctimeMs === copies.get(target(file))) && tryStat(source(file));
      });
      for (const file of stale) {
        removeTree(target(file));
        copyEntry(source(file), target(file));
      }
      // A link may lead to another of these files, so links come once all are there.
      for (const file of stale) {
        request.relocation.link(target(file));
        copies.set(target(file), tryStat(target(file))?.ctimeMs);
      }
    },
  };
}

/**
 * Lends the ignored files that any package embeds, before anything is built: beside a committed .gitkeep a package
 * builds without them, and its tests and its importers' then fail. It returns those that stay behind, with the fix.
 */
export async function lendEmbedded(repository: Repository, root: string, isHead: boolean): Promise<[string, string][]> {
  const pathspecs = (await goFilesWith('//go:embed', { ...repository, root })).flatMap((file) =>
    embedPatternsIn(readIfPresent(path.join(root, file)) ?? '')
      .map((pattern) => `:(glob)${joinPath(asGlob(dirOf(file)), pattern)}`)
      .flatMap((pathspec) => [pathspec, `${pathspec}/**`]),
  );
  const unlent: [string, string][] = [];
  let [files, room] = [MOST_FILES, MOST_MEGABYTES * 2 ** 20];
  for (const batch of inBatches(unique(pathspecs), (pathspec) => pathspec)) {
    for (const file of await listIgnored(repository, batch)) {
      const [source, target] = [path.join(repository.root, file), path.join(root, file)];
      const stats = tryStat(source);
      if (!stats?.isFile() || tryStat(target) || (isSource(file) && !inTestdata(file))) continue;
      if (!isHead && isProgram(source)) unlent.push([file, IS_PROGRAM]);
      else if (--files < 0 || (room -= stats.size) < 0) unlent.push([file, TOO_MUCH]);
      else copyEntry(source, target);
    }
  }
  return unlent;
}

async function goFilesWith(text: string, repository: Repository): Promise<string[]> {
  const grep = ['grep', '--untracked', '--no-recurse-submodules', '--no-color', '-lzF', text, '--', '*.go'];
  return splitOnNul((await tryGit(repository, ...grep)) ?? '');
}

/** A helper's "../.." starts at its own folder, by runtime.Caller, or at that of the test which calls it. */
async function namedByOtherCode({ repository, root, headDir }: LoanRequest): Promise<string[]> {
  const files = await goFilesWith('"..', { ...repository, root });
  const paths = files
    .filter((file) => !file.endsWith('_test.go') && !isHiddenFromGo(file))
    .flatMap((file) => {
      const source = readIfPresent(path.join(root, file)) ?? '';
      return [file, joinPath(headDir, nameOf(file))].flatMap((place) => namedPathsIn(source, place));
    });
  return unique(paths.map(({ kind, path: place }) => (kind === 'start' ? dirOf(place) : place)))
    .filter((place) => place !== '.')
    .slice(0, MOST_NAMED);
}

function asGlob(folder: string): string {
  return folder.replace(/[*?[\\]/g, '\\$&');
}

function namesIn({ root, dir, headDir, repository, searchPath }: LoanRequest): {
  named: string[];
  isNamed: (file: string) => boolean;
} {
  const paths = listFolder(path.join(root, dir))
    .filter(isSource)
    .flatMap((name) => namedPathsIn(readIfPresent(path.join(root, dir, name)) ?? '', joinPath(headDir, name)));
  const places = (kinds: string[]): string[] =>
    paths
      .filter(({ kind }) => kinds.includes(kind))
      .map(({ kind, path: place }) => (kind === 'start' ? dirOf(place) : place));
  const onPath = (searchPath ?? '')
    .split(path.delimiter)
    .flatMap((folder) => (folder && pathInside(repository.root, realPath(folder))) || []);
  const [all, words] = [new Set(places(['own', 'outside', 'start'])), new Set(places(['own']).map(nameOf))];
  all.delete('.');
  return {
    named: unique([...onPath, ...places(['outside', 'start'])]).slice(0, MOST_NAMED),
    isNamed: (file) =>
      [file, ...enclosingDirs(file)].some((place) => all.has(place)) ||
      (onPath.includes(dirOf(file)) && words.has(nameOf(file))),
  };
}

/** The package's folder and what it names, and the files and testdata of each folder above it. */
function pathspecsFor({ headDir }: LoanRequest, named: string[]): string[] {
  return [
    ...unique([headDir, ...named]).map((place) => `:(literal)${place}`),
    ...enclosingDirs(headDir).flatMap((folder) => [
      `:(glob)${joinPath(asGlob(folder), '*')}`,
      `:(literal)${joinPath(folder, 'testdata')}`,
    ]),
  ];
}
