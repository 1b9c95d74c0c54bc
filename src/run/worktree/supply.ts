import path from 'node:path';
import { listIgnored, listInLfs } from '../../git/changes.js';
import type { Repository } from '../../git/repository.js';
import { isHiddenFromGo, isSource } from '../../go/file-kinds.js';
import { exists, readStart, tryStat } from '../../shared/system/files.js';
import { copyEntry } from '../../shared/system/output-file.js';

const LFS_POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:ext-.*\n)*oid sha256:((\w\w)(\w\w)\w{60})\r?\n/;
const LFS_POINTER_BYTES = 1024;

/**
 * Gives a fresh worktree what `git worktree add` leaves out and any package may need: LFS content, and for a copy of
 * the head the source that git ignores. It returns what lists the rest, with the fixes, once the worktree is set up.
 */
export async function supplyFiles(
  repository: Repository,
  root: string,
  isHead: boolean,
): Promise<() => [string, string][]> {
  const [inLfs, ignored] = await Promise.all([
    listInLfs({ ...repository, root }),
    // A folder that is ignored whole and imported shows as a failed build; single files can go missing unseen.
    isHead ? listIgnored(repository, ['*.go']) : listIgnored(repository, [], '--directory'),
  ]);
  const sources = ignored.filter((file) => isSource(file) && !isHiddenFromGo(file));
  if (isHead) for (const file of sources) copyEntry(path.join(repository.root, file), path.join(root, file));
  // Where the checkout has only the pointer too, the two are alike.
  const wanted = inLfs.filter((file) => pointerIn(root, file) && !pointerIn(repository.root, file));
  for (const file of wanted) {
    const [, oid = '', first = '', second = ''] = pointerIn(root, file) ?? [];
    const object = path.join(repository.commonDir, 'lfs', 'objects', first, second, oid);
    if (tryStat(object)?.isFile()) copyEntry(object, path.join(root, file), tryStat(path.join(root, file))?.mode);
  }
  return () => [
    ...wanted
      .filter((file) => pointerIn(root, file))
      .map((file): [string, string] => [file, 'its Git LFS content is not in this clone; git lfs fetch that commit']),
    ...sources
      .filter((file) => !exists(path.join(root, file)) && exists(path.join(root, path.dirname(file))))
      .map((file): [string, string] => [file, 'git ignores that source file; generate it there with --base-setup']),
  ];
}

function pointerIn(root: string, file: string): RegExpExecArray | null {
  return LFS_POINTER.exec(readStart(path.join(root, file), LFS_POINTER_BYTES));
}
