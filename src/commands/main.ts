import path from 'node:path';
import { bypassesTriage, parseGoArguments } from '../go/arguments.js';
import { realPath } from '../shared/system/files.js';
import { UserError } from '../shared/util/errors.js';
import { processLifetime, signalExitCode } from '../shared/system/signals.js';
import { type Actions, type Invocation, runCommandLine } from '../cli/command-line.js';
import { Terminal } from '../cli/terminal.js';
import { forgetLastRun } from './show/last-run.js';
import { testCommand } from './test/command.js';

const EXIT_UNABLE = 2;

const lifetime = processLifetime();
const terminal = new Terminal(process.env, lifetime.signal);

const tools = { terminal, lifetime };

/** Each subcommand is a chunk of the bundle, loaded only when it is run. */
const ACTIONS: Actions = {
  test: startTests,
  select: async (invocation) => (await import('./select.js')).selectCommand(invocation, tools),
  plan: async (invocation) => (await import('./plan.js')).planCommand(invocation, tools),
  merge: async (invocation) => (await import('./merge/command.js')).mergeCommand(invocation, tools),
  show: async (invocation) => (await import('./show/command.js')).showCommand(invocation, tools),
  history: async (invocation) => (await import('./history/command.js')).historyCommand(invocation, tools),
  blame: async (invocation) => (await import('./blame/command.js')).blameCommand(invocation, tools),
  stress: async (invocation) => (await import('./stress/command.js')).stressCommand(invocation, tools),
  init: async (invocation) => (await import('./init/command.js')).initCommand(invocation, tools),
  completion: async (invocation) => (await import('./completion.js')).completionCommand(invocation, tools),
};

process.on('uncaughtException', (error) => void exit(explain(error)));
void runCommandLine(process.argv.slice(2), ACTIONS, terminal).catch(explain).then(exit);

/** A run that fails to start, as on a bad configuration, is the last run too. `go test -list` and its like are none. */
function startTests(invocation: Invocation): Promise<number> {
  const args = parseGoArguments(invocation.words);
  if (!bypassesTriage(args)) forgetLastRun(realPath(path.resolve(args.chdir ?? '.')));
  return testCommand(invocation, tools);
}

function explain(error: unknown): number {
  if (lifetime.stoppedBy) terminal.error(`stopped by ${lifetime.stoppedBy}`);
  else if (error instanceof UserError) terminal.error(error.message);
  else terminal.bug(error);
  return EXIT_UNABLE;
}

/** By force, since an upload that hangs or a pipe that a test's child holds open would keep Node alive. */
async function exit(code: number): Promise<never> {
  const interrupted = signalExitCode(lifetime);
  // For a second signal, which exits at once.
  process.exitCode = code;
  lifetime.cleanUp();
  const delivered = await terminal.close();
  process.exit(interrupted ?? (delivered ? code : EXIT_UNABLE));
}
