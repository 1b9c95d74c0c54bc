import { bypassesTriage, parseGoArguments } from '../../go/arguments.js';
import { isOn } from '../../go/flags.js';
import { removeOutputs } from '../../report/destination.js';
import { sayVerdict } from '../../report/publish.js';
import { realPath } from '../../shared/system/files.js';
import type { Invocation } from '../../cli/command-line.js';
import { setUp, type Tools } from '../../cli/setup.js';
import { finishRun } from './finish-run.js';
import { runOnce } from './run-once.js';
import { checkTestUsage } from './usage.js';

export async function testCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const args = parseGoArguments(invocation.words);
  // Whoever asks Go for JSON expects nothing else on standard output.
  if (isOn(args.flags, 'json')) tools.terminal.speakOnStderr();
  const setup = await setUp(invocation, tools, args.chdir);
  const { options } = setup.settings;
  await checkTestUsage(setup, args);
  if (!options.stdin && bypassesTriage(args)) return (await import('./hand-to-go.js')).handToGo(setup, args);
  // Reading the plan can fail or wait, and a leg's earlier report must not outlast that.
  if (options.leg !== null && options.plan !== null) removeOutputs(setup.outputs, [realPath(options.plan)]);
  if (options.watch) return (await import('../watch/command.js')).watch(setup, args);
  const run = options['last-failed']
    ? await (await import('../last-failed/command.js')).runLastFailed(setup, args)
    : await runOnce(setup, args);
  return sayVerdict(await finishRun(setup, args, run), setup);
}
