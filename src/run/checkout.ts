import path from 'node:path';
import pLimit from 'p-limit';
import { GitUnavailable, orUnavailable } from '../git/command.js';
import type { Edit, Snapshot } from '../git/snapshot.js';
import { isGoInput, isSource } from '../go/file-kinds.js';
import { targetOf, type TestedPackage } from '../go/packages.js';
import { pathLiteralsIn } from '../go/source/literals.js';
import type { RunOutcome } from '../shared/model/evidence.js';
import { listFolder, pathInside, readIfPresent, tryStat } from '../shared/system/files.js';
import { lazy, memoised } from '../shared/util/collections.js';
import { below, dirOf, isWithin } from '../shared/util/posix-path.js';
import type { Batch, PackageLocation, Revision, RunTests } from './revision.js';
import type { WorktreeContext } from './worktree/worktree.js';

/** Files of these names hold what a test expects, wherever they lie. */
const EXPECTED_OUTPUT = /golden|snap|expected|approved/i;

/** The user's checkout as it was at the start. Once a file that can reach a package has changed, that is a copy. */
export class Checkout implements Revision {
  readonly locationOf: (tested: TestedPackage) => PackageLocation = memoised((tested: TestedPackage) => {
    const { job, dir, testFlags } = tested;
    return { cwd: job.cwd, env: job.env, dir: dir ?? job.cwd, target: targetOf(tested), testFlags };
  });
  private readonly copy = lazy(async () => (await import('./worktree/commits.js')).copyOfHead(this.context));
  /** One package's tests may rewrite what another's read, and the copy is put back only between runs. */
  private readonly inTurn = pLimit(1);
  private readonly checked = new Set<TestedPackage>();
  private readonly movedToCopy = new Map<TestedPackage, Pick<RunOutcome, 'editedFile' | 'untrusted' | 'notRun'>>();

  constructor(private readonly context: WorktreeContext) {}

  locate(tested: TestedPackage): Promise<PackageLocation> {
    return Promise.resolve(this.locationOf(tested));
  }

  async run(tested: TestedPackage, runTests: RunTests): Promise<Batch> {
    const snapshot = await this.context.change.snapshot().catch(orUnavailable);
    const dir = tested.dir && pathInside(this.context.root ?? '', tested.dir);
    if (snapshot instanceof GitUnavailable || dir === null) return this.runWithoutGit(tested, runTests);
    if (!this.checked.has(tested)) await this.checkForEdits(tested, dir, snapshot);
    if (!this.movedToCopy.has(tested)) {
      const runs = await runTests(this.locationOf(tested));
      // A file that changed while the tests ran may have been read either way, so then the run is not kept.
      await this.checkForEdits(tested, dir, snapshot);
      if (!this.movedToCopy.has(tested)) return { runs };
    }
    return this.runInCopy(tested, runTests);
  }

  private async checkForEdits(tested: TestedPackage, dir: string, snapshot: Snapshot): Promise<void> {
    const { change, findReaching } = this.context;
    this.checked.add(tested);
    // As with the log that `tee` writes.
    const isGrowingLog = ({ file, wasAppendedTo }: Edit): boolean => wasAppendedTo && !isGoInput(file);
    const mayBeRead = (edit: Edit): boolean =>
      edit.isTracked || EXPECTED_OUTPUT.test(edit.file) || !(change.isLitter(edit.file) || isGrowingLog(edit));
    const edits = (await snapshot.edits()).filter((edit) => !change.isOutput(edit.file) && mayBeRead(edit));
    const reaching = async (some: Edit[]): Promise<string | undefined> => {
      const files = some.map(({ file }) => file);
      return (await findReaching(files, dir)) ?? expectedByTests(files, this.context.root ?? '', dir);
    };
    // A test file goes first, since it casts doubt on what was read of the package's TestMain.
    const editedFile =
      edits.find(({ file }) => file.endsWith('_test.go') && dirOf(file) === dir)?.file ?? (await reaching(edits));
    if (editedFile === undefined) return;
    const lost = await reaching(edits.filter(({ isRestorable }) => !isRestorable));
    // Source is read before the first pass starts, and data until it ends. It may then have failed on the new content.
    const seen = await reaching(
      edits.filter(({ file, isTracked, changedAt }) =>
        isSource(file) ? changedAt <= tested.startedAt : isTracked && changedAt <= tested.endedAt,
      ),
    );
    this.movedToCopy.set(tested, {
      editedFile,
      ...(lost !== undefined && { notRun: changedMeanwhile(lost) }),
      ...(seen !== undefined && { untrusted: changedMeanwhile(seen) }),
    });
  }

  private async runInCopy(tested: TestedPackage, runTests: RunTests): Promise<Batch> {
    const moved = this.movedToCopy.get(tested) ?? {};
    if (moved.notRun) return moved;
    const outcome = await this.inTurn(async () => (await this.copy()).run(tested, runTests));
    // The checkout did build, so what does not build in the copy is the copy's fault.
    const isBuilt = outcome.runs?.every(({ result }) =>
      result.hardFailures.every(({ verdict }) => verdict !== 'build'),
    );
    if (isBuilt) return { ...outcome, ...moved };
    const cause = outcome.notRun ?? 'the package does not build in a copy of the checkout as it was';
    return { notRun: `${changedMeanwhile(moved.editedFile ?? '')} (${cause})` };
  }

  /** Without git nothing can be copied, and only the package's own sources and expected outputs can be watched. */
  private async runWithoutGit(tested: TestedPackage, runTests: RunTests): Promise<Batch> {
    const location = this.locationOf(tested);
    const runs = await runTests(location);
    const isWatched = (file: string): boolean => isGoInput(file) || EXPECTED_OUTPUT.test(file);
    const files = listFolder(location.dir).filter(isWatched);
    for (const file of files) {
      const stats = tryStat(path.join(location.dir, file));
      if (stats?.isDirectory()) {
        files.push(...listFolder(path.join(location.dir, file)).map((name) => `${file}/${name}`));
      } else if (stats && stats.ctimeMs >= this.context.startedAt) return { runs, untrusted: changedMeanwhile(file) };
    }
    return { runs };
  }
}

/** Selection passes over Markdown, and over a path that a test builds from the root, as for generated docs. */
function expectedByTests(files: string[], root: string, dir: string): string | undefined {
  if (files.length === 0) return undefined;
  const endings = listFolder(path.join(root, dir))
    .filter((name) => name.endsWith('_test.go'))
    .flatMap((name) => pathLiteralsIn(readIfPresent(path.join(root, dir, name)) ?? ''))
    .map((text) => `/${text.replace(/^\.?\//, '')}`);
  return files.find(
    (file) =>
      (isWithin(file, dir) && !isSource(file) && EXPECTED_OUTPUT.test(below(file, dir))) ||
      endings.some((ending) => `/${file}`.endsWith(ending)),
  );
}

function changedMeanwhile(file: string): string {
  return `${file} changed during the run; if a test rewrote it, check the new content, and then run again`;
}
