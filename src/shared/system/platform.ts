import type { Environment } from '../model/settings.js';
import { commandFor, shellOf } from '../util/shell.js';

/** A command as it is typed in the user's shell. */
export function typedCommand(words: readonly string[], variables?: Record<string, string>): string {
  return commandFor(shellOf(process.platform, process.env), words, variables);
}

/** Windows ignores the case of a name and calls PATH "Path", but a copy of its environment is an ordinary object. */
export function withUsualNames(env: Environment, platform: string): Environment {
  if (platform !== 'win32') return env;
  const usual = (name: string): string => (/^(?:path|pwd|go[a-z]+)$/i.test(name) ? name.toUpperCase() : name);
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [usual(name), value]));
}
