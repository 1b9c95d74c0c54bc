import { isWorkspaceFile, moduleSetBy } from '../../go/file-kinds.js';
import type { SourceFacts } from '../../go/source-facts.js';
import type { Graph } from '../../shared/model/selection.js';
import { isWithin } from '../../shared/util/posix-path.js';
import { FileRules, type RepositoryFacts } from './file-rules.js';
import { type AffectedDir, PackageIndex } from './package-index.js';
import { followImports } from './reach.js';

type Seed = Pick<AffectedDir, 'dir' | 'affectsImporters'>;

/**
 * The directories whose tests the files reach by a way that Go's result cache does not track. Go sees the test binary,
 * and the files in its own module that this process opens from m.Run on.
 */
export function findUntracked(files: readonly string[], graph: Graph, facts: RepositoryFacts): Set<string> {
  const index = new PackageIndex(graph, facts);
  const rules = new FileRules(index, facts);
  const effects = files.map((file) => ({ file, ...rules.effectOf(file) }));
  const affected = effects.flatMap(({ file, affected: own }) => own.map((seed) => ({ ...seed, file })));
  const { rebuilt } = followImports(affected, index, 'affected');
  const starters = index.sources.filter((source) => source.starts !== null && index.servesTests(source));
  const unseen = new Set([...starters, ...index.sources.filter(({ readsEarly }) => readsEarly)].map(({ dir }) => dir));
  const usesStarter = (dir: string): boolean =>
    index.packages
      .get(dir)
      ?.testImports.some((imported) => starters.some((one) => !one.byTest && one.dir === imported)) ?? false;
  const isUntracked = ({ dir, file, way, affectsImporters }: (typeof affected)[number]): boolean =>
    way === 'untracked' ||
    (way === 'read' &&
      (affectsImporters ||
        unseen.has(dir) ||
        usesStarter(dir) ||
        !isWithin(file, index.packages.get(dir)?.module ?? '.')));
  const isAnyInput = effects.some(
    ({ file, widens }) => widens ?? (moduleSetBy(file) !== null || isWorkspaceFile(file)),
  );
  return addImporters(index, [
    ...affected.filter(isUntracked),
    ...index.builds
      .filter(({ dir }) => rebuilt.has(dir))
      .map(({ builder, byTest }) => toSeed({ dir: builder.dir, byTest })),
    // The linker leaves main, and all that only main calls, out of a test that builds its own package.
    ...starters.filter((source) => index.mayRunGo(source) && rebuilt.has(source.dir)).map(toSeed),
    // Another process may read a file that nothing claims, or build with another version of a dependency.
    ...(isAnyInput ? starters.map(toSeed) : []),
  ]);
}

/** Where the change is not known: all that run the code of these files. */
export function findUsers(sources: readonly SourceFacts[], graph: Graph, facts: RepositoryFacts): Set<string> {
  return addImporters(new PackageIndex(graph, facts), sources.map(toSeed));
}

function toSeed({ dir, byTest }: Pick<SourceFacts, 'dir' | 'byTest'>): Seed {
  return { dir, affectsImporters: !byTest };
}

function addImporters(index: PackageIndex, seeds: Seed[]): Set<string> {
  const affected = seeds.map((seed) => ({ ...seed, file: '', why: '' }));
  return new Set(followImports(affected, index, 'affected').routes.keys());
}
