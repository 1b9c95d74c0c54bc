import type { PackageResult } from '../../shared/model/results.js';

/** One line of `go test -json`. Unknown actions and fields are ignored, since each Go adds some. */
export interface GoEvent {
  Action: string;
  Time?: string;
  Package?: string;
  Test?: string;
  Output?: string;
  Elapsed?: number;
  ImportPath?: string;
  FailedBuild?: string;
  /** From Go 1.27: `frame`, `error` or `error-continue`. */
  OutputType?: string;
  /** Of t.Attr. */
  Key?: string;
  Value?: string;
  /** Ours: the output is a line that Go puts around this very test. */
  isKnownFraming?: boolean;
}

const MOST_SECONDS = 1e9;

const FRAMING = /^(?:=== (?:RUN|PAUSE|CONT|NAME|ATTR|ARTIFACTS) +| *--- (?:PASS|FAIL|SKIP|BENCH): )/;

const ENTRY = /^ {4}(\S[^:]*\.go:\d+): /;
const MOST_SITES = 10_000;

/** `damaged` is a line that was meant as an event; `text` is anything else that shares the stream. */
export function parseEvent(line: string): GoEvent | 'text' | 'damaged' {
  if (line[0] !== '{') {
    // trimStart also removes a byte order mark, which each of several concatenated files can have.
    const trimmed = line.trimStart();
    if (trimmed[0] === '{') return parseEvent(trimmed);
    return line.includes('"Action":') ? 'damaged' : 'text';
  }
  let value: Record<string, unknown>;
  try {
    value = JSON.parse(line) as Record<string, unknown>;
  } catch {
    return looksLikeEvent(line) ? 'damaged' : 'text';
  }
  if (value.Action === undefined) return 'Package' in value && 'Time' in value ? 'damaged' : 'text';
  return isWellTyped(value) ? value : 'damaged';
}

function looksLikeEvent(line: string): boolean {
  const starts = ['{"Time":"', '{"Action":"', '{"ImportPath":"'];
  return line.includes('"Action"') || starts.some((start) => line.startsWith(start) || start.startsWith(line));
}

function isWellTyped(value: Partial<Record<keyof GoEvent, unknown>>): value is GoEvent & typeof value {
  return (
    typeof value.Action === 'string' &&
    isOptionalText(value.Time) &&
    isOptionalText(value.Package) &&
    isOptionalText(value.Test) &&
    isOptionalText(value.Output) &&
    isOptionalText(value.ImportPath) &&
    isOptionalText(value.FailedBuild) &&
    isOptionalText(value.OutputType) &&
    isOptionalText(value.Key) &&
    isOptionalText(value.Value) &&
    (value.Elapsed === undefined ||
      (typeof value.Elapsed === 'number' && value.Elapsed >= 0 && value.Elapsed <= MOST_SECONDS))
  );
}

function isOptionalText(value: unknown): boolean {
  return value === undefined || typeof value === 'string';
}

/** A line that Go puts around this very test. */
export function isFraming(text: string, test: string): boolean {
  const prefix = FRAMING.exec(text)?.[0];
  return prefix !== undefined && text.startsWith(test, prefix.length);
}

/** Go's own line for a package, which may follow text with no newline. */
export function summaryIn(line: string, name: string): string | null {
  const at = line.lastIndexOf(`\t${name}`);
  if (at < 0 || !/^[\t ]?$/.test(line.charAt(at + name.length + 1))) return null;
  if (at === 0) return line.includes('coverage:') ? line : null;
  return ['ok  ', '?   ', 'FAIL'].includes(line.slice(at - 4, at)) ? line.slice(at - 4) : null;
}

/** From Go 1.27 an event says whether its text came from t.Error. This keeps that for each line of source. */
export class OutputTypes {
  private sites: Map<string, 'error' | 'log'> | null = null;

  record({ OutputType: type, Output: text = '' }: GoEvent): void {
    // An older Go says nothing of any text, and a newer one marks its own lines first.
    if (type === 'frame') this.sites ??= new Map();
    if (!this.sites || (type !== undefined && type !== 'error')) return;
    const site = ENTRY.exec(text)?.[1];
    if (site === undefined) return;
    if (type === 'error') this.sites.set(site, 'error');
    else if (!this.sites.has(site) && this.sites.size < MOST_SITES) this.sites.set(site, 'log');
  }

  all(): PackageResult['outputTypes'] {
    return this.sites ? Object.fromEntries(this.sites) : undefined;
  }
}
