import fs from 'node:fs';
import path from 'node:path';
import { exists, realPath, tryStat } from '../shared/system/files.js';
import type { GoCommand } from './arguments.js';

/** A Go file in the folders that the command names which is a pipe or a device. Go would read it for ever. */
export function findEndlessSource({ cwd, args }: GoCommand): string | undefined {
  const folders = (args.packages.length > 0 ? args.packages : ['.'])
    .filter((pattern) => /^\.\.?([\\/]|$)/.test(pattern))
    .map((pattern) => ({
      dir: path.resolve(cwd, pattern.replace(/[\\/]\.\.\.$/, '')),
      isTree: pattern.endsWith('...'),
    }));
  for (const { dir, isTree } of folders) {
    for (const entry of listEntries(dir).filter(({ name }) => !/^[_.]|^(testdata|vendor)$/.test(name))) {
      const file = path.join(dir, entry.name);
      if (entry.isDirectory()) {
        if (isTree && !exists(path.join(file, 'go.mod'))) folders.push({ dir: file, isTree });
      } else if (!entry.isFile() && entry.name.endsWith('.go')) {
        const stats = tryStat(realPath(file));
        if (stats?.isFIFO() || stats?.isCharacterDevice()) return file;
      }
    }
  }
  return undefined;
}

function listEntries(dir: string): fs.Dirent[] {
  try {
    return fs.readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}
