import type { CommandName, GivenOption } from './config/options.js';
import { typedCommand } from '../shared/system/process.js';
import { splitArguments } from './split-arguments.js';

export interface Invocation {
  command: CommandName;
  wants: 'run' | 'help' | 'version';
  options: GivenOption[];
  /** All that is not ours: Go's arguments, or the files to merge. */
  words: string[];
  /** As typed, for the report. */
  text: string;
}

export async function parseCommandLine(argv: readonly string[]): Promise<Invocation> {
  const { ours, words } = splitArguments(argv);
  const text = typedCommand(['gotriage', ...argv]);
  // Start-up is most of what a cached run costs, and with nothing of ours commander has nothing to parse.
  if (ours.length === 0) return { command: 'test', wants: 'run', options: [], words, text };
  const { parseOwnArguments } = await import('./program.js');
  return { ...parseOwnArguments(ours), words, text };
}
