import path from 'node:path';
import type { Repository } from '../../git/repository.js';
import { addWorktree } from '../../git/worktree.js';
import type { TestedPackage } from '../../go/packages.js';
import { Executor } from '../../run/executor.js';
import type { PackageLocation, Revision, WorktreeContext } from '../../run/revision.js';
import { Sources } from '../../run/sources.js';
import type { KeptBinary } from '../../run/work-dir.js';
import type { BaseSetup } from '../../run/worktree/commits.js';
import { MovingWorktree } from '../../run/worktree/moving-worktree.js';
import type { Run, Step } from '../../shared/model/evidence.js';
import type { PackageResult } from '../../shared/model/results.js';
import { relativePath } from '../../shared/system/files.js';
import { lazy, remembered } from '../../shared/util/collections.js';
import { hasPassed } from '../../triage/observe.js';

export type RunnerContext = Omit<WorktreeContext, 'onCheckedOut'> & { setup: BaseSetup };

interface Visited {
  executor: Executor;
  sources: () => Promise<Sources>;
  /** The first of each package's, since its binary is kept under that. */
  locations: Map<TestedPackage, PackageLocation>;
}

/** Runs tests at any commit, one commit at a time. Each is built once, however often the search comes back to it. */
export class CommitRunner {
  readonly worktree: MovingWorktree;
  /** The folders that may show in a failure's text. The first holds the source of the start, once that is needed. */
  readonly roots: string[];
  private readonly visited = new Map<string, Visited>();
  private readonly rootOfStart = lazy(() => this.findRootOfStart());

  constructor(
    private readonly context: RunnerContext,
    private readonly repository: Repository,
    private readonly start: string,
  ) {
    const roots = (this.roots = [repository.root, ...context.linkedRoots]);
    const onCheckedOut = (root: string): void => void (roots.includes(root) || roots.push(root));
    this.worktree = new MovingWorktree({ ...context, onCheckedOut }, repository, context.setup);
  }

  /** One Run for each process that ended before the signal. */
  async take(sha: string, tested: TestedPackage, step: Step, seconds: number): Promise<Run[]> {
    const { executor, locations } = this.at(sha);
    const runs = await executor.take(step, tested, { signal: this.repository.signal, seconds });
    // After the signal, a build may still be winding down.
    await executor.settle();
    for (const run of runs) run.result = await this.addLines(sha, run.result, tested, locations.get(tested)?.dir);
    return runs;
  }

  /** For a package whose failures are all traced. */
  removeBinaries(tested: TestedPackage): void {
    for (const { executor } of this.visited.values()) executor.removeBinaries(tested);
  }

  /** Takes over the binary that `go test` left at the start. */
  async keep(tested: TestedPackage, binary: KeptBinary): Promise<void> {
    const { start } = this;
    const location = await this.worktree.at(start).locate(tested);
    if ('target' in location) this.at(start).executor.keep(tested, this.firstOf(start, tested, location), binary);
  }

  /** Maps the lines that a result names to those of the start. The worktree has to hold that commit still. */
  async addLines(
    sha: string,
    result: PackageResult,
    tested: TestedPackage,
    dir: string | undefined,
  ): Promise<PackageResult> {
    if (hasPassed(result) || dir === undefined) return result;
    const dirAtStart = path.join(await this.rootOfStart(), relativePath(this.repository.root, tested.dir ?? ''));
    return (await this.at(sha).sources()).withLines(result, dir, dirAtStart);
  }

  private at(sha: string): Visited {
    return remembered(this.visited, sha, () => this.visit(sha));
  }

  private visit(sha: string): Visited {
    const { context, roots, repository } = this;
    const revision: Revision = {
      locate: async (tested) => {
        const location = await this.worktree.at(sha).locate(tested);
        return 'target' in location ? this.firstOf(sha, tested, location) : location;
      },
      run: (tested, runTests) =>
        this.worktree
          .at(sha)
          .run(tested, (start) => runTests({ ...start, location: this.firstOf(sha, tested, start.location) })),
    };
    return {
      executor: new Executor({ revision, scratch: context.scratch, signal: repository.signal, plain: false }),
      sources: lazy(async () => {
        const mayBeEdited = (await this.rootOfStart()) === repository.root;
        return new Sources(mayBeEdited ? context : { ...context, startedAt: Infinity }, roots);
      }),
      locations: new Map(),
    };
  }

  private firstOf(sha: string, tested: TestedPackage, location: PackageLocation): PackageLocation {
    return remembered(this.at(sha).locations, tested, () => location);
  }

  /** Unless the checkout has the source of the start, a second worktree holds it, to be read and never built. */
  private async findRootOfStart(): Promise<string> {
    const { repository, start, context } = this;
    if (start === repository.head && (await context.change.meaningfulFiles(start)).length === 0) return repository.root;
    const { root } = await addWorktree(repository, start, context.lifetime);
    this.roots.unshift(root);
    return root;
  }
}
