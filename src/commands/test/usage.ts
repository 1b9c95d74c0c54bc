import path from 'node:path';
import { isOptionName, variableOf, SUBCOMMANDS } from '../../cli/config/options.js';
import { GOTESTSUM_VARIABLES } from '../../cli/gotestsum.js';
import { bypassesTriage, type GoArguments } from '../../go/arguments.js';
import { findSwallowedPackage } from '../../go/swallowed-packages.js';
import { goContext, goList, onGoFailure } from '../../go/toolchain.js';
import { refuseOldGoOnPath } from '../../go/version.js';
import type { OptionName, Settings } from '../../shared/model/settings.js';
import { tryStat } from '../../shared/system/files.js';
import { suggest, UserError } from '../../shared/util/errors.js';
import { listOf } from '../../shared/util/text.js';

const NEED_A_RUN: readonly OptionName[] = [
  'rerun-failed',
  'rerun-panics',
  'thorough',
  'blame',
  'base',
  'base-setup',
  'touched',
  'plain',
  'max-fails',
  'all-modules',
];

export interface UsageContext {
  settings: Pick<Settings, 'options' | 'sources'>;
  cwd: string;
  signal: AbortSignal;
  warn: (text: string) => void;
  note: (text: string) => void;
}

/** Refuses a test run that cannot mean what it says, and warns of options that will do nothing. */
export async function checkTestUsage(args: GoArguments, context: UsageContext): Promise<void> {
  const {
    settings: { options, sources },
    warn,
  } = context;
  if (options.leg !== null && options.plan === null) throw new UserError('--leg needs --plan=FILE, from gotriage plan');
  if (options.leg === null && sources.plan === 'flag') {
    throw new UserError('--plan needs --leg=NAME; the plan lists the names');
  }
  if (options.leg !== null && options.shard) {
    throw new UserError('--leg and --shard each choose the part to run; give one');
  }
  checkWatchAndLastFailed(args, context);
  for (const [theirs, name] of Object.entries(GOTESTSUM_VARIABLES)) {
    if (process.env[theirs] && !sources[name]) warn(`${theirs} has no effect; set ${variableOf(name)}`);
  }
  if (options.stdin) return checkStreamUsage(args, context);
  if (options.leg !== null && args.packages.length > 0) {
    warn('a leg tests the packages of its plan, so those named here have no effect');
  }
  if (sources['since-green'] === 'flag' && options['since-green'] && !options.touched) {
    warn('--since-green has no effect without --touched');
  }
  checkPackageWords(args, context.cwd);
  refuseOldGoOnPath(process.env);
  const bare = args.packages.filter((word) => /^(?!(all|std|cmd|work|tool)$)[\w-]+$/.test(word));
  if (bare.length > 0) await checkBareWords(bare, args, context);
}

/** Refuses a package that Go would hand to the test binary. */
export function checkPackageWords(args: GoArguments, cwd: string): void {
  checkStrays(args);
  checkUnknownFlags(args, cwd);
}

function checkWatchAndLastFailed(args: GoArguments, { settings: { options, sources }, warn }: UsageContext): void {
  const mode = (['watch', 'last-failed'] as const).find((name) => options[name]);
  if (!mode) return;
  const other = (['stdin', 'leg', 'shard'] as const).find((name) => options[name]);
  if (other) throw new UserError(`--${mode} and --${other} each choose what to test; give one`);
  if (bypassesTriage(args)) throw new UserError(`--${mode} runs tests, so it cannot go with -c, -list, -n or -fuzz`);
  if (options['last-failed'] && options.touched && sources.touched === 'flag') {
    warn('--last-failed runs what failed, so --touched has no effect');
  }
}

function checkStreamUsage(args: GoArguments, { settings: { options, sources }, warn }: UsageContext): void {
  if (process.stdin.isTTY) {
    throw new UserError('--stdin reads a pipe or a file, as in: go test -json ./... | gotriage --stdin');
  }
  if (options.leg !== null || options.shard) {
    throw new UserError('--stdin runs nothing, so it cannot run a leg or a shard');
  }
  const asked = NEED_A_RUN.filter((name) => sources[name] && options[name]).map((name) => `--${name}`);
  if (asked.length > 0) {
    warn(`--stdin cannot run or re-run tests, so ${listOf(asked)} ${asked.length === 1 ? 'has' : 'have'} no effect`);
  }
  if (args.packages.length > 0) warn('--stdin runs nothing, so the packages named here have no effect');
}

/** Go would silently test less than was meant. */
function checkStrays({ strays, packages, binary, hasFlagAfterDashes }: GoArguments): void {
  if (hasFlagAfterDashes || (packages.length === 0 && binary[0] === '--' && strays.length > 0)) {
    throw new UserError(
      'Go hands all after "--" to the test binary; leave "--" out, and give flags and packages as for go test, or write -args -- if they are for your tests',
    );
  }
  if (strays.length === 0 || (packages.length > 0 && binary.includes('--'))) return;
  const fix = "name all packages together, before any flag of your tests, or put a test's own argument after -args";
  throw new UserError(`Go would hand ${listOf(strays, 3)} to the test binary, not test it; ${fix}`);
}

function checkUnknownFlags(args: GoArguments, cwd: string): void {
  const swallowed = findSwallowedPackage(args, cwd);
  if (!swallowed) return;
  const { flag, next } = swallowed;
  const fix = `name all packages before ${flag}, or write ${flag}=${next} if that is its value`;
  throw new UserError(`Go does not know ${flag}, so it would hand ${next} to the test binary, not test it; ${fix}`);
}

interface Listed {
  ImportPath: string;
  Dir?: string;
  Standard?: boolean;
}

/** A word with no dot or slash may be a package, but is more often meant as a command. Go knows which. */
async function checkBareWords(words: string[], args: GoArguments, { cwd, signal, note }: UsageContext): Promise<void> {
  const context = goContext(cwd, process.env, signal);
  const fields = ['ImportPath', 'Dir', 'Standard'] as const;
  const listed = await goList<Listed>(fields, ['-find', ...words], args.flags, context).catch(onGoFailure([]));
  for (const { ImportPath: word, Dir, Standard } of listed) {
    if (!Dir) throw new UserError(`"${word}" is no command, and no package that Go knows; ${guessIntent(word, cwd)}`);
    if (Standard) note(`"${word}" is no command, so Go tests that package of its standard library`);
  }
}

function guessIntent(word: string, cwd: string): string {
  const near = suggest(word, SUBCOMMANDS);
  if (tryStat(path.join(cwd, word))?.isDirectory()) return `did you mean ./${word}?`;
  if (near) return `a command comes before all options, as in: gotriage ${near} --help`;
  if (isOptionName(word) || word === 'version' || word === 'help') return `did you mean --${word}?`;
  return `the commands are ${listOf(SUBCOMMANDS)}, and gotriage ./... runs the tests`;
}
