import { UserError } from '../shared/util/errors.js';
import { type Clone, pipeGit } from './command.js';

/** A file as one commit has it. */
export interface FileVersion {
  file: string;
  mode: string;
  oid: string;
  /** With their line ends, and one character for each byte. Null for a binary file, a link or a submodule. */
  lines: string[] | null;
}

/** Counted from 0, and without `end`. */
export interface LineRange {
  start: number;
  end: number;
}

/** Null on the side that lacks the file. Only text has `hunks`. */
export interface FileChange {
  before: FileVersion | null;
  after: FileVersion | null;
  hunks: { before: LineRange; after: LineRange }[];
}

const MOST_FILES = 10_000;
const DIFF = ['diff-tree', '-r', '--find-renames', '--no-ext-diff', '--no-textconv', '--no-color'];
const RAW_ROW = /:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]*)|\w)\0([^\0]*)\0/g;

/** All that it takes to apply any part of what differs between two commits. */
export async function readFileChanges(clone: Clone, from: string, to: string): Promise<FileChange[]> {
  const rows = [...(await pipeGit(clone, ...DIFF, '--raw', '--no-abbrev', '-z', from, to)).matchAll(RAW_ROW)];
  if (rows.length > MOST_FILES) throw new UserError(`more than ${MOST_FILES} files differ`);
  const bytes = { ...clone, encoding: 'latin1' as const };
  const patch = await pipeGit(bytes, ...DIFF, '--patch', '--full-index', '-U0', from, to);
  const hunksByOids = parsePatch(patch);
  const changes = rows.map(([, oldMode = '', mode = '', oldOid = '', oid = '', oldFile, file = '']): FileChange => ({
    before: Number(oldMode) === 0 ? null : { file: oldFile ?? file, mode: oldMode, oid: oldOid, lines: null },
    after: Number(mode) === 0 ? null : { file, mode, oid, lines: null },
    hunks: [oldMode, mode].every((one) => /^(100|000)/.test(one)) ? (hunksByOids.get(`${oldOid}..${oid}`) ?? []) : [],
  }));
  const texts = changes.flatMap(({ before, after, hunks }) =>
    hunks.length > 0 ? [before ?? [], after ?? []].flat() : [],
  );
  await readLines(bytes, texts);
  return changes;
}

/** By the ids of the two contents, since git quotes some names in a patch. */
function parsePatch(patch: string): Map<string, FileChange['hunks']> {
  const hunksByOids = new Map<string, FileChange['hunks']>();
  let hunks: FileChange['hunks'] = [];
  for (const line of patch.split('\n')) {
    const oids = /^index (\w+\.\.\w+)/.exec(line)?.[1];
    if (oids) hunksByOids.set(oids, (hunks = []));
    const header = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    if (header) hunks.push({ before: parseRange(header[1], header[2]), after: parseRange(header[3], header[4]) });
  }
  return hunksByOids;
}

/** For an empty range git gives the line before it. */
function parseRange(first: string = '', length: string = '1'): LineRange {
  const start = length === '0' ? Number(first) : Number(first) - 1;
  return { start, end: start + Number(length) };
}

async function readLines(clone: Clone & { encoding: 'latin1' }, versions: FileVersion[]): Promise<void> {
  const input = [Buffer.from(versions.map(({ oid }) => `${oid}\n`).join(''))];
  const output = await pipeGit({ ...clone, input }, 'cat-file', '--batch=%(objectsize)');
  let at = 0;
  for (const version of versions) {
    const start = output.indexOf('\n', at) + 1;
    const end = start + Number(output.slice(at, start));
    if (Number.isNaN(end)) throw new UserError(`this clone lacks the content of ${version.file}`);
    version.lines = output.slice(start, end).match(/[^\n]*\n|[^\n]+/g) ?? [];
    at = end + 1;
  }
}
