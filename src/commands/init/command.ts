import path from 'node:path';
import type { Invocation } from '../../cli/command-line.js';
import { CONFIG_NAMES } from '../../cli/config/settings.js';
import { setUp, type Setup, type Tools } from '../../cli/setup.js';
import { valueOf } from '../../go/flags.js';
import { displayPath, relativePath, tryStat } from '../../shared/system/files.js';
import { unique } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { count, oneLine } from '../../shared/util/text.js';
import { type CiFile, GITLAB_JOBS, planCi, WORKFLOWS } from './ci.js';
import { applyChange, type FileChange, planFile, planMakeTarget, spellConfig, spellList } from './files.js';
import { type IgnoreProposal, proposeIgnores } from './ignores.js';
import { findSource, packageSource, UNKNOWN_SOURCE } from './package-source.js';
import { parseWords } from './read/test-command.js';
import { describeRepository, openFiles } from './repository.js';

const CI_FILES = [`${WORKFLOWS}/gotriage.yml`, `${WORKFLOWS}/gotriage.yaml`, GITLAB_JOBS];
const DONE = { create: 'created', extend: 'extended', keep: 'kept' };

/** Reads how the repository tests today, says what it found, and writes the files that are not there yet. */
export async function initCommand(invocation: Invocation, tools: Tools): Promise<number> {
  if (invocation.words.length > 0) throw new UserError(`init takes no argument, but was given ${invocation.words[0]}`);
  const setup = await setUp(invocation, tools);
  const { terminal, settings, cwd, lifetime } = setup;
  const { options, sources, configFile } = settings;
  const root = setup.root ?? cwd;
  const readFile = openFiles(root);
  const hasCi = CI_FILES.some((file) => tryStat(path.join(root, file)));
  const isChosen = options.package !== null;
  const source =
    options.package !== null
      ? packageSource(options.package, root)
      : hasCi
        ? UNKNOWN_SOURCE
        : await findSource(root, tools);
  const facts = await describeRepository({ root, signal: lifetime.signal }, readFile);
  const ci = hasCi ? null : planCi({ ...facts, root, readFile, source, settings });
  const ignores = ci && (await findIgnores(setup, ci));
  const globs = ignores?.globs.map(({ glob }) => glob) ?? [];
  // One at the root would hide this one from the workflow without a word.
  const nested = configFile !== null && path.dirname(configFile) !== root ? configFile : null;
  const changes = [
    planFile(nested ? path.dirname(nested) : root, CONFIG_NAMES, spellConfig(globs)),
    planMakeTarget(root, readFile, { source, isChosen, inCi: ci?.commands ?? [] }),
    planFile(root, ci ? [ci.file] : CI_FILES, ci?.text ?? ''),
  ];

  const paragraphs = [...(ci?.summary ?? []), describeIgnores(ignores, settings.rules.ignore)];
  for (const lines of paragraphs) if (lines.length > 0) terminal.write(`${lines.join('\n')}\n\n`);
  for (const change of changes) {
    if (!options['dry-run']) applyChange(change);
    terminal.write(describeChange(change, cwd, options['dry-run']));
  }
  const nextSteps = [changes[1]?.action !== 'keep' && 'Try make test-touched.', ci?.nextStep].filter(Boolean);
  if (options['dry-run']) terminal.write('\nThis was a dry run, so nothing was written.\n');
  else if (nextSteps.length > 0) terminal.write(`\n${nextSteps.join(' ')}\n`);

  const warnings = [
    ci?.hasLosses &&
      ci.commands.some(({ old }) => old.length === 0) &&
      `init could not read how the tests run, so ${ci.file} tests every module with no flags; add yours before you rely on it`,
    ci && source.remark,
    ci?.installsFromBase &&
      `merge ${source.committed} before the workflow: CI takes it from the base, so that no pull request can replace it`,
    hasCi && sources.legs === 'flag' && '--legs changes no workflow that was kept; remove it and run init again',
    ci?.file === GITLAB_JOBS && sources.legs === 'flag' && '--legs is for GitHub; on GitLab, use parallel and --shard',
    isChosen &&
      (hasCi || changes[1]?.remark.endsWith('has test-touched')) &&
      '--package changes no file that was kept, only those created; edit a kept one, or remove it and run init again',
    nested && `the workflow and make run at the root, so they will not read ${displayPath(nested)}; move it there`,
  ];
  for (const warning of warnings) if (warning) terminal.warn(warning);
  return 0;
}

/** Leaves out what the new jobs may run: a path that they name, and the file of a task runner that they call. */
async function findIgnores(setup: Setup, { text, commands }: CiFile): Promise<IgnoreProposal | null> {
  const tags = commands.flatMap(({ words }) => valueOf(parseWords(words)?.flags ?? [], 'tags')?.split(/[ ,]/) ?? []);
  const code = text.replace(/^#.*\n/gm, '');
  const isUsed = (place: string): boolean =>
    code.split(/[\s"'=]+/).some((word) => `${word.replace(/^\.\//, '')}/`.startsWith(`${place}/`)) ||
    (/makefile|\.mk$/i.test(place) && /\bmake\b/.test(code)) ||
    (/taskfile/i.test(place) && /\btask /.test(code));
  const proposal = await proposeIgnores(setup, unique(tags.filter((tag) => /^[\w.]+$/.test(tag))), isUsed);
  if (typeof proposal !== 'string') return proposal;
  setup.terminal.note(`no ignore line is proposed: ${proposal}`);
  return null;
}

function describeIgnores(proposal: IgnoreProposal | null, present: string[]): string[] {
  if (!proposal?.globs.length) return [];
  const { globs, totalCommits } = proposal;
  return [
    `No package claims these files, so they made some of the last ${count(totalCommits, 'commit')} select a whole module:`,
    ...globs.map(({ glob, commits }) => `  ${count(commits, 'commit').padEnd(14)}${oneLine(glob)}`),
    'If no test depends on them, put this in .gotriage.yml:',
    `  ignore: ${spellList([...present, ...globs.map(({ glob }) => glob)])}`,
  ];
}

function describeChange({ action, file, text, remark }: FileChange, cwd: string, isDryRun: boolean): string {
  const name = `${relativePath(cwd, file)}${remark}`;
  if (!isDryRun) return `${DONE[action].padEnd(8)} ${name}\n`;
  return `would ${action} ${name}${text === '' ? '\n' : `:\n\n${text.trim().replace(/^(?=.)/gm, '    ')}\n\n`}`;
}
