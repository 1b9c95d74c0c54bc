import path from 'node:path';
import pLimit from 'p-limit';
import { isProse } from '../go/file-kinds.js';
import type { Change } from './change.js';
import { UNDER_TEST } from './classify.js';
import { type Clone, git, pipeGit, splitOnNul, tryGit } from './command.js';
import type { SavedFile } from './snapshot.js';

// No ref names these commits, as with `git stash create`. So no push sends them, and git's gc removes them in time.

/** Without a `mode` it deletes the file. */
export type FileEdit = { file: string } & ({ mode?: undefined } | { mode: string; content: Buffer | { oid: string } });

const UNWRITTEN_REF = 'refs/gotriage/unwritten';
const FILES_AT_ONCE = 4;

export async function makeCommit(clone: Clone, parent: string, edits: FileEdit[], subject: string): Promise<string> {
  const data = (content: Buffer): (string | Buffer)[] => [`data ${content.length}\n`, content, '\n'];
  const commands = [
    `commit ${UNWRITTEN_REF}\nmark :1\ncommitter gotriage <> ${Math.floor(Date.now() / 1000)} +0000\n`,
    ...data(Buffer.from(subject)),
    `from ${parent}\n`,
    // A deleted file may make room for a folder of its name, or for a file that is renamed to it.
    ...edits.flatMap(({ file, mode }) => (mode === undefined ? `D ${quote(file)}\n` : [])),
    ...edits.flatMap((edit) => {
      if (edit.mode === undefined) return [];
      const { file, mode, content } = edit;
      return 'oid' in content
        ? `M ${mode} ${content.oid} ${quote(file)}\n`
        : [`M ${mode} inline ${quote(file)}\n`, ...data(content)];
    }),
    `\nget-mark :1\nreset ${UNWRITTEN_REF}\n\ndone\n`,
  ];
  const input = [Buffer.concat(commands.map((command) => Buffer.from(command)))];
  return (await pipeGit({ ...clone, input }, 'fast-import', '--quiet', '--done')).trim();
}

function quote(file: string): string {
  return `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

/** A child of HEAD with the edited and untracked files as they were at the start, or HEAD if there are none. */
export async function commitUncommitted(change: Change, signal: AbortSignal): Promise<string> {
  const repository = { ...(await change.repository), signal };
  const { files: saved } = await change.snapshot();
  const files = (await change.readableFiles(repository.head)).flatMap((file) => {
    const own = saved.get(file);
    // A folder is a submodule or another repository. A stray file that is too large to keep may be a disk image.
    if (!own || own.stats?.isDirectory()) return [];
    const isUnderTest = UNDER_TEST.includes(change.classify(file, own.state === 'tracked'));
    return isUnderTest || own.content ? { file, own, isStray: !isUnderTest && isProse(file) } : [];
  });
  if (files.every(({ isStray }) => isStray)) return repository.head;
  const modes = await readUnseenModes(repository);
  const inTurn = pLimit(FILES_AT_ONCE);
  const edits = await Promise.all(files.map(({ file, own }) => inTurn(() => storeFile(repository, file, own, modes))));
  return makeCommit(repository, repository.head, edits, 'Uncommitted changes');
}

/** Where the file system has no mode bits, as on Windows, a file keeps the mode that the index has. */
async function readUnseenModes(clone: Clone): Promise<Map<string, string> | null> {
  if ((await tryGit(clone, 'config', '--type=bool', 'core.fileMode')) !== 'false') return null;
  const rows = splitOnNul(await git(clone, 'ls-files', '--stage', '-z'));
  return new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.slice(0, row.indexOf(' '))]));
}

/** As `git add` would, so that line ends which git converts are no change. */
async function storeFile(
  clone: Clone,
  file: string,
  { stats, content }: SavedFile,
  modes: Map<string, string> | null,
): Promise<FileEdit> {
  if (!stats) return { file };
  if (stats.isSymbolicLink() && content) return { file, mode: '120000', content };
  const source = content ? ['--stdin'] : ['--', path.join(clone.root, file)];
  const input = content ? [content] : undefined;
  const oid = (await pipeGit({ ...clone, input }, 'hash-object', '-w', `--path=${file}`, ...source)).trim();
  const mode = modes ? modes.get(file) : stats.mode & 0o100 ? '100755' : undefined;
  return { file, mode: mode ?? '100644', content: { oid } };
}
