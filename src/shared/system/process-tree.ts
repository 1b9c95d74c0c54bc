import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { groupBy } from '../util/collections.js';
import { listFolder } from './files.js';

// Children stay in our process group, so that they have the terminal, stop on Ctrl-Z, and die when the group is killed.
// With no group to signal, a command's processes are found by their parents, and by a descriptor that they inherit.

/** Clear of the low numbers that shells and tests hand to their children. */
export const MARKER_DESCRIPTOR = 41;

const live = new Set<ProcessTree>();
let markers = 0;

/** The processes that one command has started. */
export class ProcessTree {
  /** An open, deleted file for the command to inherit. Null where no /proc shows who holds it. */
  readonly marker: number | null = null;
  private readonly markerName: string = `gotriage-${process.pid}-${++markers}-${Math.random().toString(36).slice(2)}`;
  private pids: number[] = [];

  constructor() {
    if (process.platform !== 'linux') return;
    const file = path.join(os.tmpdir(), this.markerName);
    try {
      this.marker = fs.openSync(file, 'wx', 0o600);
      fs.unlinkSync(file);
    } catch {
      // Without a temporary folder, processes are found by their parents alone.
    }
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

  release(): void {
    live.delete(this);
    if (this.marker !== null) fs.closeSync(this.marker);
  }

  private send(signal: NodeJS.Signals): void {
    this.pids = withDescendants([...this.pids, ...this.markerHolders()]).filter((pid) => {
      try {
        return process.kill(pid, signal);
      } catch {
        return false;
      }
    });
  }

  private markerHolders(): number[] {
    const holdsMarker = (pid: number): boolean => {
      const link = `/proc/${pid}/fd/${MARKER_DESCRIPTOR}`;
      try {
        return fs.lstatSync(link, { throwIfNoEntry: false }) ? fs.readlinkSync(link).includes(this.markerName) : false;
      } catch {
        return false;
      }
    };
    const pids = this.marker === null ? [] : listFolder('/proc').map(Number);
    return pids.filter((pid) => pid > 0 && pid !== process.pid && holdsMarker(pid));
  }
}

export function killEveryTree(): void {
  for (const tree of live) tree.kill();
}

/** Synchronous, since it also runs as the process exits. */
function withDescendants(roots: number[]): number[] {
  if (roots.length === 0) return [];
  const listing = spawnSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' });
  const rows = (listing.status === 0 ? listing.stdout.split('\n') : []).map((row) =>
    row.trim().split(/\s+/).map(Number),
  );
  const children = groupBy(rows, ([, parent]) => parent);
  const pids = new Set(roots);
  for (const parent of pids) for (const [pid = parent] of children.get(parent) ?? []) pids.add(pid);
  return [...pids];
}
