import { runCommandLine } from '../../src/cli/command-line.js';
import { SUBCOMMANDS } from '../../src/cli/config/options.js';

/** The invocation that a command would get, or what is `printed` in its place. */
export async function parseCommandLine(argv) {
  const parsed = { printed: '' };
  const action = async (invocation) => void Object.assign(parsed, invocation);
  const actions = Object.fromEntries(['test', ...SUBCOMMANDS].map((name) => [name, action]));
  await runCommandLine(argv, actions, { columns: 80, write: (text) => (parsed.printed += text) });
  return parsed;
}
