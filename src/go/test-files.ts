import path from 'node:path';
import { listFolder, realPath, tryStat } from '../shared/system/files.js';

/** Those that Go would read, whatever their build tags. Reading a named pipe would never end. */
export function listTestFiles(dir: string): string[] {
  return listFolder(dir).filter(
    (name) => name.endsWith('_test.go') && !/^[_.]/.test(name) && tryStat(realPath(path.join(dir, name)))?.isFile(),
  );
}
