import { spawn } from 'node:child_process';
import fs from 'node:fs';

const POLL_MS = 5;

/** Runs each command once to warm the caches, then all in turn, and gives each one's median seconds. */
export async function medians(sandbox, commands, rounds, measure = execute) {
  const times = Object.fromEntries(Object.keys(commands).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, command] of Object.entries(commands)) {
      const { seconds } = await measure(sandbox, command);
      if (round > 0) times[name].push(seconds);
    }
  }
  return Object.fromEntries(
    Object.entries(times).map(([name, list]) => [name, list.sort((a, b) => a - b)[list.length >> 1]]),
  );
}

/** User and system time, of the command and all that it starts. */
export async function processorTime(sandbox, { words }) {
  await execute(sandbox, { words: ['bash', '-c', '"$@" && LC_ALL=C times > "$OUT/times"', 'bash', ...words] });
  const ofChildren = [...sandbox.read(`${sandbox.out}/times`).matchAll(/(\d+)m([\d.]+)s/g)].slice(2);
  return { seconds: ofChildren.reduce((total, [, minutes, seconds]) => total + 60 * minutes + Number(seconds), 0) };
}

/** The tool's own peak resident memory, without that of go and the tests. NaN where there is no /proc. */
export async function peakMegabytes(sandbox, command) {
  let peak = NaN;
  let timer;
  await execute(sandbox, command, (pid) => {
    timer = setInterval(() => {
      fs.readFile(
        `/proc/${pid}/status`,
        'utf8',
        (error, status) => (peak = Number(/VmHWM:\s*(\d+)/.exec(status ?? '')?.[1]) / 1024 || peak),
      );
    }, POLL_MS);
  });
  clearInterval(timer);
  return peak;
}

/** A run with the wrong exit code measured something else, so it ends the benchmark. */
export async function execute(sandbox, { words: [file, ...args], stdin, exit = 0 }, onStart = () => {}) {
  fs.rmSync(sandbox.env.PROBE_DIR, { recursive: true });
  fs.mkdirSync(sandbox.env.PROBE_DIR);
  const input = stdin ? fs.openSync(stdin, 'r') : 'ignore';
  const env = { ...sandbox.env, PWD: sandbox.repo, NODE_EXTRA_CA_CERTS: undefined };
  const began = performance.now();
  const child = spawn(file, args, { cwd: sandbox.repo, env, stdio: [input, 'ignore', 'ignore'] });
  onStart(child.pid);
  const code = await new Promise((resolve, reject) => child.on('close', resolve).on('error', reject));
  const seconds = (performance.now() - began) / 1000;
  if (stdin) fs.closeSync(input);
  if (code !== exit) throw new Error(`${file} ${args.join(' ')} exited with ${code}, not ${exit}`);
  return { seconds };
}
