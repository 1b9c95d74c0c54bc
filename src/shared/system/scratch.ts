import path from 'node:path';
import { lazy } from '../util/collections.js';
import type { Lifetime } from './lifetime.js';
import { makeFolders } from './output-file.js';
import { adoptFolder, claimFolder, type PrivateFolder, removeTree } from './private-folders.js';

/** Private files that last as long as the run. The folder is made on first use. */
export class Scratch {
  private readonly home: () => PrivateFolder;
  private folders: number = 0;

  constructor(private readonly lifetime: Lifetime) {
    this.home = lazy(() => {
      const folder = claimFolder('scratch');
      lifetime.onCleanUp(() => folder.release());
      return folder;
    });
  }

  /** Removes another program's folder with our own. */
  adopt(dir: string): void {
    this.lifetime.onCleanUp(() => removeTree(dir));
    try {
      adoptFolder(this.home(), dir);
    } catch {
      // Only after a kill would it then stay.
    }
  }

  /** A path with this name, in a folder of its own. */
  file(name: string): string {
    const folder = path.join(this.home().path, String(++this.folders));
    makeFolders(folder);
    return path.join(folder, name);
  }
}
