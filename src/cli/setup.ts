import path from 'node:path';
import { findRoot } from '../git/git-dir.js';
import {
  checkOutputs,
  type Destination,
  type OutputOption,
  outputOptions,
  type Uploads,
} from '../report/destination.js';
import { locateProject, type Project } from '../select/project.js';
import type { Settings } from '../shared/model/settings.js';
import { realPath, tryStat } from '../shared/system/files.js';
import type { Lifetime } from '../shared/system/lifetime.js';
import { UserError } from '../shared/util/errors.js';
import { findSecrets, isWorthMasking } from '../shared/util/find-secrets.js';
import { Masker } from '../shared/util/mask.js';
import type { Invocation } from './command-line.js';
import { OPTIONS } from './config/options.js';
import { loadSettings, misspeltVariables } from './config/settings.js';
import type { Terminal } from './terminal.js';
import { VERSION } from './version.js';

export interface Tools {
  terminal: Terminal;
  lifetime: Lifetime;
}

/** What every command starts from. */
export interface Setup extends Tools {
  invocation: Invocation;
  settings: Settings;
  /** The files that this command is to write. */
  outputs: OutputOption[];
  cwd: string;
  root: string | null;
  project: Project;
  startedAt: number;
  /** For all that is stored or sent. */
  masker: Masker;
  /** What `warn` has said, masked for the report. */
  warnings: string[];
  warn: (text: string) => void;
}

export async function setUp(invocation: Invocation, tools: Tools, chdir: string | null = null): Promise<Setup> {
  const startedAt = Date.now();
  const cwd = realPath(path.resolve(chdir ?? '.'));
  if (!tryStat(cwd)?.isDirectory()) throw new UserError(`-C ${chdir}: no such folder`);
  const root = findRoot(cwd);
  const { command, options: given } = invocation;
  const flags = given.filter(({ name }) => OPTIONS[name].commands.includes(command));
  const settings = await loadSettings({ flags, env: process.env, dir: cwd, root: root ?? cwd });
  const outputs = outputOptions(settings.options).filter(
    // A file that the configuration names is that of the test runs, and no other command may replace it.
    ({ name }) =>
      OPTIONS[name].commands.includes(command) &&
      (command === 'test' || command === 'merge' || settings.sources[name] !== 'file'),
  );
  tools.terminal.leaveToReport(checkOutputs(outputs, tools.terminal.printsData));
  await tools.terminal.useColour();
  const { redact } = settings.options;
  const masker = new Masker(findSecrets(process.env, redact, invocation.words));
  tools.terminal.hideSecrets(masker);
  const { warnings, warn } = collectWarnings(tools.terminal, masker);
  // One that is not set is no mistake: a pull request from a fork gets no secrets.
  for (const name of redact.filter((one) => process.env[one] && !isWorthMasking(process.env[one].trim()))) {
    warn(`--redact: the value of ${name} is too short or too common to be masked`);
  }
  for (const text of misspeltVariables(process.env)) warn(text);
  for (const { name } of given.filter((option) => !flags.includes(option))) {
    const owners = OPTIONS[name].commands.map((owner) => (owner === 'test' ? 'a test run' : `gotriage ${owner}`));
    warn(`--${name} has no effect here; it is for ${owners.join(' or ')}`);
  }
  const project = locateProject(root, cwd, settings);
  return { ...tools, invocation, settings, outputs, cwd, root, project, startedAt, masker, warnings, warn };
}

/** For one of several runs in a process. */
export function renewSetup(setup: Setup, lifetime: Lifetime): Setup {
  return { ...setup, lifetime, startedAt: Date.now(), ...collectWarnings(setup.terminal, setup.masker) };
}

/** Where the command's report goes. */
export function openDestination(setup: Setup, uploads: Uploads): Destination {
  const { cwd, settings, outputs, terminal, lifetime, warn, project, startedAt: now } = setup;
  const readHistory: Destination['readHistory'] = async () => {
    const { readHistoryForIssue } = await import('../history/annotate/table.js');
    return readHistoryForIssue(settings.options, { project, cwd, now, gotriageVersion: VERSION }, setup.masker);
  };
  return { cwd, settings, outputs, terminal, lifetime, warn, uploads, readHistory };
}

function collectWarnings(terminal: Terminal, masker: Masker): Pick<Setup, 'warnings' | 'warn'> {
  const warnings: string[] = [];
  const warn = (text: string): void => {
    warnings.push(masker.mask(text));
    terminal.warn(text);
  };
  return { warnings, warn };
}
