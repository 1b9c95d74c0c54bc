import type { Invocation } from '../../cli/command-line.js';
import { goCommand } from '../../cli/environment.js';
import { setUp, type Setup, type Tools } from '../../cli/setup.js';
import { bypassesTriage, type GoArguments, parseGoArguments } from '../../go/arguments.js';
import { binaryWords } from '../../go/command-line.js';
import { isOn, spell } from '../../go/flags.js';
import { removeOutputs } from '../../report/destination.js';
import { sayVerdict } from '../../report/publish.js';
import { realPath } from '../../shared/system/files.js';
import { runCommand } from '../../shared/system/process.js';
import { ordinaryMode } from './mode.js';
import { finishRun, testPackages } from './run.js';
import { checkTestUsage } from './usage.js';

export async function testCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const args = parseGoArguments(invocation.words);
  // Whoever asks Go for JSON expects nothing else on standard output.
  if (isOn(args.flags, 'json')) tools.terminal.speakOnStderr();
  const setup = await setUp(invocation, tools, args.chdir);
  const { settings, cwd, terminal, lifetime, warn } = setup;
  const { options } = settings;
  await checkTestUsage(args, { settings, cwd, signal: lifetime.signal, warn, note: (text) => terminal.note(text) });
  if (!options.stdin && bypassesTriage(args)) return handToGo(setup, args);
  // Reading the plan can fail or wait, and a leg's earlier report must not outlast that.
  if (options.leg !== null && options.plan !== null) removeOutputs(setup.outputs, [realPath(options.plan)]);
  if (options.watch) return (await import('../watch/command.js')).watch(setup, args);
  const run = options['last-failed']
    ? await (await import('../last-failed/command.js')).runLastFailed(setup, args)
    : await testPackages(setup, { args, mode: ordinaryMode(settings) });
  return sayVerdict(await finishRun(run), setup);
}

/** For a run with nothing to triage: Go gets the terminal, and its exit code is ours. */
async function handToGo({ terminal, lifetime, settings, cwd }: Setup, args: GoArguments): Promise<number> {
  const ignored = Object.entries(settings.sources).filter(([, source]) => source === 'flag');
  if (ignored.length > 0) {
    terminal.warn(`-c, -list, -n and -fuzz go to Go without triage, so --${ignored[0]?.[0]} has no effect`);
  }
  const { env } = goCommand(cwd, args, settings.options);
  terminal.openFence();
  await terminal.flush();
  const words = ['test', ...args.flags.map(spell), ...args.packages, ...binaryWords(args.binary)];
  const exit = await runCommand({ file: 'go', args: words, cwd, env, signal: lifetime.signal });
  return typeof exit === 'number' ? exit : 1;
}
