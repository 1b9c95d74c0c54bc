import type { GoArguments } from '../../go/arguments.js';
import { binaryWords } from '../../go/command-line.js';
import { spell } from '../../go/flags.js';
import { runCommand } from '../../shared/system/process.js';
import { goCommand } from '../../cli/environment.js';
import type { Setup } from '../../cli/setup.js';

/** For a run with nothing to triage: Go gets the terminal, and its exit code is ours. */
export async function handToGo(setup: Setup, args: GoArguments): Promise<number> {
  const { terminal, lifetime, settings } = setup;
  const ignored = Object.entries(settings.sources).filter(([, source]) => source === 'flag');
  if (ignored.length > 0) {
    terminal.warn(`-c, -list, -n and -fuzz go to Go without triage, so --${ignored[0]?.[0]} has no effect`);
  }
  const { cwd, env } = goCommand(setup, args);
  terminal.openFence();
  await terminal.flush();
  const words = ['test', ...args.flags.map(spell), ...args.packages, ...binaryWords(args.binary)];
  const exit = await runCommand({ file: 'go', args: words, cwd, env, signal: lifetime.signal });
  return typeof exit === 'number' ? exit : 1;
}
