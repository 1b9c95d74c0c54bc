import path from 'node:path';
import { listChangesBetween, listRenamesSince } from '../../git/changes.js';
import { git } from '../../git/command.js';
import type { Repository } from '../../git/repository.js';
import { type AddedWorktree, addWorktree } from '../../git/worktree.js';
import { listTestFiles } from '../../go/test-files.js';
import { exists } from '../../shared/system/files.js';
import { Lifetime } from '../../shared/system/lifetime.js';
import { remembered, unique } from '../../shared/util/collections.js';
import { dirOf } from '../../shared/util/posix-path.js';
import { shortSha } from '../../shared/util/text.js';
import type { WorktreeContext } from '../revision.js';
import { type BaseSetup, prepareSetup } from './commits.js';
import { Worktree } from './worktree.js';

/** One worktree that holds one commit after another. Only the files that differ are written, and Go's cache hits. */
export class MovingWorktree {
  private current: { sha: string; worktree: Worktree } | null = null;
  private root: string | null = null;
  private readonly changedFiles = new Map<string, Promise<string[]>>();
  private readonly folder = new Lifetime();

  constructor(
    private readonly context: WorktreeContext,
    private readonly repository: Repository,
    private readonly setup: BaseSetup,
  ) {
    context.lifetime.onCleanUp(() => this.folder.cleanUp());
  }

  /** It serves until another commit is asked for. */
  at(sha: string): Worktree {
    if (this.current?.sha === sha) return this.current.worktree;
    const { context, repository, setup } = this;
    const worktree = new Worktree(context, async () => ({
      ...{ sha, name: `commit ${shortSha(sha)}`, untrusted: undefined, isHead: false },
      changedFiles: await this.listChangedFiles(sha),
      checkOut: () => this.checkOut(sha),
      dirOf: (dir) => this.dirAt(sha, dir),
      setUp: prepareSetup(setup, repository.signal),
    }));
    this.current = { sha, worktree };
    return worktree;
  }

  /** The search comes back to a commit, and the diff of a large tree takes time. */
  private listChangedFiles(sha: string): Promise<string[]> {
    const { repository } = this;
    if (sha === repository.head) return Promise.resolve([]);
    return remembered(this.changedFiles, sha, () => listChangesBetween(repository, sha, repository.head));
  }

  private async checkOut(sha: string): Promise<AddedWorktree> {
    const { root, repository, folder } = this;
    if (root !== null && (await this.move(root, sha))) return { root, missingSubmodules: new Map() };
    folder.cleanUp();
    this.root = null;
    const added = await addWorktree(repository, sha, folder);
    this.root = added.root;
    return added;
  }

  /** False where only a fresh worktree will do: with submodules, or after a test has left what git cannot remove. */
  private async move(root: string, sha: string): Promise<boolean> {
    const { signal } = this.repository;
    const hasSubmodules = (): boolean => exists(path.join(root, '.gitmodules'));
    if (hasSubmodules()) return false;
    try {
      await git({ root, signal }, 'checkout', '--quiet', '--force', '--detach', sha, '--');
      await git({ root, signal }, 'clean', '--quiet', '-ffdx');
    } catch (error) {
      if (signal.aborted) throw error;
      return false;
    }
    return !hasSubmodules();
  }

  /** A package that has moved since is followed to where its tests came from. */
  private async dirAt(sha: string, dir: string): Promise<string> {
    if (listTestFiles(path.join(this.root ?? '', dir)).length > 0) return dir;
    const renames = await listRenamesSince(this.repository, sha);
    const moved = renames.filter(({ to }) => to.endsWith('_test.go') && dirOf(to) === dir);
    const [only, ...others] = unique(moved.map(({ from }) => dirOf(from)));
    return only !== undefined && others.length === 0 ? only : dir;
  }
}
