import type { Seed } from '../../shared/model/evidence.js';
import type { SourceLines } from '../../shared/model/results.js';
import { unique } from '../../shared/util/collections.js';
import type { Failure, Library, Part, Reading, Site, Suite } from './complaint.js';
import { splitEntries } from './entries.js';
import { LIBRARIES } from './libraries/index.js';
import { isLogLine } from './libraries/loggers.js';
import { MENTION } from './noise.js';
import { withoutRoots } from './text.js';

export interface Context {
  /** The folders in which the two sides ran. */
  roots: readonly string[];
  lines: SourceLines;
  /** What Go 1.27 and later said of the entries at each site. */
  outputTypes?: Readonly<Record<Site, 'error' | 'log'>>;
  isPlain?: boolean;
  /** A subtest failed, so the test needs no complaint of its own. */
  isExplained?: boolean;
}

const ENTRY_READERS = LIBRARIES.flatMap(({ readEntry }) => readEntry ?? []);

/** A test's text as complaints. Logs are left out, unless nothing in it is known to be a complaint. */
export function readFailure(text: string, context: Context): Failure {
  const { lines, roots, isPlain = false } = context;
  const { parts, suite } = readParts(withoutRoots(text, roots), lines);
  const kinds = parts.map((part) => kindOf(part, context));
  const isGuess = !kinds.includes('complaint') && !context.isExplained;
  const complaints = isGuess ? parts : parts.filter((_, at) => kinds[at] !== 'log');
  const seed = suite && seedIn(text);
  return { complaints, lines, isPlain, isGuess, ...(suite && { suite }), ...(seed && { seed }) };
}

/** The lines of source that reading a text will ask about. */
export function sitesIn(text: string, roots: readonly string[]): Site[] {
  const { parts } = readParts(withoutRoots(text, roots), {});
  return unique(parts.flatMap(({ sites, message }) => [...sites, ...(message.match(MENTION) ?? [])]));
}

export function seedIn(text: string): Seed | null {
  return LIBRARIES.reduce<Seed | null>((seed, library) => seed ?? library.seedIn?.(text) ?? null, null);
}

/** Texts that show, in a package's test files, a library that refuses a -count above 1. */
export const RUNS_ONCE: readonly string[] = LIBRARIES.flatMap(({ runsOnce }) => runsOnce ?? []);

function readParts(text: string, lines: SourceLines): { parts: Part[]; suite: Suite | undefined } {
  let rest = text;
  let printed: Part[] = [];
  let suite: Suite | undefined;
  for (const library of LIBRARIES) {
    const read = readRuns(library, rest, lines);
    if (!read) continue;
    rest = read.rest;
    printed = [...read.parts, ...printed];
    suite = read.suite ?? suite;
  }
  const parts: Part[] = [];
  for (const part of splitEntries(rest)) {
    // A suite accounts for its failures itself, so what else it prints is decoration, or comes from specs that pass.
    if (part.kind === 'print') parts.push(suite ? { ...part, kind: 'log' } : part);
    else for (const read of readEntry(part)) parts.push(read);
  }
  return { parts: suite ? printed.concat(parts) : parts.concat(printed), suite };
}

/** One run that is not understood leaves the whole text to the general rules. */
function readRuns({ readText, endOfRun }: Library, text: string, lines: SourceLines): Reading | null {
  const ends = endOfRun ? Array.from(text.matchAll(endOfRun), (end) => end.index + end[0].length + 1) : [];
  if (ends.length < 2) return readText?.(text, lines) ?? null;
  const starts = [0, ...ends.slice(0, -1)];
  const runs = starts.flatMap((start, at) => readText?.(text.slice(start, starts[at + 1]), lines) ?? []);
  if (runs.length < starts.length) return null;
  const notRun = runs.flatMap(({ suite }) => suite?.notRun ?? []);
  return {
    parts: runs.flatMap(({ parts }) => parts),
    rest: runs.map(({ rest }) => rest).join(''),
    suite: { ...runs[0]?.suite, ...(notRun.length > 0 && { notRun: Math.max(...notRun) }) },
  };
}

function readEntry(entry: Part): Part[] {
  for (const read of ENTRY_READERS) {
    const parts = read(entry);
    if (parts) return parts;
  }
  return [entry];
}

function kindOf({ kind, sites, message }: Part, { lines, outputTypes }: Context): Part['kind'] {
  if (kind === 'print') return isLogLine(message) ? 'log' : kind;
  if (kind !== 'entry') return kind;
  const site = sites[0] ?? '';
  const line = lines[site];
  const type = outputTypes?.[site];
  if (line?.call === 'error' || type === 'error') return 'complaint';
  return (line?.call === 'log' || type === 'log') && !line?.mayFailSilently ? 'log' : kind;
}
