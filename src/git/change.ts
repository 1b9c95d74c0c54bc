import path from 'node:path';
import { inTestdata, isGoInput, isWorkspaceFile } from '../go/file-kinds.js';
import type { BaseHint } from '../shared/model/ci.js';
import type { FoundBase } from '../shared/model/evidence.js';
import { pathInside, readStart } from '../shared/system/files.js';
import { lazy } from '../shared/util/collections.js';
import { UserError } from '../shared/util/errors.js';
import { nameOf } from '../shared/util/posix-path.js';
import { listChangesBetween, readCommittedFile } from './changes.js';
import { readMergeHeads } from './git-dir.js';
import { readDefaultTips, openRepository, type Repository } from './repository.js';
import { GitUnavailable } from './command.js';
import { Snapshot } from './snapshot.js';

export interface ChangeOptions {
  /** Null outside a git repository. */
  root: string | null;
  baseHint: BaseHint;
  inCi: boolean;
  /** The files and folders that this run itself writes. */
  outputs: string[];
  /** Every untracked file then counts as a change; in a comparison it must not, see `meaningfulFiles`. */
  isSelecting: boolean;
  signal: AbortSignal;
}

const OWN_JSON = /^\{\n {2}"schemaVersion": \d+,\n {2}("gotriageVersion"|"id": "\w{12}",\n {2}"head")/;
const OWN_JSON_BYTES = 128;
const EDITORS_FILE = /~$|\.sw[a-p]$|^\.#|^#.*#$|^\.DS_Store$/;
const LOG = /\.log$|^nohup\.out$/;

/** Reading each back from the base costs a process, and so many are seldom put back to how they were there. */
const MOST_FILES_COMPARED = 20;

/** What is under test: HEAD and the uncommitted files as they were at the start, and how they differ from the base. */
export class Change {
  readonly repository: Promise<Repository>;
  /** The first call fixes the start, so it comes no later than the first test. */
  readonly snapshot: () => Promise<Snapshot>;
  /** Throws GitUnavailable with the fix. */
  readonly base: () => Promise<FoundBase>;
  private readonly filesSince = new Map<string, Promise<string[]>>();

  constructor(private readonly options: ChangeOptions) {
    const { root, baseHint: hint, inCi, signal } = options;
    const mergeHeads = root === null ? [] : readMergeHeads(root);
    this.repository = openRepository(root, signal);
    // Only a run that needs the repository minds that there is none.
    this.repository.catch(() => {});
    // A push during the run moves the default branch to HEAD. In CI it is fetched instead.
    const tips = lazy(async () =>
      hint.kind === 'branch' && !inCi ? readDefaultTips(await this.repository) : new Map<string, string>(),
    );
    this.snapshot = lazy(async () => {
      const since = Date.now();
      tips().catch(() => {});
      return Snapshot.take(await this.repository, since);
    });
    this.base = lazy(async () => {
      if (hint.kind === 'none') throw new GitUnavailable(hint.reason);
      const [repository, { findBase }] = await Promise.all([this.repository, import('./find-base.js')]);
      const hasLocalChanges = async (): Promise<boolean> =>
        (await (options.isSelecting ? this.files(repository.head) : this.ownWork(repository.head))).length > 0;
      const search = { repository, mayFetch: inCi, hasLocalChanges, mergeHeads, tips: await tips() };
      return findBase(hint, search);
    });
  }

  /** A base that the user named has to exist, whether or not the run comes to need it. `origin` is where they did. */
  async requireExplicitBase(origin: string | undefined): Promise<void> {
    const { baseHint: hint } = this.options;
    if (hint.kind !== 'explicit') return;
    await this.base().catch((error: unknown) => {
      throw error instanceof GitUnavailable
        ? new UserError(`${origin}: cannot use the base "${hint.ref}": ${error.message}`)
        : error;
    });
  }

  /** What differs from a commit: committed, staged, unstaged and untracked, without the files that runs write. */
  files(since: string): Promise<string[]> {
    const files = this.filesSince.get(since) ?? this.findFiles(since);
    this.filesSince.set(since, files);
    return files;
  }

  /**
   * A stray note, or a file that the tests have just written, is no change under test. Counting one would make
   * HEAD its own base, and so excuse whatever HEAD broke.
   */
  async meaningfulFiles(since: string): Promise<string[]> {
    const strays = (await this.snapshot()).uncommitted.filter(
      ({ file, isTracked, isLate }) => isLate || this.isOutput(file) || (!isTracked && !isGoInput(file)),
    );
    const isStray = new Set(strays.map(({ file }) => file));
    return (await this.files(since)).filter((file) => !isStray.has(file));
  }

  /** What an earlier run left in testdata, or a private go.work, must not make HEAD its own base either. */
  private async ownWork(head: string): Promise<string[]> {
    const untracked = (await this.snapshot()).uncommitted.filter(({ isTracked }) => !isTracked).map(({ file }) => file);
    const mayBeLeftOver = new Set(untracked.filter((file) => inTestdata(file) || isWorkspaceFile(file)));
    return (await this.meaningfulFiles(head)).filter((file) => !mayBeLeftOver.has(file));
  }

  /** What no test reads, unless git tracks it: this run's own output, a log, or an editor's file. */
  isLitter(file: string): boolean {
    return this.isOutput(file) || EDITORS_FILE.test(nameOf(file)) || (LOG.test(nameOf(file)) && !isGoInput(file));
  }

  isOutput(file: string): boolean {
    const absolute = path.join(this.options.root ?? '', file).replace(/\.\d+\.tmp$/, '');
    // An output folder may be one of the repository's own, so Go's inputs count wherever they lie.
    return this.options.outputs.some(
      (output) => output === absolute || (pathInside(output, absolute) !== null && !isGoInput(file)),
    );
  }

  private async findFiles(since: string): Promise<string[]> {
    const repository = await this.repository;
    const [snapshot, committed] = await Promise.all([
      this.snapshot(),
      since === repository.head ? [] : listChangesBetween(repository, since, repository.head),
    ]);
    const local = snapshot.uncommitted
      .filter(({ file, isTracked }) => isTracked || !(this.isOutput(file) || this.isEarlierOutput(file)))
      .map(({ file }) => file);
    const files = new Set([...committed, ...local]);
    const isCommitted = new Set<string>(committed);
    for (const file of local.filter((one) => isCommitted.has(one)).slice(0, MOST_FILES_COMPARED)) {
      const text = snapshot.textOf(file);
      // Bytes that are not UTF-8 all read alike.
      if (text?.includes('\ufffd')) continue;
      if (text === (await readCommittedFile(repository, since, file).catch(() => false))) files.delete(file);
    }
    return [...files].sort();
  }

  /** A report or a plan that an earlier run left in the checkout. */
  private isEarlierOutput(file: string): boolean {
    if (!file.endsWith('.json') || isGoInput(file)) return false;
    return OWN_JSON.test(readStart(path.join(this.options.root ?? '', file), OWN_JSON_BYTES));
  }
}
