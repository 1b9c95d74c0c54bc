import { UserError } from '../shared/util/errors.js';
import { processLifetime, signalExitCode } from '../shared/system/signals.js';
import { type Invocation, parseCommandLine } from '../cli/command-line.js';
import { Terminal } from '../cli/terminal.js';
import { testCommand } from './test/command.js';
import { VERSION } from '../cli/version.js';

const EXIT_UNABLE = 2;

const lifetime = processLifetime();
const terminal = new Terminal(process.env, lifetime.signal);

process.on('uncaughtException', (error) => void exit(explain(error)));
void run().catch(explain).then(exit);

async function run(): Promise<number> {
  const invocation = await parseCommandLine(process.argv.slice(2));
  if (invocation.wants === 'run') return dispatch(invocation);
  const { helpFor } = await import('../cli/help.js');
  terminal.write(invocation.wants === 'help' ? helpFor(invocation, terminal.columns) : `${VERSION}\n`);
  return 0;
}

async function dispatch(invocation: Invocation): Promise<number> {
  const tools = { terminal, lifetime };
  switch (invocation.command) {
    case 'test':
      return testCommand(invocation, tools);
    case 'select':
      return (await import('./select.js')).selectCommand(invocation, tools);
    case 'plan':
      return (await import('./plan.js')).planCommand(invocation, tools);
    case 'merge':
      return (await import('./merge/command.js')).mergeCommand(invocation, tools);
    case 'history':
      return (await import('./history/command.js')).historyCommand(invocation, tools);
    case 'blame':
      return (await import('./blame/command.js')).blameCommand(invocation, tools);
    case 'stress':
      return (await import('./stress/command.js')).stressCommand(invocation, tools);
    case 'init':
      return (await import('./init/command.js')).initCommand(invocation, tools);
    case 'completion':
      return (await import('./completion.js')).completionCommand(invocation, tools);
  }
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
