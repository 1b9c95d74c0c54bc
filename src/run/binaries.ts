import { buildCommand } from '../go/command-line.js';
import type { TestedPackage } from '../go/packages.js';
import { readGoEnvironment, runGoTest } from '../go/toolchain.js';
import { tryStat } from '../shared/system/files.js';
import type { Scratch } from '../shared/system/private-folders.js';
import { remembered } from '../shared/util/collections.js';
import type { PackageLocation } from './revision.js';
import { canStartBinaries, isIntact, testBinary, type TestBinary } from './test-binary.js';
import { type KeptBinary, WorkDir } from './work-dir.js';

/** Each package's test binary, wherever it runs. Null leaves it to `go test`, which also says why it does not build. */
export class Binaries {
  private readonly byPackage = new Map<TestedPackage, Map<PackageLocation, Promise<TestBinary | null>>>();

  /** `signal` is the run's: a build that one step began serves the next. */
  constructor(
    private readonly scratch: Scratch,
    private readonly signal: AbortSignal,
  ) {}

  /** Later steps at this location then run the very binary that failed, unless its tests have replaced it. */
  keep(tested: TestedPackage, location: PackageLocation, kept: KeptBinary): void {
    const { go, importPath, startedAt } = tested;
    // Go gives the start in whole milliseconds.
    if ((tryStat(kept.file)?.ctimeMs ?? Infinity) > startedAt + 1) return kept.remove();
    const binary = canStartBinaries(go) ? testBinary(kept, go, { ...location, importPath }) : null;
    if (!binary) kept.remove();
    this.of(tested).set(location, Promise.resolve(binary));
  }

  async get(tested: TestedPackage, location: PackageLocation): Promise<TestBinary | null> {
    const get = (): Promise<TestBinary | null> =>
      remembered(this.of(tested), location, () => this.build(tested, location));
    const binary = await get();
    if (!binary || isIntact(binary)) return binary;
    binary.remove();
    this.of(tested).delete(location);
    return get();
  }

  /** A binary can have hundreds of megabytes. Should one be wanted after all, it is linked again. */
  remove(tested: TestedPackage): void {
    for (const binary of this.of(tested).values()) binary.then((built) => built?.remove()).catch(() => {});
    this.byPackage.delete(tested);
  }

  private of(tested: TestedPackage): Map<PackageLocation, Promise<TestBinary | null>> {
    return remembered(this.byPackage, tested, () => new Map<PackageLocation, Promise<TestBinary | null>>());
  }

  private async build(tested: TestedPackage, location: PackageLocation): Promise<TestBinary | null> {
    if (!canStartBinaries(tested.go)) return null;
    const context = { cwd: location.cwd, env: location.env, signal: this.signal };
    const work = new WorkDir(this.scratch, false);
    const { onSpawn, onWorkDir } = work;
    const [go, { packages, exit }] = await Promise.all([
      // Another commit's go.mod may ask for another toolchain.
      readGoEnvironment(context),
      runGoTest(buildCommand(location.testFlags, location.target), context, { mode: 'json', onSpawn, onWorkDir }),
    ]);
    const kept = exit === 0 && canStartBinaries(go) ? work.binaryOf(packages[0]?.package ?? '') : null;
    const remove = (): void => work.removeAll();
    const binary = kept && testBinary({ ...kept, remove }, go, { ...location, importPath: tested.importPath });
    if (!binary) remove();
    return binary;
  }
}
