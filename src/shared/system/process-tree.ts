import { type ChildProcess, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Exit } from '../model/results.js';
import { groupBy } from '../util/collections.js';
import { listFolder } from './files.js';

// Children stay in our process group, so that they have the terminal, stop on Ctrl-Z, and die when the group is killed.
// With no group to signal, a command's processes are found by their parents, and by a descriptor that they inherit.

/** Clear of the low numbers that shells and tests hand to their children. */
const MARKER_DESCRIPTOR = 41;
export const GRACE_MS = 2000;

const live = new Set<ProcessTree>();
let markers = 0;

/**
 * Every command runs in here, whatever starts it: execa and simple-git would stop only the process that they started.
 * If the signal comes before `work` ends, the tree is interrupted, and killed after a grace period.
 */
export async function superviseTree<Result>(
  signal: AbortSignal,
  work: (tree: ProcessTree) => Promise<Result>,
): Promise<Result> {
  const tree = new ProcessTree(signal);
  let killTimer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    tree.interrupt();
    killTimer = setTimeout(() => tree.kill(), GRACE_MS);
  };
  signal.addEventListener('abort', stop);
  try {
    return await work(tree);
  } finally {
    if (signal.aborted) tree.kill();
    signal.removeEventListener('abort', stop);
    clearTimeout(killTimer);
    tree.release();
  }
}

/** The processes that one command has started. */
export class ProcessTree {
  /** An open, deleted file for the command to inherit. Null where no /proc shows who holds it. */
  readonly marker: number | null = null;
  private readonly markerName: string = `gotriage-${process.pid}-${++markers}-${Math.random().toString(36).slice(2)}`;
  private pids: number[] = [];
  private strangers = new Set<number>();

  constructor(private readonly signal?: AbortSignal) {
    if (process.platform !== 'linux') return;
    const file = path.join(os.tmpdir(), this.markerName);
    try {
      this.marker = fs.openSync(file, 'wx', 0o600);
      fs.unlinkSync(file);
    } catch {
      // Without a temporary folder, processes are found by their parents alone.
    }
  }

  /** What follows the three standard streams in the command's `stdio`. */
  get extraDescriptors(): ('ignore' | number)[] {
    return this.marker === null ? [] : [...Array<'ignore'>(MARKER_DESCRIPTOR - 3).fill('ignore'), this.marker];
  }

  /** Takes in a process that has just been spawned, and gives its exit. One that could not start has none. */
  adopt(child: Pick<ChildProcess, 'pid' | 'once'>): Promise<Exit> {
    if (child.pid !== undefined) this.add(child.pid);
    // The signal may have come while a library was getting ready to spawn.
    if (this.signal?.aborted) this.kill();
    return new Promise((resolve) =>
      child.once('exit', (code, stoppedBy) => {
        this.remove(child.pid ?? 0);
        if (this.signal?.aborted) this.kill();
        resolve(code ?? stoppedBy ?? 1);
      }),
    );
  }

  add(pid: number): void {
    this.pids.push(pid);
    live.add(this);
  }

  /** The number of a process that has ended may be given to another. */
  remove(pid: number): void {
    this.pids = this.pids.filter((other) => other !== pid);
  }

  /** Always SIGINT: only on that signal does go end its run in order. */
  interrupt(): void {
    if (process.platform === 'win32') return this.kill();
    this.send('SIGINT');
  }

  kill(): void {
    if (process.platform !== 'win32') return this.send('SIGKILL');
    for (const pid of this.pids) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
  }

  /** Has Go programs print their stacks and exit. */
  quit(): void {
    this.send('SIGQUIT');
  }

  /** Kills all but the processes that were added, as far as /proc shows them. It is cheap enough to do after each test run. */
  killOthers(): void {
    const listed = this.listProcesses();
    const others = this.findMarkerHolders(listed.filter((pid) => !this.strangers.has(pid) && !this.pids.includes(pid)));
    this.strangers = new Set(listed.filter((pid) => !others.includes(pid)));
    signalEach(addDescendants(others), 'SIGKILL');
  }

  release(): void {
    live.delete(this);
    if (this.marker !== null) fs.closeSync(this.marker);
  }

  private send(signal: NodeJS.Signals): void {
    this.pids = signalEach(addDescendants([...this.pids, ...this.findMarkerHolders(this.listProcesses())]), signal);
  }

  private listProcesses(): number[] {
    return (this.marker === null ? [] : listFolder('/proc').map(Number)).filter(
      (pid) => pid > 0 && pid !== process.pid,
    );
  }

  private findMarkerHolders(pids: number[]): number[] {
    const holdsMarker = (pid: number): boolean => {
      const link = `/proc/${pid}/fd/${MARKER_DESCRIPTOR}`;
      try {
        return fs.lstatSync(link, { throwIfNoEntry: false }) ? fs.readlinkSync(link).includes(this.markerName) : false;
      } catch {
        return false;
      }
    };
    return pids.filter(holdsMarker);
  }
}

/** Returns those that were still there. */
export function signalEach(pids: number[], signal: NodeJS.Signals | 0): number[] {
  return pids.filter((pid) => {
    try {
      return process.kill(pid, signal);
    } catch {
      return false;
    }
  });
}

export function killEveryTree(): void {
  for (const tree of live) tree.kill();
}

/** Synchronous, since it also runs as the process exits. */
function addDescendants(roots: number[]): number[] {
  if (roots.length === 0) return [];
  const children = listChildren();
  const pids = new Set(roots);
  for (const parent of pids) for (const { pid } of children.get(parent) ?? []) pids.add(pid);
  return [...pids];
}

/** Every process of the machine, by its parent. Empty without `ps`. */
export function listChildren(): Map<number, { pid: number; command: string }[]> {
  // ps cuts its lines at COLUMNS.
  const env = { ...process.env, COLUMNS: undefined };
  const listing = spawnSync('ps', ['-A', '-o', 'pid=,ppid=,args='], { encoding: 'utf8', env, maxBuffer: Infinity });
  const rows = (listing.status === 0 ? listing.stdout : '').matchAll(/^ *(\d+) +(\d+) *(.*)$/gm);
  return groupBy(
    Array.from(rows, ([, pid, parent, command = '']) => ({ pid: Number(pid), parent: Number(parent), command })),
    ({ parent }) => parent,
  );
}
