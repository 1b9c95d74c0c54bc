import fs from 'node:fs';
import path from 'node:path';
import { diffFiles, listFiles, readCommittedFile } from '../git/changes.js';
import { orUnavailable } from '../git/command.js';
import { type LineFacts, type LineReader, readLines } from '../go/source/calls.js';
import type { Location, PackageResult, SourceLine, SourceLines } from '../shared/model/results.js';
import { listFolder, pathInside, readIfPresent, realPath, tryStat } from '../shared/system/files.js';
import { groupBy, lazy, memoised, unique } from '../shared/util/collections.js';
import { below, dirOf, isWithin, joinPath, nameOf } from '../shared/util/posix-path.js';
import { sitesIn } from '../triage/failure/read.js';
import { fileFor, type Hunk, lineOnHead, parseHunks, splitSite } from '../triage/failure/sites.js';
import { framesIn, withoutRoots } from '../triage/failure/text.js';
import type { WorktreeContext } from './revision.js';

/** Where a package ran. */
interface Place {
  root: string;
  importPath: string;
  /** From the root, there and on the head; null for a stream, which does not say. */
  dir: string | null;
  headDir: string | null;
}

const MOST_NAMESAKES = 20;

/** Finds the lines that failures name, on the head or in a worktree, and where a worktree's lines are on the head. */
export class Sources {
  private readonly files = new Map<string, Promise<SourceFile | null>>();
  private readonly outputTypes = new Map<string, PackageResult['outputTypes']>();
  private readonly hunksTo = memoised((before: SourceFile) =>
    memoised((after: SourceFile) => this.diff(before, after)),
  );
  private readonly filesByName = lazy(async () => {
    const listed = await this.context.change.repository.then(listFiles).catch(orUnavailable);
    return groupBy(listed instanceof Error ? [] : listed.files, nameOf);
  });

  /** `roots` are the folders in which tests run, the head's first. It grows as worktrees are made. */
  constructor(
    private readonly context: Pick<WorktreeContext, 'change' | 'startedAt' | 'scratch' | 'lifetime'>,
    private readonly roots: readonly string[],
  ) {}

  /** The result with its `lines`. `dir` is where the package ran, and `headDir` where the checkout has it. */
  async withLines(result: PackageResult, dir: string | null, headDir: string | null): Promise<PackageResult> {
    const { roots, headRoot } = this;
    const inside = (root: string, folder: string | null): string | null => folder && pathInside(root, folder);
    const root = (dir !== headDir && roots.findLast((one) => inside(one, dir) !== null)) || headRoot;
    const place = { root, importPath: result.package, dir: inside(root, dir), headDir: inside(headRoot, headDir) };
    const sites = unique([
      ...result.tests.flatMap(({ output, nearby = '' }) =>
        output || nearby ? sitesIn(nearby + (output ?? ''), roots) : [],
      ),
      ...result.hardFailures.flatMap(({ output }) => [
        ...framesIn(withoutRoots(output, roots)),
        ...sitesIn(output, roots),
      ]),
    ]);
    const lines: SourceLines = {};
    for (const site of sites) {
      const line = await this.find(site, place);
      if (line) lines[site] = line;
    }
    // Go tells errors from logs only under -json, and what it said holds for a plain run of the same code.
    const outputTypes = result.outputTypes ?? this.outputTypes.get(`${root} ${result.package}`);
    this.outputTypes.set(`${root} ${result.package}`, outputTypes);
    return { ...result, lines, ...(outputTypes && { outputTypes }) };
  }

  private get headRoot(): string {
    return this.roots[0] ?? '';
  }

  private async find(site: string, place: Place): Promise<SourceLine | null> {
    const { path: printed, line } = splitSite(site);
    const file = fileFor(printed, place);
    const direct = file === null ? null : await this.read(place.root, file);
    const source = direct && line <= direct.length ? direct : await this.findElsewhere(printed, line, place);
    if (!source || line < 1) return null;
    const found: SourceLine = { file: source.file, line, ...source.factsAt(line) };
    if (!found.call && (await this.mayFailSilently(place))) found.mayFailSilently = true;
    return place.root === this.headRoot ? found : { ...found, onHead: await this.onHead(source, line, place) };
  }

  /** Go prints only a file's name, also for a helper in another package. A library may have a file of that name too. */
  private async findElsewhere(name: string, line: number, { root }: Place): Promise<SourceFile | null> {
    if (name.includes('/')) return null;
    const files = ((await this.filesByName()).get(name) ?? []).filter((file) => !/(?:^|\/)vendor\//.test(file));
    const sources = await Promise.all(files.length > MOST_NAMESAKES ? [] : files.map((file) => this.read(root, file)));
    const [only, ...others] = sources.filter((source) => source?.factsAt(line).call);
    return others.length === 0 ? (only ?? null) : null;
  }

  /** A helper that logs and then calls t.Fail is reported at its caller's line, and may be in any file of the package. */
  private readonly mayFailSilently = memoised(async ({ root, dir }: Place) =>
    (await this.goFilesIn(root, dir)).some(({ text }) => /\.Fail(?:Now)?\(\)/.test(text)),
  );

  private async onHead(source: SourceFile, line: number, { dir, headDir }: Place): Promise<Location | null> {
    const isRenamed = dir !== null && headDir !== null && dir !== headDir && isWithin(source.file, dir);
    const file = isRenamed ? joinPath(headDir, below(source.file, dir)) : source.file;
    const twin = await this.read(this.headRoot, file);
    if (twin?.text === source.text) return { file, line };
    // A declaration that is unchanged may have moved further than a diff follows.
    const declaration = source.reader()?.declarationAt(line);
    if (declaration) {
      const [only, ...others] = (await this.goFilesIn(this.headRoot, dirOf(file))).flatMap((other) => {
        const pieces = other.text.split(`\n${declaration.text}`);
        const start = (pieces[0] ?? '').split('\n').length + 1;
        return pieces.slice(1).map(() => ({ file: other.file, line: start + line - declaration.line }));
      });
      if (only && others.length === 0) return only;
    }
    const hunks = twin && (await this.hunksTo(source)(twin));
    const mapped = hunks && lineOnHead(line, hunks);
    return mapped ? { file, line: mapped } : null;
  }

  private async diff(before: SourceFile, after: SourceFile): Promise<Hunk[] | null> {
    const { scratch, lifetime } = this.context;
    const from = scratch.file('before');
    const to = scratch.file('after');
    fs.writeFileSync(from, before.text);
    fs.writeFileSync(to, after.text);
    const diff = await diffFiles(from, to, path.dirname(from), lifetime.signal);
    return diff === null ? null : parseHunks(diff);
  }

  private async goFilesIn(root: string, dir: string | null): Promise<SourceFile[]> {
    const names = dir === null ? [] : listFolder(path.join(root, dir)).filter((name) => name.endsWith('.go'));
    const sources = await Promise.all(names.map((name) => this.read(root, joinPath(dir ?? '', name))));
    return sources.filter((source) => source !== null);
  }

  private read(root: string, file: string): Promise<SourceFile | null> {
    const absolute = path.join(root, file);
    // A worktree's path is used again for another commit.
    const key = root === this.headRoot ? absolute : `${absolute} ${tryStat(absolute)?.ctimeMs}`;
    const source =
      this.files.get(key) ??
      this.textOf(root, file).then((text) => (text === null ? null : new SourceFile(file, text)));
    this.files.set(key, source);
    return source;
  }

  /** The head's files as they were at the start, since that is what ran. */
  private async textOf(root: string, file: string): Promise<string | null> {
    const { change, startedAt } = this.context;
    const text = readSource(path.join(root, file));
    if (text === null || root !== this.headRoot || (tryStat(path.join(root, file))?.ctimeMs ?? 0) < startedAt) {
      return text;
    }
    const original = async (): Promise<string | null> => {
      const repository = await change.repository;
      return (await change.snapshot()).textOf(file) ?? readCommittedFile(repository, repository.head, file);
    };
    const found = await original().catch(orUnavailable);
    return typeof found === 'string' ? found : text;
  }
}

const LARGEST_SOURCE = 8 * 1024 * 1024;

/** A file that a failure's text names. */
export class SourceFile {
  readonly length: number;
  readonly reader: () => LineReader | null;
  private readonly facts = new Map<number, LineFacts>();

  /** `file` is from the repository's root. */
  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    this.length = text.split('\n').length;
    this.reader = lazy(() => {
      const reader = file.endsWith('.go') ? readLines(text) : 'unknown';
      return reader === 'unknown' ? null : reader;
    });
  }

  factsAt(line: number): LineFacts {
    const facts = this.facts.get(line) ?? this.reader()?.factsAt(line) ?? {};
    this.facts.set(line, facts);
    return facts;
  }
}

/** A test's output can name anything, such as a named pipe. */
export function readSource(file: string): string | null {
  const stats = tryStat(realPath(file));
  return stats?.isFile() && stats.size <= LARGEST_SOURCE ? readIfPresent(file) : null;
}
