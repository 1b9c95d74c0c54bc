import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryStat } from '../shared/system/files.js';
import { groupBy } from '../shared/util/collections.js';

export interface TestProcessIds {
  pid: number;
  descendants: number[];
}

interface Listed {
  pid: number;
  parent: number;
  command: string;
}

const BINARY = /^(.*?\.test) -test\./;
const POLL_MS = 20;
const POLLS_FOR_DUMP = 250;

/**
 * The process below `root` that runs this test binary, or with null the only one that runs any. The program of -exec
 * merely names the binary, and a test that starts its own binary again does so further down.
 */
export function findTestProcess(root: number, file: string | null): TestProcessIds | null {
  const children = groupBy(listProcesses(), ({ parent }) => parent);
  const runsBinary = ({ command }: Listed): boolean =>
    file === null ? tryStat(BINARY.exec(command)?.[1] ?? '') !== undefined : command.startsWith(`${file} `);
  const findBelow = (pid: number): number[] =>
    (children.get(pid) ?? []).flatMap((child) => (runsBinary(child) ? child.pid : findBelow(child.pid)));
  const listBelow = (pid: number): number[] =>
    (children.get(pid) ?? []).flatMap((child) => [child.pid, ...listBelow(child.pid)]);
  const [pid, ...others] = findBelow(root);
  return pid === undefined || others.length > 0 ? null : { pid, descendants: listBelow(pid) };
}

/**
 * Go prints its goroutines on SIGQUIT too, but servers catch that one and shut down. The children go last: sooner, their
 * end could let the test go on, and left alive they would hold the output for which go waits.
 */
export async function stopTestProcess({ pid, descendants }: TestProcessIds): Promise<void> {
  let isAlive = send(pid, 'SIGABRT');
  for (let polls = 0; isAlive && polls < POLLS_FOR_DUMP; polls++) {
    await sleep(POLL_MS);
    isAlive = send(pid, 0);
  }
  for (const left of isAlive ? [pid, ...descendants] : descendants) send(left, 'SIGKILL');
}

function listProcesses(): Listed[] {
  // ps cuts its lines at COLUMNS.
  const env = { ...process.env, COLUMNS: undefined };
  const listing = spawnSync('ps', ['-A', '-o', 'pid=,ppid=,args='], { encoding: 'utf8', env, maxBuffer: Infinity });
  const rows = (listing.status === 0 ? listing.stdout : '').matchAll(/^ *(\d+) +(\d+) +(.*)$/gm);
  return Array.from(rows, ([, pid, parent, command = '']) => ({ pid: Number(pid), parent: Number(parent), command }));
}

/** Whether the process was still there. */
function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
