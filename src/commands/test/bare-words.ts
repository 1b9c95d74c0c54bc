import path from 'node:path';
import { isOptionName } from '../../cli/config/options.js';
import type { Setup } from '../../cli/setup.js';
import { SUBCOMMANDS } from '../../cli/split-arguments.js';
import type { GoArguments } from '../../go/arguments.js';
import { goContext, goList, onGoFailure } from '../../go/toolchain.js';
import { statOf } from '../../shared/system/files.js';
import { suggest, UserError } from '../../shared/util/errors.js';
import { listOf } from '../../shared/util/text.js';

interface Listed {
  ImportPath: string;
  Dir?: string;
  Standard?: boolean;
}

/** A word with no dot or slash may be a package, but is more often meant as a command. Go knows which. */
export async function checkBareWords(words: string[], args: GoArguments, setup: Setup): Promise<void> {
  const { cwd, lifetime, terminal } = setup;
  const context = goContext(cwd, process.env, lifetime.signal);
  const fields = ['ImportPath', 'Dir', 'Standard'] as const;
  const listed = await goList<Listed>(fields, ['-find', ...words], args.flags, context).catch(onGoFailure([]));
  for (const { ImportPath: word, Dir, Standard } of listed) {
    if (!Dir) throw new UserError(`"${word}" is no command, and no package that Go knows; ${adviceFor(word, cwd)}`);
    if (Standard) terminal.note(`"${word}" is no command, so Go tests that package of its standard library`);
  }
}

function adviceFor(word: string, cwd: string): string {
  const near = suggest(word, SUBCOMMANDS);
  if (statOf(path.join(cwd, word))?.isDirectory()) return `did you mean ./${word}?`;
  if (near) return `a command comes before all options, as in: gotriage ${near} --help`;
  if (isOptionName(word) || word === 'version' || word === 'help') return `did you mean --${word}?`;
  return `the commands are ${listOf(SUBCOMMANDS)}, and gotriage ./... runs the tests`;
}
