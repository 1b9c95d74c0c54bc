import type { SourceLines } from '../../shared/model/results.js';
import { joinPath } from '../../shared/util/posix-path.js';
import type { Site } from './complaint.js';
import { ROOT } from './text.js';

/**
 * What a site is called on both sides. Null for a path outside the repository, whose lines change with a library's
 * version. A bare name that could not be placed keeps its line, since it may be the user's.
 */
export function siteKey(site: Site, lines: SourceLines): string | null {
  const line = lines[site];
  if (!line) return /^(?:\/|[A-Za-z]:[\\/]|\$ROOT\/(?:.*\/)?vendor\/|_testmain\.go:)|@v\d/.test(site) ? null : site;
  if (line.onHead === null) return `${line.file}:${line.line} at the base`;
  const { file, line: number } = line.onHead ?? line;
  return `${file}:${number}`;
}

/** One hunk of `git diff -U0`: the lines that it replaces at the base, and how many it puts there. */
export interface Hunk {
  start: number;
  removed: number;
  added: number;
}

export function parseHunks(diff: string): Hunk[] {
  return Array.from(diff.matchAll(/^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/gm), ([, start, removed, added]) => ({
    // A hunk that removes nothing names the line before it.
    start: Number(start) + (removed === '0' ? 1 : 0),
    removed: Number(removed ?? 1),
    added: Number(added ?? 1),
  }));
}

/** Where a line of the base is on the head; null if the change edits or removes it. */
export function lineOnHead(line: number, hunks: readonly Hunk[]): number | null {
  let shift = 0;
  for (const { start, removed, added } of hunks) {
    if (line < start) break;
    if (line < start + removed) return null;
    shift += added - removed;
  }
  return line + shift;
}

export interface PackagePath {
  importPath: string;
  /** From the repository's root; null if that is not known. */
  dir: string | null;
}

export function splitSite(site: Site): { path: string; line: number } {
  const colon = site.lastIndexOf(':');
  return { path: site.slice(0, colon).replaceAll('\\', '/'), line: Number(site.slice(colon + 1)) };
}

/** The file of the repository that a printed path would be, if it exists. Null for what cannot be the user's own. */
export function fileFor(path: string, { importPath, dir }: PackagePath): string | null {
  const [module, moduleDir] = withoutCommonEnd(importPath.split('/'), dir?.split('/') ?? []);
  let file: string;
  if (path.startsWith(`${ROOT}/`)) file = joinPath(path.slice(ROOT.length));
  else if (dir === null || /^(?:\/|[A-Za-z]:)/.test(path)) return null;
  // Under -trimpath a file is named by its import path.
  else if (module !== '' && path.startsWith(`${module}/`)) file = joinPath(moduleDir, path.slice(module.length));
  else file = joinPath(dir, path);
  return /^\.\.\/|(?:^|\/)vendor\//.test(file) ? null : file;
}

function withoutCommonEnd(left: string[], right: string[]): [string, string] {
  let common = 0;
  while (common < left.length - 1 && left.at(-1 - common) === right.at(-1 - common)) common++;
  return [left.slice(0, left.length - common).join('/'), right.slice(0, right.length - common).join('/')];
}
