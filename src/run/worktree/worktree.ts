import path from 'node:path';
import pLimit from 'p-limit';
import type { Change } from '../../git/change.js';
import { isIgnored } from '../../git/changes.js';
import type { Repository } from '../../git/repository.js';
import { Snapshot } from '../../git/snapshot.js';
import { type AddedWorktree, addWorktree } from '../../git/worktree.js';
import { FROM_FILES, type TestedPackage } from '../../go/packages.js';
import { listTestFiles } from '../../go/test-functions.js';
import { causeOf, exists, pathInside, readIfPresent, realPath, relativePath } from '../../shared/system/files.js';
import type { Lifetime } from '../../shared/system/lifetime.js';
import type { Scratch } from '../../shared/system/private-folders.js';
import { lazy, memoised } from '../../shared/util/collections.js';
import { errorCode, UserError } from '../../shared/util/errors.js';
import { asPackageArgument, isWithin } from '../../shared/util/posix-path.js';
import type { Batch, FindReaching, PackageLocation, Revision, RunTests, Unavailable } from '../revision.js';
import { lendEmbedded, type Loan, planLoan } from './lend-ignored.js';
import { repairLinks } from './links.js';
import { Relocation } from './relocate.js';
import { supplyFiles } from './supply.js';

export interface WorktreeContext {
  change: Change;
  /** The checkout's root, and the same under the name by which the user's shell reached it, if that is a link. */
  root: string | null;
  linkedRoots: string[];
  startedAt: number;
  findReaching: FindReaching;
  scratch: Scratch;
  lifetime: Lifetime;
  onCheckedOut(root: string): void;
}

/** What a worktree is to hold. */
export interface Commit {
  sha: string;
  /** For messages. */
  name: string;
  /** The files in which it differs from the checkout. */
  changedFiles: string[];
  /** It is the checkout's own code, so it may also have the source and programs that git ignores. */
  isHead: boolean;
  /** Why it may be the wrong commit. */
  untrusted: string | undefined;
  /** In place of a new worktree. */
  checkOut?: () => Promise<AddedWorktree>;
  /** Where it has the package that the checkout has in `dir`. */
  dirOf(dir: string): Promise<string>;
  setUp(root: string, relocation: Relocation): Promise<void>;
}

interface CheckedOut {
  commit: Commit;
  repository: Repository;
  root: string;
  relocation: Relocation;
  snapshot: Snapshot;
  /** What the checkout has and this lacks, each with the fix. */
  missing: Map<string, string>;
}

interface Prepared {
  location: PackageLocation;
  /** From the worktree's root. */
  dir: string;
  loan: Loan;
  untrusted: string | undefined;
}

/** A commit in a temporary git worktree, made when the first package needs it. */
export class Worktree implements Revision {
  private readonly checkedOut: () => Promise<CheckedOut> = lazy(() => this.checkOut());
  private readonly prepared = memoised((tested: TestedPackage) => this.prepare(tested).catch(asNotRun));
  private readonly running = new Set<Prepared>();
  private readonly copies = new Map<string, number | undefined>();
  private readonly inTurn = pLimit(1);
  private isUsed: boolean = false;

  constructor(
    private readonly context: WorktreeContext,
    private readonly findCommit: () => Promise<Commit>,
  ) {}

  async locate(tested: TestedPackage): Promise<PackageLocation | Unavailable> {
    const prepared = await this.prepared(tested);
    return 'location' in prepared ? prepared.location : prepared;
  }

  /** For a caller that runs the tests itself, and so has nothing undone between runs. */
  async makeReady(tested: TestedPackage): Promise<Pick<Prepared, 'location' | 'untrusted'> | Unavailable> {
    const prepared = await this.prepared(tested);
    if (!('location' in prepared)) return prepared;
    this.isUsed = true;
    return Promise.resolve()
      .then(() => (prepared.loan.lend(), prepared))
      .catch(asNotRun);
  }

  async run(tested: TestedPackage, runTests: RunTests): Promise<Batch> {
    const prepared = await this.prepared(tested);
    if (!('location' in prepared)) return prepared;
    const { location, untrusted } = prepared;
    try {
      const trouble = await this.inTurn(() => this.reset(prepared)).catch(asNotRun);
      return trouble ?? { runs: await runTests(location), ...(untrusted && { untrusted }) };
    } finally {
      this.running.delete(prepared);
    }
  }

  /** Undoes what earlier runs wrote, such as a golden file, except in the packages that are running now. */
  private async reset(own: Prepared): Promise<undefined> {
    const { snapshot } = await this.checkedOut();
    const isInUse = (file: string): boolean =>
      [...this.running].some(({ dir }) => isWithin(file, dir) && !(isWithin(own.dir, dir) && isWithin(file, own.dir)));
    if (this.isUsed) await snapshot.undo((await snapshot.edits()).filter(({ file }) => !isInUse(file)));
    this.isUsed = true;
    this.running.add(own);
    own.loan.lend();
  }

  private async checkOut(): Promise<CheckedOut> {
    const { change, linkedRoots, scratch, lifetime } = this.context;
    const commit = await this.findCommit();
    const { sha, name, changedFiles, isHead } = commit;
    const repository = { ...(await change.repository), signal: lifetime.signal };
    const { root, missingSubmodules } = await (commit.checkOut?.() ?? addWorktree(repository, sha, lifetime)).catch(
      (error: unknown) => {
        throw new UserError(`${name} cannot be checked out: ${causeOf(error)}`);
      },
    );
    this.context.onCheckedOut(root);
    const relocation = new Relocation(
      { heads: [repository.root, ...linkedRoots], base: root, changedFiles, isHead },
      scratch,
    );
    const findMissing = await supplyFiles(repository, root, isHead);
    await repairLinks(repository, root, relocation, true);
    await commit.setUp(root, relocation);
    await repairLinks(repository, root, relocation, false);
    const unlent = await lendEmbedded(repository, root, isHead);
    const missing = new Map([...missingSubmodules, ...findMissing(), ...unlent]);
    return {
      commit,
      repository,
      root,
      relocation,
      missing,
      snapshot: await Snapshot.take({ ...repository, root, head: sha }),
    };
  }

  private async prepare(tested: TestedPackage): Promise<Prepared | Unavailable> {
    const checkedOut = await this.checkedOut();
    const { commit, repository, root, missing } = checkedOut;
    const headDir = tested.dir && pathInside(repository.root, tested.dir);
    if (!headDir) {
      return { notRun: 'its package lies outside the repository, so it has no base; run it from its own' };
    }
    if (tested.go.modFile === '') {
      return { notRun: "outside a Go module the base would import the head's code; add a go.mod" };
    }
    const dir = await commit.dirOf(headDir);
    const hasTestsIn = (place: string): boolean => listTestFiles(place).length > 0;
    if (!exists(path.join(root, dir)) || (hasTestsIn(tested.dir ?? '') && !hasTestsIn(path.join(root, dir)))) {
      return { absent: true };
    }
    const { change, startedAt, findReaching } = this.context;
    const [location, loan, lacked] = await Promise.all([
      locateIn(checkedOut, tested, path.join(root, dir)),
      planLoan({
        repository,
        change,
        startedAt,
        root,
        relocation: checkedOut.relocation,
        headDir,
        dir,
        isHead: commit.isHead,
        searchPath: tested.job.env.PATH,
        copies: this.copies,
      }),
      findReaching([...missing.keys()], headDir),
    ]);
    const lack = loan.lack ?? (lacked === undefined ? undefined : `${lacked}: ${missing.get(lacked)}`);
    return {
      location,
      dir,
      loan,
      untrusted:
        commit.untrusted ?? (lack && `${commit.isHead || commit.checkOut ? commit.name : 'the base'} lacks ${lack}`),
    };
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
