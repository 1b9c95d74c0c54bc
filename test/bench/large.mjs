import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { goTests, range } from '../support/go-source.mjs';
import { BIN } from '../support/sandbox.mjs';
import { execute } from './measure.mjs';

const FILES_IN_A_FOLDER = 100;
const ROUNDS = 3;

/** The floor is what a person would do: test, check the base out, and test there. Neither side waits for its removal. */
export async function large(sandbox) {
  addFiles(sandbox, 'assets', 100_000);
  addFiles(sandbox, 'node_modules', 50_000);
  const tax = (value) => ({ 'a/a.go': `package a\n\nconst Tax = ${value}\n` });
  const test = goTests('a', { TestTax: 'if Tax != 20 { t.Fatal("wrong tax") }' });
  sandbox.withChange({ '.gitignore': 'node_modules\n', ...test, ...tax(20) }, tax(2));
  const worktree = `${sandbox.tmp}/base`;
  const byHand = `go test ./a; git worktree add --detach '${worktree}' main && cd '${worktree}' && go test -count=1 ./a`;
  const commands = {
    gotriage: { words: [process.execPath, BIN, '--no-history', './a'], exit: 1 },
    'by hand': { words: ['sh', '-c', byHand] },
  };
  const times = { gotriage: [], 'by hand': [] };
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [name, command] of Object.entries(commands)) {
      const { seconds } = await execute(sandbox, command);
      if (round > 0) times[name].push(seconds);
      if (fs.existsSync(worktree)) sandbox.git('worktree', 'remove', '--force', worktree);
      while (sandbox.leftovers().length > 0) await sleep(200);
    }
  }
  const [gotriage, floor] = Object.values(times).map((list) => list.sort((a, b) => a - b)[ROUNDS >> 1]);
  const what =
    'one regression among 100,000 tracked and 50,000 ignored files, against git worktree add and two go test';
  return [[what, { gotriage, 'by hand': floor }, gotriage / floor, 1.3]];
}

export function addFiles(sandbox, top, files) {
  for (const folder of range(files / FILES_IN_A_FOLDER)) {
    fs.mkdirSync(`${sandbox.repo}/${top}/${folder}`, { recursive: true });
    for (const at of range(FILES_IN_A_FOLDER)) {
      fs.writeFileSync(`${sandbox.repo}/${top}/${folder}/${at}.txt`, `${at}\n`);
    }
  }
}
