import { inTestdata, isHeader, isLibrary, isSource } from '../../go/file-kinds.js';
import type { NamedPath } from '../../go/named-paths.js';
import type { SourceFacts } from '../../go/source-facts.js';
import { addTo, unique } from '../../shared/util/collections.js';
import { below, dirOf, enclosingDirs, isWithin, joinPath, nameOf } from '../../shared/util/posix-path.js';
import { type AffectedDir, affectedDirs, type PackageIndex } from './package-index.js';

/** Finds the packages whose source names a file, or a folder that holds it. */
export class NamedFiles {
  private readonly relative = new Map<string, NamedPath[]>();
  private readonly rooted = new Map<string, SourceFacts[]>();
  private readonly native: { dir: string; places: string[] }[];

  constructor(private readonly index: PackageIndex) {
    for (const facts of index.sources) {
      for (const named of facts.named) {
        addTo(this.relative, ['start', 'glob'].includes(named.kind) ? dirOf(named.path) : named.path, named);
      }
      for (const name of facts.rooted) addTo(this.rooted, name.endsWith('*') ? dirOf(name) : name, facts);
    }
    this.native = index.sources
      .filter(({ dir, native }) => native.length > 0 && index.packages.has(dir))
      .map(({ dir, native }) => ({ dir, places: native }));
  }

  /** An `ignored` file needs a more exact name than others do. */
  packagesNaming(file: string, ignored: boolean): AffectedDir[] {
    const namers = [...this.findByRelativePath(file, ignored), ...this.findFromRoot(file, ignored)];
    const tests = namers.filter(({ byTest }) => byTest);
    const code = namers.filter(({ byTest }) => !byTest && !file.endsWith('.go'));
    return [
      ...affectedDirs(tests, false, 'its tests name a path that may lead to it', 'read'),
      ...affectedDirs(code, true, 'names a path that may lead to it', 'read'),
      ...affectedDirs(this.findInCCode(file), true, 'its C code may include or link it', 'untracked'),
    ];
  }

  private findByRelativePath(file: string, ignored: boolean): NamedPath[] {
    const isOwnData = ({ dir, path, byTest }: NamedPath): boolean => {
      if (isSource(file)) return path === file;
      if (byTest || path === file) return true;
      // Outside tests a word such as "docs" or "api" is seldom meant as the folder of that name.
      if (ignored && (dir === '.' || path === dir)) return false;
      return path === dir ? this.index.nearestPackage(file)?.dir === dir : !this.isPackageFolder(path);
    };
    const applies = (named: NamedPath): boolean => {
      switch (named.kind) {
        case 'own':
          return isOwnData(named);
        case 'outside':
          return true;
        case 'above':
          return !ignored;
        case 'start':
          return file.startsWith(named.path);
        case 'glob':
          return dirOf(file) === dirOf(named.path) && file.endsWith(nameOf(named.path).slice(1));
      }
    };
    return [file, ...enclosingDirs(file)].flatMap((path) => this.relative.get(path) ?? []).filter(applies);
  }

  /** As in filepath.Join(root, "go.mod"), or after a change of directory. */
  private findFromRoot(file: string, ignored: boolean): SourceFacts[] {
    if (file.endsWith('.go')) return [];
    return unique(['.', this.index.moduleHolding(file)?.dir ?? '.']).flatMap((root) =>
      [file, ...enclosingDirs(file)]
        .filter((place) => place !== root && isWithin(place, root) && !this.isPackageFolder(place))
        .flatMap((place) => {
          const name = below(place, root);
          const isBareWord = place !== file && /^\w+$/.test(name);
          const [first = ''] = name.split('/');
          return (this.rooted.get(name) ?? []).filter(
            ({ dir, servesTests }) =>
              // Where the package has a folder of that name, such as testdata, it means its own.
              !this.index.holdsFiles(joinPath(dir, first)) &&
              (servesTests || !(isBareWord && (ignored || inTestdata(file)))),
          );
        }),
    );
  }

  /** A header can include any other, so only the libraries are told apart. */
  private findInCCode(file: string): { dir: string }[] {
    const isNative = isLibrary(file) || (isSource(file) && !file.endsWith('.go'));
    return this.native.filter(
      ({ places }) =>
        (isHeader(file) && places.some((place) => this.index.holdsFiles(place))) ||
        places.some((place) => place === file || (isNative && isWithin(file, place))),
    );
  }

  private isPackageFolder(place: string): boolean {
    return this.index.dirsWithin(place).length > 0;
  }
}
