import fs from 'node:fs';
import path from 'node:path';
import { listFiles } from '../../git/changes.js';
import type { Repository } from '../../git/repository.js';
import { inTestdata } from '../../go/file-kinds.js';
import { exists, pathInside, readIfPresent, tryStat } from '../../shared/system/files.js';
import type { Relocation } from './relocate.js';

/**
 * A worktree lies elsewhere than the checkout and lacks what git ignores. This makes its symbolic links, and a
 * `replace` or `use` of a folder beside the checkout, lead where the checkout's do. `writing` is as in Relocation.
 */
export async function repairLinks(
  repository: Repository,
  root: string,
  relocation: Relocation,
  writing: boolean,
): Promise<void> {
  const { files, links } = await listFiles({ ...repository, root });
  for (const link of links) relocation.link(path.join(root, link), writing);
  for (const file of files.filter((name) => /(^|\/)go\.(mod|work)$/.test(name) && !inTestdata(name))) {
    for (const [place] of (readIfPresent(path.join(root, file)) ?? '').matchAll(/(?<=")\.\.\/[^"\n]+|\.\.\/\S+/g)) {
      const [name] = pathInside(path.dirname(root), path.join(root, path.dirname(file), place))?.split('/') ?? [];
      if (!name) continue;
      const [own, beside] = [path.join(root, '..', name), path.join(repository.root, '..', name)];
      if (!tryStat(own) && exists(beside)) fs.symlinkSync(relocation.path(beside), own, 'junction');
    }
  }
}
