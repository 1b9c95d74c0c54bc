// Absolute paths as a system spells them. Which system is told by the path's shape, so all of it runs anywhere.
import { escapeRegex } from './text.js';

const WINDOWS_ROOT = /^(?:[a-z]:[\\/]|\\\\)/i;
/** Go's stack traces have slashes on Windows too, and %q or JSON doubles a backslash. */
const SEPARATOR = String.raw`(?:\\\\?|/)`;

/** Windows has no mode bit for these, and a library or a WebAssembly module needs none anywhere. */
const PROGRAM_NAME = /\.(?:exe|dll|cmd|bat|ps1|so|dylib|wasm)$/i;

function isWindowsPath(path: string): boolean {
  return WINDOWS_ROOT.test(path);
}

export function hasProgramName(path: string): boolean {
  return PROGRAM_NAME.test(path);
}

/** Matches any of these folders, the longest first, in each spelling that its system takes. It holds no group. */
export function folderPattern(folders: readonly string[]): { source: string; flags: string } {
  const spellings = folders
    .toSorted((a, b) => b.length - a.length)
    .map((folder) => {
      if (!isWindowsPath(folder)) return escapeRegex(folder);
      const [drive = '', ...names] = folder.replace(/[\\/]$/, '').split(/[\\/]/);
      // Git Bash writes C:\ as /c/.
      return [drive && `(?:${drive}|/${drive[0]})`, ...names.map(escapeRegex)].join(SEPARATOR);
    });
  return { source: `(?:${spellings.join('|') || '(?!)'})`, flags: folders.some(isWindowsPath) ? 'gi' : 'g' };
}

/** Finds the paths in a text that lie in one of the folders. The groups are the folder as spelt, and the rest. */
export function pathsBelow(folders: readonly string[]): RegExp {
  const { source, flags } = folderPattern(folders);
  return new RegExp(String.raw`(?<![\w.-])(${source})(?![\w.-])([/\\][^\s:;,"'=]*)?`, flags);
}

/** A folder in the spelling of `model`, since whoever wrote that may understand no other. */
export function speltLike(folder: string, model: string): string {
  if (!isWindowsPath(folder)) return folder;
  const isShare = /^[\\/]{2}/.test(model);
  const separator = new RegExp(SEPARATOR).exec(isShare ? model.replace(/^[\\/]+/, '') : model)?.[0] ?? '\\';
  const spelt = folder.split(/[\\/]/).join(separator);
  return model[0] === '/' && !isShare
    ? spelt.replace(/^([a-z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`)
    : spelt;
}
