import path from 'node:path';
import { isGoInput } from '../go/file-kinds.js';
import type { BaseHint } from '../shared/model/ci.js';
import type { FoundBase } from '../shared/model/evidence.js';
import { readStart } from '../shared/system/files.js';
import { lazy } from '../shared/util/collections.js';
import { UserError } from '../shared/util/errors.js';
import { listChangesBetween, readCommittedFile } from './changes.js';
import { type Classify, createClassifier, type FileKind, NEVER_READ, UNDER_TEST } from './classify.js';
import { GitUnavailable } from './command.js';
import { readMergeHeads } from './git-dir.js';
import { openRepository, readDefaultTips, type Repository } from './repository.js';
import { Snapshot } from './snapshot.js';

export interface ChangeOptions {
  /** Null outside a git repository. */
  root: string | null;
  baseHint: BaseHint;
  inCi: boolean;
  /** The files and folders that this run itself writes. */
  outputs: string[];
  /** Every untracked file then counts as a change; in a comparison it must not, see `ownWork`. */
  isSelecting: boolean;
  signal: AbortSignal;
}

const OWN_JSON = /^\{\n {2}"schemaVersion": \d+,\n {2}("gotriageVersion"|"id": "\w{12}",\n {2}"head")/;
const OWN_JSON_BYTES = 128;

/** Reading each back from the base costs a process, and so many are seldom put back to how they were there. */
const MOST_FILES_COMPARED = 20;

/** What is under test: HEAD and the uncommitted files as they were at the start, and how they differ from the base. */
export class Change {
  readonly repository: Promise<Repository>;
  /** The first call fixes the start, so it comes no later than the first test. */
  readonly snapshot: () => Promise<Snapshot>;
  /** Throws GitUnavailable with the fix. */
  readonly base: () => Promise<FoundBase>;
  readonly classify: Classify;
  private readonly filesSince = new Map<string, Promise<string[]>>();

  constructor(private readonly options: ChangeOptions) {
    const { root, baseHint: hint, inCi, signal } = options;
    this.classify = this.classifyFrom(root ?? '');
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
      return Snapshot.take(await this.repository, this.classify, since);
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
   * A stray note, or a file that the tests have just written, is no change under test. If it counted, a base with the
   * same code as the head would excuse every failure.
   */
  meaningfulFiles(since: string): Promise<string[]> {
    return this.filesOfKinds(since, (kind, isLate) => UNDER_TEST.includes(kind) && !isLate);
  }

  /** Those that a test may read, which a log is not unless git tracks it. */
  readableFiles(since: string): Promise<string[]> {
    return this.filesOfKinds(since, (kind) => !NEVER_READ.includes(kind) && kind !== 'log');
  }

  /** For paths from another folder than the repository's root, as outside git. */
  classifyFrom(root: string): Classify {
    return createClassifier(root, this.options.outputs, process.env);
  }

  /** Untracked testdata or a private go.work must not make HEAD its own base, which would excuse whatever HEAD broke. */
  private ownWork(head: string): Promise<string[]> {
    return this.filesOfKinds(head, (kind, isLate) => (kind === 'tracked' || kind === 'source') && !isLate);
  }

  /** A committed file always counts. */
  private async filesOfKinds(since: string, counts: (kind: FileKind, isLate: boolean) => boolean): Promise<string[]> {
    const { files: saved } = await this.snapshot();
    return (await this.files(since)).filter((file) => {
      const { state = 'ignored', isLate = false } = saved.get(file) ?? {};
      return state === 'ignored' || counts(this.classify(file, state === 'tracked'), isLate);
    });
  }

  private async findFiles(since: string): Promise<string[]> {
    const repository = await this.repository;
    const [snapshot, committed] = await Promise.all([
      this.snapshot(),
      since === repository.head ? [] : listChangesBetween(repository, since, repository.head),
    ]);
    const local = snapshot.uncommitted
      .filter(({ file, isTracked }) => isTracked || !(this.classify(file) === 'output' || this.isEarlierOutput(file)))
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
