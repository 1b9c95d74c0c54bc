import { joinPath } from '../../shared/util/posix-path.js';
import type { Site } from './complaint.js';
import { ROOT } from './text.js';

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
