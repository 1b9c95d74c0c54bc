import { addTo } from '../shared/util/collections.js';
import { parseGoMod } from './go-mod.js';

/** The texts that set a module's dependencies at one commit; null where there is no such file. */
export interface ModuleFiles {
  goMod: string | null;
  goSum: string | null;
  modulesTxt: string | null;
}

/** What those texts say, apart from their layout and comments. */
export interface Requirements {
  /** Every directive but `require` and `replace`, by its verb. */
  settings: Map<string, string[]>;
  /** By module path. */
  versions: Map<string, string[]>;
  /** The module paths that are required or replaced. */
  paths: string[];
  /** All that decides which code a module path stands for: its version, replacements, checksums and vendored form. */
  identityOf(path: string): string;
  /** Go can have built no other version. Before go 1.17 go.mod leaves modules out, but go.sum has each that is built. */
  pins(path: string, version: string): boolean;
}

/** Unknown for a go.mod that is absent, or that this reader might take differently from Go. */
export function readRequirements({ goMod, goSum, modulesTxt }: ModuleFiles): Requirements | 'unknown' {
  const { directives, isSure } = parseGoMod(goMod ?? '');
  if (goMod === null || !isSure) return 'unknown';
  const settings = new Map<string, string[]>();
  const versions = new Map<string, string[]>();
  const replacements = new Map<string, string[][]>();
  for (const [verb = '', ...words] of directives) {
    const [path = '', version = ''] = words;
    if (verb === 'require' && words.length === 2) addTo(versions, path, version);
    else if (verb === 'replace' && words.includes('=>')) addTo(replacements, path, words);
    else addTo(settings, verb, words.join(' '));
  }
  const checksums = parseChecksums(goSum ?? '');
  const vendored = parseVendored(modulesTxt ?? '');
  const versionsOf = (path: string): string[] =>
    versions.get(path) ?? (replacements.has(path) ? [] : [...(checksums.get(path)?.keys() ?? [])]);
  const identityOf = (path: string): string => {
    const replaced = replacements.get(path) ?? [];
    const sources = [
      ...versionsOf(path).map((version) => [path, version]),
      ...replaced.map((words) => words.slice(-2)),
    ];
    const sums = sources.map(([name = '', version = '']) => checksums.get(name)?.get(version));
    return JSON.stringify([versionsOf(path), replaced, sums, vendored.get(path)]);
  };
  const paths = [...versions.keys(), ...replacements.keys()];
  return { settings, versions, paths, identityOf, pins: (path, version) => versionsOf(path).join() === version };
}

/** By path and version. The sums of go.mod files alone come and go with the module graph, and hold no code. */
function parseChecksums(goSum: string): Map<string, Map<string, string[]>> {
  const checksums = new Map<string, Map<string, string[]>>();
  for (const [path = '', version = '', checksum] of goSum.split('\n').map((line) => line.trim().split(/\s+/))) {
    if (!checksum || version.endsWith('/go.mod')) continue;
    const own = checksums.get(path) ?? new Map<string, string[]>();
    addTo(own, version, checksum);
    checksums.set(path, own);
  }
  return checksums;
}

/** Each module's lines, which hold its language version and its packages. */
function parseVendored(modulesTxt: string): Map<string, string[]> {
  const sections = new Map<string, string[]>();
  let path = '';
  for (const line of modulesTxt.split('\n').map((text) => text.trim())) {
    path = /^# (\S+)/.exec(line)?.[1] ?? path;
    if (line !== '') addTo(sections, path, line);
  }
  return sections;
}
