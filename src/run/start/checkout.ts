import path from 'node:path';
import { GitUnavailable, orUnavailable } from '../../git/command.js';
import { isLargeCheckout } from '../../git/git-dir.js';
import { isProse } from '../../go/file-kinds.js';
import { targetOf, type TestedPackage } from '../../go/packages.js';
import type { RunOutcome } from '../../shared/model/evidence.js';
import { listFolder, pathInside, realPath } from '../../shared/system/files.js';
import { lazy, memoised, remembered } from '../../shared/util/collections.js';
import { dirOf, isWithin } from '../../shared/util/posix-path.js';
import type { Batch, PackageLocation, Revision, RunTests, WorktreeContext } from '../revision.js';
import { findEditedBuildInput, listEditedData } from './first-pass-edits.js';
import { Leftovers, type Look } from './leftovers.js';
import { findNamedByPackage, isAmong } from './named-files.js';
import { watchIfLarge } from './write-watch.js';

/** The folder that holds a package and all that its tests may read: the repository, or without git the module. */
interface Tree {
  root: string;
  hasGit: boolean;
  leftovers: Leftovers;
  latest?: Look;
}

type Edited = Required<Pick<RunOutcome, 'editedFile'>> & Pick<RunOutcome, 'editedInFirstPass'>;

/** The user's checkout as it was at the start. Once a file that a package may read has changed, that is a copy. */
export class Checkout implements Revision {
  readonly locationOf: (tested: TestedPackage) => PackageLocation = memoised((tested: TestedPackage) => {
    const { job, dir, testFlags } = tested;
    return { cwd: job.cwd, env: job.env, dir: dir ?? job.cwd, target: targetOf(tested), testFlags };
  });
  private readonly copy = lazy(async () => (await import('../worktree/commits.js')).copyOfHead(this.context));
  private readonly trees = new Map<string, Tree>();
  private readonly edited = new Map<TestedPackage, Edited>();
  /** The first look after each package's first pass, which cannot have seen what changes later. */
  private readonly firstLooks = new Map<TestedPackage, Look>();
  private readonly named = new Map<TestedPackage, Set<string>>();

  constructor(private readonly context: WorktreeContext) {}

  locate(tested: TestedPackage): Promise<PackageLocation> {
    return Promise.resolve(this.locationOf(tested));
  }

  async run(tested: TestedPackage, runTests: RunTests, others: TestedPackage[] = []): Promise<Batch> {
    const tree = await this.findTree(tested);
    const packages = [tested, ...others];
    let edited = this.edited.get(tested);
    if (!edited) {
      const before = await this.lookBefore(tested, tree);
      edited = await this.findEdited(packages, tree, before, []);
      if (!edited || !tree.hasGit) {
        const { runs, opened } = await this.runInPlace(packages, tree, before, runTests);
        // A file that changed while the tests ran may have been read either way, so then the runs are not kept.
        edited = await this.findEdited(packages, tree, tree.latest ?? before, opened);
        if (!edited) return { runs };
        // Without git nothing can be copied.
        if (!tree.hasGit) return { runs, untrusted: changedMeanwhile(edited.editedFile) };
      }
    }
    return this.runInCopy(tested, runTests, others, edited);
  }

  /**
   * Nothing can be put back here, so the batch ends once a folder that tests write to has other files. Were one to make
   * a file and the next to remove it, the look after the batch would not find it.
   */
  private async runInPlace(
    [tested, ...others]: TestedPackage[],
    tree: Tree,
    before: Look,
    runTests: RunTests,
  ): ReturnType<RunTests> {
    const listNames = (): string =>
      JSON.stringify([...before.folders.keys()].map((folder) => listFolder(path.join(tree.root, folder))));
    const names = listNames();
    const { runs, opened } = await runTests({
      location: this.locationOf(tested as TestedPackage),
      others: new Map(others.map((other) => [other, this.locationOf(other)])),
      reset: () => Promise.resolve(listNames() === names),
    });
    const wereAllWatched = [...(await this.look(tree)).folders.keys()].every((folder) => before.folders.has(folder));
    return { runs: wereAllWatched ? runs : runs.slice(0, 1), opened };
  }

  private async runInCopy(
    tested: TestedPackage,
    runTests: RunTests,
    others: TestedPackage[],
    edited: Edited,
  ): Promise<Batch> {
    const batch = await (await this.copy()).run(tested, runTests, others);
    // The checkout did build, so what does not build in the copy is the copy's fault.
    const isBuilt = batch.runs?.every(({ result }) => result.hardFailures.every(({ verdict }) => verdict !== 'build'));
    if (isBuilt) return { ...batch, ...edited };
    const cause = batch.notRun ?? batch.untrusted ?? 'the package does not build in a copy of the checkout as it was';
    return { notRun: `${changedMeanwhile(edited.editedFile)} (${cause})` };
  }

  private async findTree(tested: TestedPackage): Promise<Tree> {
    const { change, startedAt, lifetime } = this.context;
    const snapshot = await change.snapshot().catch(orUnavailable);
    const { dir } = this.locationOf(tested);
    const hasGit = !(snapshot instanceof GitUnavailable) && pathInside(this.context.root ?? '', dir) !== null;
    const module = [path.dirname(realPath(tested.go.modFile || dir))].find(
      (one) => tested.go.modFile && pathInside(one, dir),
    );
    const root = (hasGit ? this.context.root : module) ?? dir;
    return remembered(this.trees, root, () => {
      const leftovers = new Leftovers(
        root,
        change.classifyFrom(root),
        startedAt,
        hasGit ? snapshot : null,
        watchIfLarge(root, lifetime),
      );
      return { root, hasGit, leftovers };
    });
  }

  /** It only saves a run that would be thrown away, so in a large checkout the package's own folder will do. */
  private lookBefore(tested: TestedPackage, tree: Tree): Promise<Look> | Look {
    if (tree.latest && tree.latest.at > tested.endedAt) return tree.latest;
    const dir = pathInside(tree.root, this.locationOf(tested).dir) ?? '.';
    if (!isLargeCheckout(tree.root) || !tree.leftovers.seemsUntouched(dir)) return this.look(tree);
    return tree.latest ?? { at: 0, files: [], edits: [], folders: new Map() };
  }

  private async look(tree: Tree): Promise<Look> {
    const look = await tree.leftovers.look();
    if (look.at >= (tree.latest?.at ?? 0)) tree.latest = look;
    return look;
  }

  /** The first package's is remembered, since its tests never run in the checkout again. */
  private async findEdited(
    packages: TestedPackage[],
    tree: Tree,
    look: Look,
    opened: string[],
  ): Promise<Edited | undefined> {
    for (const tested of packages) if (look.at > tested.endedAt) remembered(this.firstLooks, tested, () => look);
    for (const tested of look.files.length > 0 ? packages : []) {
      const findRead = (files: string[]): Promise<string | undefined> => this.findRead(files, tested, tree, opened);
      const editedFile = await findRead(look.files);
      if (editedFile === undefined) continue;
      if (tested !== packages[0] || !tree.hasGit) return { editedFile };
      const first = this.firstLooks.get(tested) ?? (await this.look(tree));
      const editedInFirstPass =
        (await findEditedBuildInput(first, tested, tree.root, this.context)) ??
        (await findRead(listEditedData(first, tested, tree.root)));
      const edited = { editedFile, ...(editedInFirstPass !== undefined && { editedInFirstPass }) };
      this.edited.set(tested, edited);
      return edited;
    }
    return undefined;
  }

  /** One of these files that the package may read. Selection passes over Markdown and over a path from the root. */
  private async findRead(
    files: string[],
    tested: TestedPackage,
    tree: Tree,
    opened: string[],
  ): Promise<string | undefined> {
    const { dir: folder } = this.locationOf(tested);
    const dir = pathInside(tree.root, folder) ?? '.';
    const named = remembered(this.named, tested, () => findNamedByPackage(folder, dir));
    const roots = [tree.root, ...this.context.linkedRoots];
    const seen = new Set(opened.flatMap((file) => roots.flatMap((root) => pathInside(root, file) ?? [])));
    const isNear = (file: string): boolean =>
      dirOf(file) === dir || (isWithin(file, dir) && (isProse(file) || !tree.hasGit));
    return (
      // A test file goes first, since it casts doubt on what was read of the package's TestMain.
      files.find((file) => file.endsWith('_test.go') && dirOf(file) === dir) ??
      files.find((file) => seen.has(file) || isAmong(file, named)) ??
      files.find((file) => isNear(file) || seen.has(dirOf(file))) ??
      (tree.hasGit ? this.context.findReaching(files, dir) : undefined)
    );
  }
}

function changedMeanwhile(file: string): string {
  return `${file} changed during the run; if a test rewrote it, check the new content, and then run again`;
}
