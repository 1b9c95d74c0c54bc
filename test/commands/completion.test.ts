import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { findTool, test } from '../support/fixtures.js';
import { BIN } from '../support/sandbox.mjs';

const COMPLETE = {
  bash: (line) =>
    `. ./script; COMP_LINE='${line}' COMP_POINT=${line.length} COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _gotriage; echo "\${COMPREPLY[@]}"`,
  fish: (line) => `source ./script; complete -C '${line}'`,
  // Zsh completes only in its line editor, so it gets a terminal.
  zsh: (line) =>
    `zmodload zsh/zpty; zpty z zsh -f; zpty -w z 'autoload compinit; compinit -Du; . ./script; gotriage() { echo "<$*" end; }; echo re""ady'; zpty -r z out '*ready*'; zpty -w z $'${line}\\t'; zpty -r z out '*<* end*'; echo \${out##*<}`,
};

for (const [shell, complete] of Object.entries(COMPLETE)) {
  test.skipIf(!findTool(shell))(`${shell} completes commands, options and values`, async ({ repo }) => {
    fs.writeFileSync(
      path.join(repo.repo, 'script'),
      (await repo.exec(process.execPath, [BIN, 'completion', shell])).stdout,
    );
    const wanted = { hist: 'history', '--last': '--last-failed', '--format=pk': 'pkgname', 'select --wh': '--why' };
    for (const [typed, word] of Object.entries(wanted)) {
      const { all } = await repo.exec(shell, ['-c', complete(`gotriage ${typed}`)], { env: { HOME: repo.out } });
      expect(all).toContain(word);
    }
  });
}
