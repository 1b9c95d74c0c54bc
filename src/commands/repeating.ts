import type { Invocation } from '../cli/command-line.js';
import { goCommand, linkedRoots, openChange } from '../cli/environment.js';
import { setUp, type Setup, type Tools } from '../cli/setup.js';
import type { Change } from '../git/change.js';
import { unregisterWorktrees } from '../git/git-dir.js';
import { type GoCommand, parseGoArguments } from '../go/arguments.js';
import { flagThatTestsNothing, isOn, OUTPUT_FLAGS, valueOf } from '../go/flags.js';
import { removeOutputs, withdrawUnlessComplete } from '../report/destination.js';
import { maskData } from '../report/formats/mask-report.js';
import { writeResults } from '../report/report-files.js';
import type { WorktreeContext } from '../run/revision.js';
import type { BaseSetup } from '../run/worktree/commits.js';
import { reachingFiles } from '../select/find-reaching.js';
import type { Listener } from '../shared/model/results.js';
import { Scratch, sweepFolders } from '../shared/system/private-folders.js';
import { UserError } from '../shared/util/errors.js';
import { checkPackageWords } from './test/usage.js';

// What blame and stress share: both run the same tests many times, and give no verdict on a change.

export interface Started {
  setup: Setup;
  command: GoCommand;
  change: Change;
  listener: Listener;
}

export type RevisionContext = Omit<Started, 'setup'> &
  Omit<WorktreeContext, 'onCheckedOut'> & { setup: BaseSetup; warn: (text: string) => void };

export async function setUpRepeating(invocation: Invocation, tools: Tools): Promise<Started> {
  const { terminal } = tools;
  const given = parseGoArguments(invocation.words);
  const setup = await setUp(invocation, tools, given.chdir);
  checkPackageWords(given, setup.cwd);
  const refused = flagThatTestsNothing(given.flags) ?? (valueOf(given.flags, 'fuzz') ? '-fuzz' : undefined);
  if (refused) {
    throw new UserError(`gotriage ${invocation.command} runs tests, which ${refused} does not; leave it out`);
  }
  const keepsArtifacts = invocation.command === 'stress' && isOn(given.flags, 'artifacts');
  const ignored = given.flags.filter(({ name }) =>
    name === 'outputdir' ? !keepsArtifacts : OUTPUT_FLAGS.has(name) || name === 'bench' || name === 'json',
  );
  for (const { name } of ignored) setup.warn(`-${name} has no effect in gotriage ${invocation.command}`);
  const args = { ...given, flags: given.flags.filter((flag) => !ignored.includes(flag)) };
  terminal.openFence();
  const live = terminal.showProgress();
  const listener: Listener = (event) => (event.type === 'noted' ? terminal.note(event.text) : live?.(event));
  const {
    root,
    cwd,
    settings: { options },
    lifetime: { signal },
  } = setup;
  const command = goCommand(cwd, args, options);
  const change = openChange({ root, command, options, signal, isSelecting: false });
  return { setup, command, change, listener };
}

/** Gives the work what it needs to run tests in any revision. Nothing of it outlasts the work. */
export function runInRevisions<Result>(
  { setup, ...started }: Started,
  work: (context: RevisionContext) => Promise<Result>,
): Promise<Result> {
  const { root, project, settings, outputs, lifetime: parent, warn } = setup;
  const { command, listener } = started;
  removeOutputs(outputs);
  sweepFolders(unregisterWorktrees);
  return parent.within((lifetime) =>
    work({
      ...started,
      root,
      linkedRoots: linkedRoots(root, command.env),
      startedAt: Date.now(),
      findReaching: reachingFiles(project, command, lifetime.signal),
      scratch: new Scratch(lifetime),
      lifetime,
      setup: { command: settings.options['base-setup'], env: command.env, listener },
      warn,
    }),
  );
}

/** Prints the text before it writes the report, so that a file that cannot be written loses nothing. */
export async function publishResult<Result extends object>(
  destination: Pick<Setup, 'terminal' | 'lifetime' | 'outputs' | 'masker'>,
  report: Result,
  render: (masked: Result) => string,
  isGreen: boolean,
): Promise<number> {
  const { terminal, lifetime, outputs, masker } = destination;
  const wasStopped = lifetime.signal.aborted;
  if (isGreen && !wasStopped) withdrawUnlessComplete(outputs, lifetime);
  terminal.endProgress();
  terminal.closeFence();
  const masked = maskData(report, masker);
  terminal.write(render(masked));
  await writeResults({ report: () => `${JSON.stringify(masked, null, 2)}\n` }, destination);
  await terminal.flush();
  if (!wasStopped) lifetime.complete();
  return isGreen ? 0 : 1;
}
