import path from 'node:path';
import pLimit from 'p-limit';
import { isIgnored } from '../../git/changes.js';
import { FROM_FILES, type TestedPackage } from '../../go/packages.js';
import { listTestFiles } from '../../go/test-files.js';
import { causeOf, exists, pathInside, readIfPresent, realPath, relativePath } from '../../shared/system/files.js';
import { lazy, memoised } from '../../shared/util/collections.js';
import { errorCode, UserError } from '../../shared/util/errors.js';
import { asPackageArgument, below, isWithin, joinPath } from '../../shared/util/posix-path.js';
import type { Batch, PackageLocation, Revision, RunTests, Start, Unavailable, WorktreeContext } from '../revision.js';
import { RemadeFiles } from '../start/remade-files.js';
import { findUnsupplied, Needs } from './needs.js';
import { type CheckedOut, type Commit, setUpWorktree } from './set-up.js';

interface Prepared {
  tested: TestedPackage;
  location: PackageLocation;
  /** From the worktree's root. */
  dir: string;
  needs: Needs;
}

/** What a batch was seen to do. `files` are those of the absolute paths in `opened` that lie in the worktree. */
interface Use {
  opened: string[];
  files: string[];
  written: string[];
}

const NO_USE: Use = { opened: [], files: [], written: [] };

/**
 * A commit in a temporary git worktree, made when the first package needs it. Packages run there side by side until a
 * test writes to it. From then on they take turns, since it can be put back only while none runs.
 */
export class Worktree implements Revision {
  private readonly checkedOut: () => Promise<CheckedOut> = lazy(async () =>
    setUpWorktree(await this.findCommit(), this.context),
  );
  private readonly prepared = memoised((tested: TestedPackage) => this.prepare(tested).catch(asNotRun));
  private readonly inTurn = pLimit(1);
  private readonly running = new Set<Promise<unknown>>();
  private started: number = 0;
  /** Ignored files and folders that are to be copied before the next batch. */
  private readonly wanted = new Set<string>();
  private readonly remade = lazy(() => new RemadeFiles(this.context.scratch));
  private isWrittenTo: boolean = false;
  private isUsedUnseen: boolean = false;

  constructor(
    private readonly context: WorktreeContext,
    private readonly findCommit: () => Promise<Commit>,
  ) {}

  async locate(tested: TestedPackage): Promise<PackageLocation | Unavailable> {
    const prepared = await this.prepared(tested);
    return 'location' in prepared ? prepared.location : prepared;
  }

  /** For a caller that runs the tests itself, and so has nothing undone between runs. */
  async makeReady(
    tested: TestedPackage,
  ): Promise<{ location: PackageLocation; untrusted: string | undefined } | Unavailable> {
    const prepared = await this.prepared(tested);
    if (!('location' in prepared)) return prepared;
    this.isUsedUnseen = true;
    return { location: prepared.location, untrusted: await this.findUntrusted(prepared) };
  }

  async run(tested: TestedPackage, runTests: RunTests, others: TestedPackage[] = []): Promise<Batch> {
    const prepared = await this.prepared(tested);
    if (!('location' in prepared)) return prepared;
    const located = await Promise.all(others.map(async (other) => [other, await this.locate(other)] as const));
    const locations = new Map(
      located.flatMap(([other, found]) => ('target' in found ? [[other, found] as const] : [])),
    );
    const { folder } = await this.checkedOut();
    const begin = async (): Promise<{ batch: Promise<Batch> }> => {
      if (this.isUsedUnseen) this.isWrittenTo ||= folder.look().files.length > 0;
      this.isUsedUnseen = false;
      if (this.remade().isDue(tested)) {
        await this.runTrial(prepared, runTests, locations);
        return { batch: Promise.resolve({ runs: [] }) };
      }
      if (this.isWrittenTo || this.wanted.size > 0) await this.putBack();
      const batch = this.runBatch(prepared, runTests, locations, this.isWrittenTo);
      const ended = batch.catch(() => {}).finally(() => this.running.delete(ended));
      this.running.add(ended);
      return { batch };
    };
    return this.inTurn(begin)
      .then(({ batch }) => batch)
      .catch(asNotRun);
  }

  private async runBatch(
    prepared: Prepared,
    runTests: RunTests,
    others: Start['others'],
    hasItsTurn: boolean,
  ): Promise<Batch> {
    const wasAlone = this.running.size === 0;
    const number = ++this.started;
    const { commit, folder, watch, ignored } = await this.checkedOut();
    const reset = async (): Promise<boolean> => (hasItsTurn ? (await folder.reset(), true) : folder.seemsUntouched());
    folder.expectWritesTo(prepared.dir);
    const isBase = !commit.isHead && !commit.checkOut;
    const { runs, opened } = await runTests({ location: prepared.location, others, isBase, reset });
    const { files: written, wereUnexpected } = (await watch?.isQuiet())
      ? { files: [], wereUnexpected: false }
      : folder.look();
    this.isWrittenTo ||= written.length > 0;
    const files = folder.findInside(opened);
    const lacked = [...ignored.waiting]
      .filter(([, group]) => files.some((file) => group.has(file)))
      .map(([top]) => top);
    for (const top of lacked) this.wanted.add(top);
    const hadCompany = !wasAlone || this.started > number;
    if (lacked.length > 0 || (written.length > 0 && hadCompany)) return { runs: [] };
    if (isBase && runs.some(({ result }) => result.outcome === 'fail')) {
      // What TestMain or a child process opens is known only by its name in the source.
      const fromHead = [...files, ...prepared.needs.named].filter((file) => ignored.supplied.has(file));
      if (this.remade().plan(prepared.tested, fromHead)) return { runs: [] };
    }
    const untrusted = await this.findUntrusted(prepared, { opened, files, written });
    const maySeeLeftovers = hasItsTurn ? wereUnexpected : written.length > 0;
    return { runs: maySeeLeftovers ? runs.slice(0, 1) : runs, ...(untrusted && { untrusted }) };
  }

  /** One process, which counts for nothing, with the worktree to itself. See RemadeFiles. */
  private async runTrial({ tested, location }: Prepared, runTests: RunTests, others: Start['others']): Promise<void> {
    const { folder } = await this.checkedOut();
    await this.putBack();
    const endTrial = this.remade().beginTrial(tested, folder);
    try {
      const { runs, opened } = await runTests({ location, others, isBase: true, reset: () => Promise.resolve(false) });
      if (runs.length > 0) endTrial?.(opened);
    } finally {
      folder.look();
      await folder.resetForBatch();
    }
    folder.fill(this.remade().files);
  }

  /** Waits until nothing runs, undoes what tests wrote, and adds the ignored files that have come to be wanted. */
  private async putBack(): Promise<void> {
    const { folder, ignored } = await this.checkedOut();
    await Promise.all(this.running);
    await folder.resetForBatch();
    for (const top of this.wanted) if (ignored.waiting.has(top)) ignored.supply(top);
    this.wanted.clear();
  }

  private async findUntrusted(
    { needs }: Prepared,
    { opened, files, written }: Use = NO_USE,
  ): Promise<string | undefined> {
    const checkedOut = await this.checkedOut();
    const { commit } = checkedOut;
    const lack = (await needs.findLack(files, written)) ?? findUnsupplied(checkedOut, opened, this.context.startedAt);
    return commit.untrusted ?? (lack && `${commit.isHead || commit.checkOut ? commit.name : 'the base'} lacks ${lack}`);
  }

  private async prepare(tested: TestedPackage): Promise<Prepared | Unavailable> {
    const checkedOut = await this.checkedOut();
    const { commit, repository, ignored } = checkedOut;
    const headDir = tested.dir && pathInside(repository.root, tested.dir);
    if (!headDir) {
      return { notRun: 'its package lies outside the repository, so it has no base; run it from its own' };
    }
    if (tested.go.modFile === '') {
      return { notRun: "outside a Go module the base would import the head's code; add a go.mod" };
    }
    const dir = await commit.dirOf(headDir);
    const folder = path.join(checkedOut.folder.root, dir);
    const hasTestsIn = (place: string): boolean => listTestFiles(place).length > 0;
    if (!exists(folder) || (hasTestsIn(tested.dir ?? '') && !hasTestsIn(folder))) return { absent: true };
    const needs = await Needs.find(
      checkedOut,
      { folder, dir: headDir, searchPath: tested.job.env.PATH },
      this.context.findReaching,
    );
    for (const top of needs.listWaiting()) this.wanted.add(top);
    const moved = dir === headDir ? [] : [...ignored.groups.keys()].filter((top) => isWithin(top, headDir));
    // Its build must not see what a test has written either.
    if (this.wanted.size > 0 || moved.length > 0 || this.isWrittenTo) {
      await this.inTurn(async () => {
        await this.putBack();
        for (const top of moved) ignored.supply(top, (file) => joinPath(dir, below(file, headDir)));
      });
    }
    return { tested, location: await locateIn(checkedOut, tested, folder), dir, needs };
  }
}

async function locateIn(
  { repository, relocation }: CheckedOut,
  tested: TestedPackage,
  dir: string,
): Promise<PackageLocation> {
  const { job, go, testFlags } = tested;
  const cwd = [relocation.path(job.cwd)].find((folder) => folder !== job.cwd && exists(folder)) ?? dir;
  const workInside = go.workFile && pathInside(repository.root, realPath(go.workFile));
  const ownedByCommit = workInside ? !(await isIgnored(repository, workInside)) : false;
  const GOWORK = job.env.GOWORK === 'off' ? 'off' : relocation.workspace(go.workFile, ownedByCommit, cwd);
  const manifests = [relocation.path(go.modFile), ...(ownedByCommit ? [GOWORK] : [])];
  if (manifests.some((file) => relocation.namesHead(readIfPresent(file) ?? ''))) {
    throw new UserError(
      "the base's go.mod or go.work names this checkout by its absolute path, so it would run the head's code; use a relative one",
    );
  }
  const inheritedOverlay = testFlags.inherited.filter((flag) => flag.name === 'overlay');
  const flags = relocation.flags([...inheritedOverlay, ...job.args.flags], job.cwd);
  const args = { ...job.args, flags, binary: job.args.binary.map((word) => relocation.text(word)) };
  // By directory: through a workspace or a replace directive an import path could resolve to the head.
  const places =
    tested.importPath === FROM_FILES
      ? job.args.packages.map((file) => relocation.path(path.resolve(job.cwd, file)))
      : [dir];
  return {
    cwd,
    dir,
    target: places.map((place) => asPackageArgument(relativePath(cwd, place))),
    env: { ...relocation.environment(job.env), GOWORK, PWD: cwd },
    testFlags: {
      ...testFlags,
      args,
      inherited: relocation.flags(
        testFlags.inherited.filter((flag) => flag.name !== 'overlay'),
        job.cwd,
      ),
    },
  };
}

function asNotRun(error: unknown): { notRun: string } {
  if (error instanceof UserError) return { notRun: error.message };
  if (errorCode(error) || error instanceof SyntaxError) {
    return { notRun: `a temporary worktree cannot be set up: ${causeOf(error)}` };
  }
  throw error;
}
