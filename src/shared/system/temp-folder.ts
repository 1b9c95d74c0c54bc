import fs from 'node:fs';
import os from 'node:os';
import { listFolder } from './files.js';
import { listTree, readContent } from './walk.js';

/** The temporary folder at one moment. */
export interface SavedTemp {
  /** As Go's os.TempDir spells it. */
  path: string;
  /** Without those of Go's builds and of gotriage. */
  names: string[];
  /** For some of the names: all their files, by the path in the folder. */
  trees: Map<string, Map<string, { stats: fs.Stats; content: Buffer | null }>>;
}

// Every run pays for this, so of a folder that many programs share only the names are kept.
const MOST_NAMES = 20;
const MOST_FILES_FOR_A_NAME = 50;
const MOST_BYTES = 2 ** 20;

export function isToolsOwn(name: string): boolean {
  return /^(gotriage-|go-build\d+$)/.test(name);
}

export function saveTempFolder(): SavedTemp {
  const path = process.platform === 'win32' ? os.tmpdir() : process.env.TMPDIR || '/tmp';
  const names = listFolder(path).filter((name) => !isToolsOwn(name));
  const trees: SavedTemp['trees'] = new Map();
  let room = MOST_BYTES;
  const save = (file: string, stats: fs.Stats): { stats: fs.Stats; content: Buffer | null } => {
    const content = stats.size <= room ? readContent(`${path}/${file}`, stats) : null;
    room -= content?.length ?? 0;
    return { stats, content };
  };
  for (const name of names.length <= MOST_NAMES ? names : []) {
    const tree = listTree(path, name, MOST_FILES_FOR_A_NAME);
    const isOwn = tree?.get(name)?.uid === (process.getuid?.() ?? 0);
    if (tree && isOwn) trees.set(name, new Map([...tree].map(([file, stats]) => [file, save(file, stats)])));
  }
  return { path, names, trees };
}
