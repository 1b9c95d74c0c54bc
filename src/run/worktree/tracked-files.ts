import fs from 'node:fs';
import path from 'node:path';
import { listChangesSince } from '../../git/changes.js';
import { type Clone, git, splitOnNul } from '../../git/command.js';
import type { Repository } from '../../git/repository.js';
import { inTestdata, isGoInput } from '../../go/file-kinds.js';
import { inBatches } from '../../go/run-pattern.js';
import { readStart, tryStat } from '../../shared/system/files.js';
import { isSince } from '../../shared/system/walk.js';
import { nameOf } from '../../shared/util/posix-path.js';
import { CHANGED, type Entry, type Manifest } from '../start/manifest.js';
import type { RunFolder } from '../start/run-folder.js';

// A new worktree need not have the checkout's bytes, though git sees no difference: core.autocrlf, a filter such as
// Git LFS, core.fileMode and assume-unchanged all hide one.

/** A tracked file as the checkout has it. Git does not look at one that `isAssumed` unchanged. */
export type TrackedFiles = Map<string, { stats: fs.Stats; isAssumed: boolean }>;

export interface Comparison {
  repository: Repository;
  tracked: TrackedFiles;
  folder: RunFolder;
  /** The files whose content is to differ, or is not committed. */
  changed: ReadonlySet<string>;
  isHead: boolean;
  startedAt: number;
}

const LFS_POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:ext-.*\n)*oid sha256:((\w\w)(\w\w)\w{60})\r?\n/;
const FIRST_BYTES = 1024;

export async function readTrackedFiles(repository: Repository): Promise<TrackedFiles> {
  const tracked: TrackedFiles = new Map();
  for (const row of splitOnNul(await git(repository, 'ls-files', '-v', '-z'))) {
    const stats = tryStat(`${repository.root}/${row.slice(2)}`);
    if (stats?.isFile()) tracked.set(row.slice(2), { stats, isAssumed: /^[a-zS]/.test(row) });
  }
  return tracked;
}

/** What gives the worktree the checkout's bytes for a file that is the same, and its line ends for one that is not. */
export async function planSameBytes(comparison: Comparison): Promise<Manifest> {
  const { repository, tracked, folder, changed, isHead, startedAt } = comparison;
  const manifest: Manifest = new Map();
  const differing: string[] = [];
  const editsAttributes = !isHead && [...changed].some((file) => nameOf(file) === '.gitattributes');
  for (const [file, { stats, isAssumed }] of tracked) {
    const there = folder.files.get(file);
    if (!there?.isFile()) continue;
    if (changed.has(file) || isSince(stats.ctimeMs, startedAt)) {
      if (isAssumed && !changed.has(file)) manifest.set(file, { ...CHANGED, readBy: 'selection' });
      else differing.push(file);
    } else if (isAssumed || stats.size !== there.size || (stats.mode ^ there.mode) & 0o100) {
      const from = path.join(repository.root, file);
      // An edit of the code that git does not show is a change all the same.
      if (isAssumed && !isHead && isGoInput(file) && !inTestdata(file)) continue;
      const fix = 'it has other bytes here, which the edit of .gitattributes may explain; commit that edit on its own';
      const isExplained = editsAttributes && !isAssumed;
      manifest.set(file, isExplained ? { kind: 'missing', fix, readBy: 'selection' } : { kind: 'copy', from, stats });
    }
  }
  return new Map([...manifest, ...(await planLineEnds(differing, repository, folder))]);
}

/** Only where git has converted them, on either side. Other line ends may be the change itself. */
async function planLineEnds(files: string[], repository: Repository, folder: RunFolder): Promise<Manifest> {
  const hasCrlf = (root: string, file: string): boolean =>
    readStart(path.join(root, file), 8 * FIRST_BYTES).includes('\r\n');
  const unlike = files.filter((file) => hasCrlf(repository.root, file) !== hasCrlf(folder.root, file));
  const here = await listConverted(repository, unlike);
  const there = await listConverted({ ...repository, root: folder.root }, unlike);
  const uncommitted = new Set(here.size > 0 ? (await listChangesSince(repository, repository.head)).tracked : []);
  const manifest: Manifest = new Map();
  for (const file of unlike) {
    const isWantedWithCr = here.has(file) && !uncommitted.has(file);
    const from = path.join(folder.root, file);
    const stats = folder.files.get(file);
    if (!stats || !(isWantedWithCr || there.has(file))) continue;
    const text = fs.readFileSync(from, 'latin1').replace(/\r?\n/g, isWantedWithCr ? '\r\n' : '\n');
    manifest.set(file, { kind: 'copy', from, stats, content: Buffer.from(text, 'latin1') });
  }
  return manifest;
}

async function listConverted(clone: Clone, files: string[]): Promise<Set<string>> {
  const rows: string[] = [];
  for (const batch of inBatches(files, (file) => file)) {
    rows.push(
      ...splitOnNul(await git(clone, 'ls-files', '--eol', '-z', '--', ...batch.map((file) => `:(literal)${file}`))),
    );
  }
  return new Set(rows.flatMap((row) => /^i\/lf +w\/crlf [^\t]*\t(.*)$/s.exec(row)?.[1] ?? []));
}

/** For each pointer that the checkout has the content of: the commit's own content, from the clone. */
export function planLfsContent(inLfs: string[], repository: Repository, folder: RunFolder): Manifest {
  const readPointer = (root: string, file: string): RegExpExecArray | null =>
    LFS_POINTER.exec(readStart(path.join(root, file), FIRST_BYTES));
  const fix = 'its Git LFS content is not in this clone; git lfs fetch that commit';
  return new Map(
    inLfs.flatMap((file): [string, Entry][] => {
      const [, oid, first = '', second = ''] = readPointer(folder.root, file) ?? [];
      if (!oid || readPointer(repository.root, file)) return [];
      const from = path.join(repository.commonDir, 'lfs', 'objects', first, second, oid);
      const stats = tryStat(from);
      if (!stats?.isFile()) return [[file, { kind: 'missing', fix, readBy: 'selection' }]];
      stats.mode = folder.files.get(file)?.mode ?? stats.mode;
      return [[file, { kind: 'copy', from, stats }]];
    }),
  );
}
