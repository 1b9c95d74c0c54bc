import path from 'node:path';
import { type Clone, git, GitUnavailable, splitOnNul } from '../git/command.js';
import { isProse, isSource } from '../go/file-kinds.js';
import { findImportPath } from '../go/module.js';
import { findEarlyCode, mayReadEarly, readSourceFacts, type SourceFacts } from '../go/source-facts.js';
import { listFolder, readIfPresent } from '../shared/system/files.js';
import { groupBy, remembered, unique } from '../shared/util/collections.js';
import { dirOf, nameOf } from '../shared/util/posix-path.js';
import { escapeRegex } from '../shared/util/text.js';

/** A Go file that may read a file or start a program, and that shows no need for a fresh run by itself. */
export interface Candidate {
  file: string;
  source: string;
  /** It starts make or a shell script. */
  runsScript: boolean;
}

const IS_PROGRAM = /^package main\b/m;
const LEAVES_ITS_FOLDER = /"\.\.["/]/;

interface GoFile {
  file: string;
  source: string;
}

type NamesData = (facts: SourceFacts) => boolean;

/** Those that a second file shows to escape Go's result cache. `namesData` tells whether a path in the facts exists. */
export async function findIndirectInputs(
  candidates: Candidate[],
  clone: Clone,
  namesData: NamesData,
): Promise<SourceFacts[]> {
  const byDir = [...groupBy(candidates, ({ file }) => dirOf(file))];
  return [
    ...byDir.flatMap(([dir, own]) => findEarlyRead(own, path.join(clone.root, dir), namesData)),
    ...(await findHelpers(candidates, clone, namesData)),
  ];
}

/** As in `var data = load()`, where load stands in another file of the package. */
function findEarlyRead(own: Candidate[], folder: string, namesData: NamesData): SourceFacts[] {
  const mayHaveData = own.some(({ source }) => LEAVES_ITS_FOLDER.test(source)) || listFolder(folder).some(mayBeData);
  const code = mayHaveData ? readEarlyCode(folder) : '';
  const reader = own.find(({ file }) => !file.endsWith('_test.go')) ?? own[0];
  if (code === '' || !reader) return [];
  return [{ ...readSourceFacts(code, reader.file), readsEarly: true }].filter(namesData);
}

/** Code that only tests import and that runs make, and code that reads for another package's `var data = files.Load()`. */
async function findHelpers(candidates: Candidate[], clone: Clone, namesData: NamesData): Promise<SourceFacts[]> {
  const helpers = candidates.flatMap(({ file, source, runsScript }) => {
    const isPlain = runsScript || source.includes('"testdata');
    if (file.endsWith('_test.go') || IS_PROGRAM.test(source) || !(isPlain || LEAVES_ITS_FOLDER.test(source))) return [];
    const facts = readSourceFacts(source, file);
    const importPath = findImportPath(clone.root, facts.dir);
    return importPath && (isPlain || namesData(facts)) ? { facts, importPath, runsScript } : [];
  });
  if (helpers.length === 0) return [];
  const importers = await findImporters(unique(helpers.map(({ importPath }) => importPath)), clone);
  const earlyCode = new Map<string, string>();
  const isUsedEarly = ({ file, source }: GoFile, importPath: string): boolean => {
    const alias = new RegExp(`^(?:import)?[ \\t]+(\\w+) "${escapeRegex(importPath)}"`, 'm').exec(source)?.[1];
    const code = remembered(earlyCode, dirOf(file), () => readEarlyCode(path.join(clone.root, dirOf(file))));
    return code.includes(`${alias ?? nameOf(importPath)}.`);
  };
  return helpers.flatMap(({ facts, importPath, runsScript }) => {
    const users = importers?.filter(({ source }) => source.includes(`"${importPath}"`));
    const servesTests = (): boolean =>
      users?.every(({ file, source }) => readSourceFacts(source, file).servesTests) ?? true;
    if (users?.length === 0) return [];
    return !users || (runsScript && servesTests()) || users.some((user) => isUsedEarly(user, importPath)) ? facts : [];
  });
}

function readEarlyCode(folder: string): string {
  const names = listFolder(folder).filter((name) => name.endsWith('.go'));
  const sources = names.map((name) => readIfPresent(path.join(folder, name)) ?? '');
  return sources.some(mayReadEarly) ? findEarlyCode(sources) : '';
}

function mayBeData(name: string): boolean {
  return !isSource(name) && !isProse(name) && !/^go\.(mod|sum)$/.test(name);
}

/** Null where git cannot say. */
async function findImporters(importPaths: string[], clone: Clone): Promise<GoFile[] | null> {
  const grep = ['grep', '--untracked', '--no-color', '--no-recurse-submodules', '-lzF'];
  const found = await git(clone, ...grep, ...importPaths.flatMap((one) => ['-e', `"${one}"`]), '--', '*.go').catch(
    (error: unknown) => (error instanceof GitUnavailable && error.exit === 1 ? '' : null),
  );
  if (found === null) return null;
  return splitOnNul(found).map((file) => ({ file, source: readIfPresent(path.join(clone.root, file)) ?? '' }));
}
