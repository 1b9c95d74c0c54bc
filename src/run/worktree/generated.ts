import fs from 'node:fs';
import path from 'node:path';
import { splitOnNul, tryGit } from '../../git/command.js';
import type { Repository } from '../../git/repository.js';
import { inTestdata, isGoInput, isProse, isSource, moduleSetBy } from '../../go/file-kinds.js';
import { readIfPresent, readStart, tryStat } from '../../shared/system/files.js';
import { groupBy, memoised } from '../../shared/util/collections.js';
import { dirOf, isWithin, joinPath, nameOf } from '../../shared/util/posix-path.js';

/** The changed file from which an ignored one may be generated. `isBuiltIn` is for source and embedded files. */
export type FindOrigin = (file: string, stats: fs.Stats, isBuiltIn: boolean) => string | undefined;

/** A //go:generate line, or one paragraph of a Makefile or a script. */
interface Recipe {
  dir: string;
  /** Each of its words, as a path from the root. */
  paths: string[];
  /** Go's generators write to their own folder or below it, and seldom name the file. */
  writesToItsFolder: boolean;
  runsOwnCode: boolean;
}

/** Some changed files, and which ignored ones may be made from them. */
interface Influence {
  from: string[];
  covers(file: string): boolean;
  /** Without it this is a guess, which data that is older than those files refutes. */
  isNamed?: boolean;
}

const RECIPE_FILES = ['Makefile', 'GNUmakefile', '*.mk', 'Taskfile.y*ml', '[Jj]ustfile', '*.sh'];
/** YAML from which no Go is generated, unless a recipe names it. */
const DEPLOYMENT_NAME =
  /(^|\/)((docker-)?compose|Chart|kustomization|skaffold|codecov|mkdocs|goreleaser|cloudbuild|\w+-pipelines)[^/]*$|(^|\/)(charts?|helm)\//;
const RUNS_OWN_CODE = /\bgo (run|build)\s+(-\S+\s+)*(\.|\S+\.go\b)/;

/** An ignored file that is made from the change is the head's work, and would carry the change's fault to the base. */
export async function traceGenerated(repository: Repository, changedFiles: string[]): Promise<FindOrigin> {
  const changed = changedFiles.filter((file) => !isProse(file) && !/(^|\/)\./.test(file));
  const read = (file: string): string => readIfPresent(path.join(repository.root, file)) ?? '';
  const code = changed.filter((file) => isSource(file) && !inTestdata(file) && !file.endsWith('_test.go'));
  const isCode = (file: string): boolean => isSource(file) && !inTestdata(file);
  const others = changed.filter((file) => !isGoInput(file));
  const isForDeployment = (file: string): boolean =>
    /\.ya?ml$/.test(file) && (DEPLOYMENT_NAME.test(file) || isKubernetesObject(read(file)));
  const influences: Influence[] = [
    ...(changed.length > 0 ? await readRecipes(repository) : []).flatMap((recipe) =>
      followRecipe(recipe, changed, code),
    ),
    // A schema, a template or a front end's source, which a tool of any kind may read.
    { from: others.filter((file) => !isForDeployment(file)), covers: () => true },
    { from: others.filter(isForDeployment), covers: (file: string) => !isCode(file) },
    ...[...groupBy(changed.filter(inTestdata), testdataOf)].map(([folder, from]) => ({
      from,
      covers: (file: string) => isWithin(file, folder),
    })),
    // Source is also generated from the Go beside it or that it imports, by a version that go.mod sets, or by a program.
    ...[...groupBy(code, dirOf)].map(([dir, from]) => ({
      from,
      covers: (file: string) =>
        isCode(file) && (dirOf(file) === dir || dir === '.' || read(file).includes(`/${nameOf(dir)}"`)),
    })),
    { from: changed.filter((file) => moduleSetBy(file) !== null), covers: isCode },
    {
      from: code.filter((file) => /^package main\b/m.test(readStart(path.join(repository.root, file), 4096))),
      covers: isCode,
    },
    {
      from: changed.filter((file) => file.endsWith('_test.go')),
      covers: (file: string) => file.endsWith('_test.go') && changed.some((other) => dirOf(other) === dirOf(file)),
    },
  ].filter(({ from }) => from.length > 0);
  const findOldest = memoised(({ from }: Influence) =>
    from
      .map((file) => ({ file, savedAt: tryStat(path.join(repository.root, file))?.mtimeMs ?? 0 }))
      .reduce((one, other) => (other.savedAt < one.savedAt ? other : one)),
  );
  return (file, stats, isBuiltIn) => {
    const found = influences.find(
      (one) => (one.isNamed || isBuiltIn || findOldest(one).savedAt <= stats.mtimeMs) && one.covers(file),
    );
    return found && findOldest(found).file;
  };
}

function followRecipe(recipe: Recipe, changed: string[], code: string[]): Influence[] {
  const { dir, paths, writesToItsFolder, runsOwnCode } = recipe;
  const isNamed = (file: string): boolean => paths.some((place) => isWithin(file, place));
  const covers = (file: string): boolean => isNamed(file) || (writesToItsFolder && isWithin(file, dir));
  return [
    { from: changed.filter(isNamed), covers, isNamed: true },
    { from: code.filter((file) => runsOwnCode || (writesToItsFolder && dirOf(file) === dir)), covers },
  ];
}

const readRecipes = memoised(async (repository: Repository): Promise<Recipe[]> => {
  const grep = ['grep', '--untracked', '--no-recurse-submodules', '--no-color', '-lzF', '//go:generate', '--', '*.go'];
  const scripts = ['ls-files', '-z', '--', ...RECIPE_FILES.map((name) => `:(glob)**/${name}`)];
  const listings = await Promise.all([tryGit(repository, ...grep), tryGit(repository, ...scripts)]);
  return listings
    .flatMap((listing) => splitOnNul(listing ?? ''))
    .filter((file) => !/(^|\/)vendor\//.test(file))
    .flatMap((file) => {
      const source = readIfPresent(path.join(repository.root, file)) ?? '';
      const isGo = file.endsWith('.go');
      const texts = isGo ? (source.match(/(?<=^\/\/go:generate\s).*/gm) ?? []) : source.split(/\n\s*\n/);
      return texts.map((text) => parseRecipe(text, file, isGo));
    });
});

function parseRecipe(text: string, file: string, isGo: boolean): Recipe {
  const dir = dirOf(file);
  // A script is mostly run from the root. What follows a "*" or a "$" is not known.
  const words = text.split(/[\s"'`=,:;<>|&()]+/).map((word) => word.replace(/[^/]*[*?%$].*|\.\.\.$/s, ''));
  const paths = (isGo ? [dir] : [dir, '.']).flatMap((from) => words.map((word) => joinPath(from, word)));
  return {
    dir,
    paths: paths.filter((place) => !isWithin(dir, place)),
    writesToItsFolder: isGo,
    runsOwnCode: RUNS_OWN_CODE.test(text),
  };
}

/** Go's types may be generated from a CustomResourceDefinition. */
function isKubernetesObject(text: string): boolean {
  return /^apiVersion:/m.test(text) && /^kind:/m.test(text) && !text.includes('openAPIV3Schema');
}

function testdataOf(file: string): string {
  return /^(.*?\/)??testdata(?=\/|$)/s.exec(file)?.[0] ?? '';
}
