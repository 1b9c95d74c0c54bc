import type { SimpleGit } from 'simple-git';
import { shorten } from '../shared/util/text.js';
import { type Clone, git, GitUnavailable, pipeGit, splitOnNul, tryGit } from './command.js';
import { askRemote, FETCH_OPTIONS } from './remotes.js';

// A ref that holds files and is no branch. Nothing here uses the index or the checkout.

export interface StoredFile {
  path: string;
  blob: string;
  bytes: number;
}

export interface NewCommit {
  /** The commit whose files it starts from. */
  from: string | null;
  /** Without a parent, a fetch brings no earlier commit, and the remote can free what was removed. */
  hasParent: boolean;
  message: string;
  removed: string[];
  added: Iterable<[path: string, content: Buffer]>;
}

const TRANSFER_DEADLINE_MS = 300_000;
const BATCH_BYTES = 16 * 2 ** 20;
/** fast-import needs a ref's name for a commit, and does not write one that is reset before the end. */
const UNWRITTEN_REF = 'refs/gotriage/draft';
const MOST_FETCHES = 3;
const MOST_REASON_LINES = 12;
const LONGEST_REASON_LINE = 300;
/** What git prints around the reason for a failed transfer. */
const NO_REASON = /^(To |hint:|error: failed to push some refs|remote:$|$)/;

/** Null if the remote has no such ref. */
export async function askRemoteTip(clone: Clone, remote: string, ref: string): Promise<string | null> {
  const listing = await transfer(clone, 'ls-remote', (client) => client.listRemote(['--', remote, ref]));
  const rows = listing.split('\n').map((row) => row.split('\t'));
  return rows.find(([, name]) => name === ref)?.[0] ?? null;
}

/** Brings the commit of a remote's ref here, whole even in a shallow or partial clone, and returns it. */
export async function fetchRef(clone: Clone, remote: string, ref: string): Promise<string | null> {
  const options = [...FETCH_OPTIONS, '--no-filter', '--refmap='];
  let tip = await askRemoteTip(clone, remote, ref);
  for (let tries = 1; tip !== null; tries++) {
    const commit = tip;
    try {
      // Into no ref, since git fails the second of two fetches that move the same one.
      await transfer(clone, 'fetch', (client) => client.fetch([...options, '--', remote, commit]));
      await rememberTip(clone, ref, commit);
      return commit;
    } catch (error) {
      // A server may refuse a commit that a push has just replaced.
      if (tries < MOST_FETCHES) tip = await askRemoteTip(clone, remote, ref);
      if (tip === commit) throw error;
    }
  }
  return null;
}

/** The local ref only spares the next fetch what is here already, so another process may hold its lock. */
async function rememberTip(clone: Clone, ref: string, commit: string): Promise<void> {
  await tryGit(clone, 'update-ref', ref, commit);
}

export async function countCommits(clone: Clone, tip: string): Promise<number> {
  return Number(await git(clone, 'rev-list', '--count', tip, '--'));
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
  await rememberTip(clone, ref, commit);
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

/** Returns the commit, and moves no ref. Paths must need no quoting. */
export async function commitFiles(
  clone: Clone,
  { from, hasParent, message, removed, added }: NewCommit,
): Promise<string> {
  const tree = from && (await git(clone, 'rev-parse', '--verify', `${from}^{tree}`)).trim();
  function* script(): Generator<Buffer> {
    const data = (content: Buffer): Buffer[] => [Buffer.from(`data ${content.length}\n`), content, Buffer.from('\n')];
    // CI seldom has a user.name.
    yield Buffer.from(`commit ${UNWRITTEN_REF}\nmark :1\ncommitter gotriage <> now\n`);
    yield* data(Buffer.from(message));
    if (from) yield Buffer.from(hasParent ? `from ${from}\n` : `M 040000 ${tree} ""\n`);
    for (const path of removed) yield Buffer.from(`D ${path}\n`);
    for (const [path, content] of added) {
      yield Buffer.from(`M 100644 inline ${path}\n`);
      yield* data(content);
    }
    yield Buffer.from(`\nget-mark :1\nreset ${UNWRITTEN_REF}\n\ndone\n`);
  }
  return (await pipeGit({ ...clone, input: script() }, 'fast-import', '--quiet', '--done', '--date-format=now')).trim();
}

/** Git's own error is often only "failed to push some refs". The server's reason is in the lines before it. */
async function transfer<Result>(
  clone: Clone,
  name: string,
  task: (client: SimpleGit) => Promise<Result>,
): Promise<Result> {
  try {
    return await askRemote(clone, name, task, TRANSFER_DEADLINE_MS);
  } catch (error) {
    if (!(error instanceof GitUnavailable) || typeof error.exit !== 'number') throw error;
    const lines = error.printed.stderr
      .split(/[\r\n]/)
      .map((line) => line.trim())
      .filter((line) => !NO_REASON.test(line))
      .slice(-MOST_REASON_LINES)
      .map((line) => shorten(line.replace(/^(fatal|error): /, ''), LONGEST_REASON_LINE));
    if (lines.length === 0) throw error;
    throw new GitUnavailable(`git ${name} failed: ${lines.join('; ')}`, error.exit, error.printed);
  }
}
