import { setTimeout as sleep } from 'node:timers/promises';
import { tryStat } from '../shared/system/files.js';
import { listChildren, signalEach } from '../shared/system/process-tree.js';

export interface TestProcessIds {
  pid: number;
  descendants: number[];
}

const BINARY = /^(.*?\.test) -test\./;
const POLL_MS = 20;
const POLLS_FOR_DUMP = 250;

/**
 * The process below `root` that runs this test binary, or with null the only one that runs any. The program of -exec
 * merely names the binary, and a test that starts its own binary again does so further down.
 */
export function findTestProcess(root: number, file: string | null): TestProcessIds | null {
  const children = listChildren();
  const runsBinary = (command: string): boolean =>
    file === null ? tryStat(BINARY.exec(command)?.[1] ?? '') !== undefined : command.startsWith(`${file} `);
  const findBelow = (pid: number): number[] =>
    (children.get(pid) ?? []).flatMap((child) => (runsBinary(child.command) ? child.pid : findBelow(child.pid)));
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
  let alive = signalEach([pid], 'SIGABRT');
  for (let polls = 0; alive.length > 0 && polls < POLLS_FOR_DUMP; polls++) {
    await sleep(POLL_MS);
    alive = signalEach(alive, 0);
  }
  signalEach([...alive, ...descendants], 'SIGKILL');
}
