import picomatch from 'picomatch';
import { below, enclosingDirs, isWithin } from '../../shared/util/posix-path.js';

export type FileMatcher = (file: string) => boolean;

/**
 * Reads globs as .gitignore does: one with no slash matches at any depth, a folder matches all beneath it, and a
 * later "!glob" takes files out again. `dir` is the folder that they are relative to.
 *
 * The `ignore` package (version 7) would select too little: it misses "*.{png,svg}", "@(a|b).sql", and "lib/**" for
 * the submodule "lib", and takes no file out of a listed folder.
 */
export function fileMatcher(globs: readonly string[], dir: string = '.'): FileMatcher {
  const rules = globs.map((text) => {
    const glob = text.replace(/^!/, '').replace(/\/+$/, '');
    const anchored = glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`;
    const [, ups = '', rest = ''] = /^((?:\.\.\/)*)(.*)$/s.exec(anchored) ?? [];
    const from = [dir, ...enclosingDirs(dir)][ups.length / 3] ?? '.';
    return { wanted: !text.startsWith('!'), from, matches: picomatch(rest || '**', { dot: true, nonegate: true }) };
  });
  return (file) =>
    rules.findLast(
      ({ from, matches }) => isWithin(file, from) && selfAndFolders(below(file, from)).some((path) => matches(path)),
    )?.wanted ?? false;
}

/** The glob that matches this file or folder and nothing else, in a list that is relative to `dir`. */
export function globForPath(place: string, dir: string): string {
  const folders = [dir, ...enclosingDirs(dir)];
  const ups = folders.findIndex((folder) => isWithin(place, folder));
  const rest = below(place, folders[ups] ?? '.').replace(/[\\*?[\]{}()!+@|"]/g, '\\$&');
  return `${'../'.repeat(ups) || '/'}${rest}`;
}

/** Matches paths below a package against its //go:embed patterns, which name files or folders. */
export function embedMatcher(patterns: readonly string[]): FileMatcher {
  const globs = patterns.map((pattern) => pattern.replace(/^all:/, '')).filter(Boolean);
  const matches = picomatch(globs, { dot: true, nobrace: true, noextglob: true, noglobstar: true, nonegate: true });
  // A changed submodule or link stands for everything beneath it.
  return (file) => selfAndFolders(file).some((path) => matches(path)) || globs.some((glob) => isWithin(glob, file));
}

function selfAndFolders(file: string): string[] {
  return [file, ...enclosingDirs(file).slice(0, -1)];
}
