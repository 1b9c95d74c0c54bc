import { UserError } from '../shared/util/errors.js';
import type { Invocation } from '../cli/command-line.js';
import { SCRIPTS } from './completion.js';
import type { Tools } from '../cli/setup.js';

/** It reads no configuration, since a shell runs it at its start, in whatever folder. */
export function completionCommand({ words }: Invocation, { terminal }: Tools): number {
  const script = Object.entries(SCRIPTS).find(([shell]) => shell === words.join(' ').toLowerCase())?.[1];
  if (!script) throw new UserError(`name one shell: gotriage completion ${Object.keys(SCRIPTS).join('|')}`);
  terminal.data(script());
  return 0;
}
