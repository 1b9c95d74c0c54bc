// Times the comparison of two long failures, in this process.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'tsup';
import { PROJECT } from '../support/sandbox.mjs';

const LINES = 100_000;

const name = (row, attempt) => (row * 7 + attempt + 1e7).toString(20).replace(/\d/g, (digit) => 'klmnopqrst'[digit]);

/** How many attempts there are, the base's last, the lines of each, and one line of one of them. */
const SHAPES = {
  'two failures of 100,000 lines, the same but for noise': [2, LINES, (row, at) => `row ${row} took ${at}.${row}ms`],
  'two failures of 100,000 lines, each with another number': [2, LINES, (row, at) => `row ${row}: got ${at}`],
  'four attempts of 25,000 lines, each with a random word': [4, LINES / 4, (row, at) => `no user ${name(row, at)}`],
};

/** Rows as a workload gives them. */
export async function compare() {
  const { readFailure, newComplaints } = await load();
  const seconds = (attempts, length, line) => {
    const textOf = (_, at) => Array.from({ length }, (_, row) => `    a_test.go:9: ${line(row, at)}\n`).join('');
    const texts = Array.from({ length: attempts }, textOf);
    const start = process.cpuUsage();
    const began = performance.now();
    const head = texts.map((text) => readFailure(text, { roots: ['/repo'], lines: {} }));
    const base = head.splice(-1);
    newComplaints({ judged: head[0], head, base });
    const { user, system } = process.cpuUsage(start);
    // On a busy machine the processor's time is the less, and with a parallel collector the clock's.
    return Math.min((user + system) / 1e6, (performance.now() - began) / 1e3);
  };
  return Object.entries(SHAPES).flatMap(([what, [attempts, length, line]]) => {
    const best = (size) => Math.min(...[1, 2, 3].map(() => seconds(attempts, size, line)));
    const [small, large] = [best(length / 4), best(length)];
    return [
      [`${what}, seconds`, {}, large, 1],
      ['the same, against a quarter of the lines', {}, large / small, 8],
    ];
  });
}

async function load() {
  const outDir = fs.mkdtempSync(path.join(os.tmpdir(), 'bench-'));
  try {
    const entry = ['read', 'compare'].map((file) => path.join(PROJECT, 'src', 'triage', 'failure', `${file}.ts`));
    await build({ entry, outDir, format: 'esm', config: false, silent: true, outExtension: () => ({ js: '.mjs' }) });
    const modules = ['read', 'compare'].map((file) => import(pathToFileURL(path.join(outDir, `${file}.mjs`))));
    return Object.assign({}, ...(await Promise.all(modules)));
  } finally {
    fs.rmSync(outDir, { recursive: true });
  }
}
