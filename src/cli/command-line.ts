import { typedCommand } from '../shared/system/process.js';
import type { CommandName, GivenOption } from './config/options.js';
import type { Screen } from './program.js';
import { splitArguments } from './split-arguments.js';

export interface Invocation {
  command: CommandName;
  options: GivenOption[];
  /** All that is not ours: Go's arguments, or the files to merge. */
  words: string[];
  /** As typed, for the report. */
  text: string;
}

/** What each command does. It gives the exit code. */
export type Actions = Record<CommandName, (invocation: Invocation) => Promise<number>>;

/** Runs the command that the arguments name, or prints the help or the version. */
export async function runCommandLine(argv: readonly string[], actions: Actions, screen: Screen): Promise<number> {
  const { ours, words } = splitArguments(argv);
  const text = typedCommand(['gotriage', ...argv]);
  const act = (command: CommandName, options: GivenOption[]): Promise<number> =>
    actions[command]({ command, options, words, text });
  // Start-up is most of what a cached run costs, and with nothing of ours commander has nothing to parse.
  if (ours.length === 0) return act('test', []);
  const { runProgram } = await import('./program.js');
  return runProgram(ours, act, screen, words.includes('all')) ?? 0;
}
