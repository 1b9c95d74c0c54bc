import type { SimpleGit } from 'simple-git';
import { type Clone, git, pipeGit, splitOnNul } from './command.js';
import { askRemote, FETCH_OPTIONS } from './remotes.js';

// A ref that holds files and is no branch. Nothing here uses the index or the checkout.

export interface StoredFile {
  path: string;
  blob: string;
  bytes: number;
}

export interface NewCommit {
  parent: string | null;
  message: string;
  /** Content, or the id of a blob that the repository has. */
  files: Iterable<[path: string, content: Buffer | string]>;
}

const TRANSFER_DEADLINE_MS = 300_000;
const BATCH_BYTES = 16 * 2 ** 20;

/** Null if the remote has no such ref. */
export async function askRemoteTip(clone: Clone, remote: string, ref: string): Promise<string | null> {
  const listing = await transfer(clone, 'ls-remote', (client) => client.listRemote(['--', remote, ref]));
  const rows = listing.split('\n').map((row) => row.split('\t'));
  return rows.find(([, name]) => name === ref)?.[0] ?? null;
}

/** Brings a remote's ref here, whole even in a shallow or partial clone, and returns its commit. */
export async function fetchRef(clone: Clone, remote: string, ref: string): Promise<string | null> {
  if ((await askRemoteTip(clone, remote, ref)) === null) return null;
  const options = [...FETCH_OPTIONS, '--no-filter', '--refmap='];
  await transfer(clone, 'fetch', (client) => client.fetch([...options, '--', remote, `+${ref}:${ref}`]));
  return (await git(clone, 'rev-parse', '--verify', `${ref}^{commit}`)).trim();
}

/** It fails unless the remote's ref is still at `expected`. */
export async function pushRef(
  clone: Clone,
  remote: string,
  { ref, commit, expected }: { ref: string; commit: string; expected: string | null },
): Promise<void> {
  const options = ['--no-verify', '--no-follow-tags', '--no-signed', '--no-recurse-submodules'];
  const lease = `--force-with-lease=${ref}:${expected ?? ''}`;
  // The method `push` would add options of its own after the "--".
  await transfer(clone, 'push', (client) => client.raw('push', ...options, lease, '--', remote, `${commit}:${ref}`));
}

/** Ordinary files only: no links and no submodules. */
export async function listStoredFiles(clone: Clone, commit: string): Promise<StoredFile[]> {
  return splitOnNul(await git(clone, 'ls-tree', '-r', '-l', '-z', '--full-tree', commit)).flatMap((row) => {
    const [, blob, bytes, path] = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(row) ?? [];
    return blob && path ? { path, blob, bytes: Number(bytes) } : [];
  });
}

export async function* readFiles(clone: Clone, files: readonly StoredFile[]): AsyncGenerator<[StoredFile, Buffer]> {
  for (let start = 0, end = 0; start < files.length; start = end) {
    for (let room = BATCH_BYTES; end < files.length && room > 0; end++) room -= files[end]?.bytes ?? 0;
    const batch = files.slice(start, end);
    const input = batch.map(({ blob }) => Buffer.from(`${blob}\n`));
    const output = Buffer.from(await pipeGit({ ...clone, input, encoding: 'latin1' }, 'cat-file', '--batch'), 'latin1');
    let at = 0;
    for (const file of batch) {
      at = output.indexOf('\n', at) + 1;
      yield [file, output.subarray(at, at + file.bytes)];
      at += file.bytes + 1;
    }
  }
}

/** Adds the files to those of the parent, moves the ref there, and returns the commit. Paths must need no quoting. */
export async function commitFiles(clone: Clone, ref: string, { parent, message, files }: NewCommit): Promise<string> {
  function* script(): Generator<Buffer> {
    const data = (content: Buffer): Buffer[] => [Buffer.from(`data ${content.length}\n`), content, Buffer.from('\n')];
    // CI seldom has a user.name.
    yield Buffer.from(`commit ${ref}\nmark :1\ncommitter gotriage <> now\n`);
    yield* data(Buffer.from(message));
    if (parent) yield Buffer.from(`from ${parent}\n`);
    for (const [path, content] of files) {
      yield Buffer.from(`M 100644 ${typeof content === 'string' ? content : 'inline'} ${path}\n`);
      if (typeof content !== 'string') yield* data(content);
    }
    yield Buffer.from('\nget-mark :1\ndone\n');
  }
  const options = ['--quiet', '--force', '--done', '--date-format=now'];
  return (await pipeGit({ ...clone, input: script() }, 'fast-import', ...options)).trim();
}

function transfer<Result>(clone: Clone, name: string, task: (client: SimpleGit) => Promise<Result>): Promise<Result> {
  return askRemote(clone, name, task, TRANSFER_DEADLINE_MS);
}
