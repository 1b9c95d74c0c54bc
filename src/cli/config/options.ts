import { MAX_LEGS } from '../../shared/model/selection.js';
import { FORMATS, JUNIT_NAMES, type OptionName, type Options, type Rules } from '../../shared/model/settings.js';
import { EXCUSES } from '../../shared/model/verdict.js';
import type { GroupName } from './groups.js';
import {
  boolean,
  duration,
  label,
  labels,
  listOfChoices,
  oneOf,
  period,
  shard,
  switchOr,
  type ValueParser,
  variableNames,
  wholeNumber,
  words,
} from './values.js';

export const SUBCOMMANDS = [
  'select',
  'plan',
  'merge',
  'show',
  'history',
  'blame',
  'stress',
  'init',
  'completion',
] as const;

export type CommandName = 'test' | (typeof SUBCOMMANDS)[number];

interface OptionSpec<Value> {
  group: GroupName;
  commands: readonly CommandName[];
  parse: ValueParser<Value>;
  default: Value;
  /** The default as the help and the docs show it. */
  shownDefault?: string;
  /** Names the value in the help. A plain switch has none. */
  placeholder?: string;
  /** What the flag means without "=". An option that has this never takes the next word. */
  bare?: string;
  /** Relative to the working directory, or to the configuration file that sets it. */
  isPath?: boolean;
  meaning: string;
  /** For the few options that `gotriage --help` explains: the meaning in half a line. */
  brief?: string;
}

const ISSUE_TITLE = 'gotriage: flaky or already-failing tests';

const off = { parse: boolean, default: false, bare: 'true' };
const text = (placeholder: string) => ({ parse: words, default: null, placeholder }) as const;
const file = { ...text('FILE'), isPath: true };

const triage = { group: 'Triage', commands: ['test'] } as const;
const limits = { group: 'Limits', commands: ['test'] } as const;
const fixing = { group: 'Fixing', commands: ['test'] } as const;
const selection = { group: 'Selection', commands: ['test', 'select', 'plan'] } as const;
const sinceGreen = { ...selection, group: 'SinceGreen' } as const;
const output = { group: 'Output', commands: ['test', 'merge', 'show'] } as const;
const publishing = { ...output, group: 'Publishing' } as const;
const history = { group: 'History', commands: ['test', 'plan', 'merge', 'history', 'blame'] } as const;
const tableOutput = { ...output, commands: ['test', 'merge', 'show', 'history'] } as const;

/** The one definition of each option: its flag, variable and key, its help and its row in the docs. In the order of GROUPS. */
export const OPTIONS: { [Name in OptionName]: OptionSpec<Options[Name]> } = {
  'rerun-failed': {
    ...triage,
    parse: wholeNumber(0, 1000),
    default: 2,
    shownDefault: '2',
    bare: '2',
    placeholder: 'N',
    meaning: 'how many times to re-run a failing test; 0 is never',
    brief: 're-runs of a failing test (default: 2)',
  },
  'rerun-delay': {
    ...triage,
    parse: duration,
    default: 0,
    placeholder: 'DURATION',
    meaning: 'how long to wait before each re-run',
  },
  'rerun-panics': {
    ...triage,
    ...off,
    meaning: 'treat a panic inside a test as an ordinary failure, and run the tests that it cut off',
  },
  'rerun-failed-abort-on-data-race': {
    ...triage,
    ...off,
    default: true,
    shownDefault: 'true',
    placeholder: 'BOOL',
    meaning: 're-run nothing once any package has a data race',
  },
  base: {
    ...selection,
    group: 'Triage',
    commands: [...selection.commands, 'stress'],
    ...text('REF'),
    shownDefault: 'detected',
    meaning: 'the commit to compare with; a branch means its merge base with HEAD',
    brief: 'the commit to compare with (default: detected)',
  },
  'no-base': {
    ...selection,
    group: 'Triage',
    ...off,
    meaning: 'run nothing at the base, so that a test that keeps failing is red',
  },
  'base-setup': {
    ...triage,
    commands: ['test', 'blame', 'stress'],
    ...text('COMMAND'),
    meaning: 'shell command to run once at the root of the base, such as a code generator',
  },
  quick: {
    ...triage,
    ...off,
    meaning: 'let a pass on a re-run clear a failure, with no check of test order or failure rates',
    brief: 'do not check test order or failure rates',
  },
  thorough: {
    ...triage,
    ...off,
    meaning: 'look for smaller rises in failure rates, in every package, and repeat the tests that the change adds',
    brief: 'look harder, and repeat new tests',
  },
  'fail-on': {
    ...triage,
    commands: ['test', 'merge'],
    parse: listOfChoices(EXCUSES),
    default: [],
    placeholder: 'LIST',
    meaning: `green findings to treat as red: ${EXCUSES.join(', ')}`,
  },
  plain: { ...triage, ...off, meaning: 'run tests as plain go test does, without the side effects of -json' },
  'max-fails': {
    ...limits,
    parse: wholeNumber(0, 1_000_000),
    default: 0,
    placeholder: 'N',
    meaning: 'stop the whole run, red, as soon as N top-level tests have failed; 0 is no limit',
  },
  'rerun-failed-max-failures': {
    ...limits,
    parse: wholeNumber(0, 1_000_000),
    default: 10,
    shownDefault: '10',
    placeholder: 'N',
    meaning: 'run all tests, but if more than N top-level tests fail, re-run none and stay red; 0 is no limit',
  },
  'test-timeout': {
    ...limits,
    parse: duration,
    default: 0,
    placeholder: 'DURATION',
    meaning: 'fail a test that has run this long, and go on with the others; 0 is no limit',
  },
  'thorough-budget': {
    ...limits,
    parse: duration,
    default: 120,
    shownDefault: '2m',
    placeholder: 'DURATION',
    meaning:
      'time for checking whether the change made a test flaky; used once a test has failed again, or with --thorough',
  },
  'base-budget': {
    ...limits,
    parse: duration,
    default: 30,
    shownDefault: '30s',
    placeholder: 'DURATION',
    meaning:
      'time for showing whether a failure that is red anyway, such as a crash, also happens at the base; 0 skips that',
  },
  'blame-budget': {
    ...limits,
    commands: ['test', 'blame'],
    parse: duration,
    default: 120,
    shownDefault: '2m',
    placeholder: 'DURATION',
    meaning: 'time for the search of --blame or gotriage blame',
  },
  watch: {
    ...fixing,
    ...off,
    meaning: 'run at once, then on each save run the packages that it reaches',
    brief: 'on each save, run what it reaches',
  },
  'last-failed': {
    ...fixing,
    ...off,
    meaning: 'run only what failed in this checkout and has not passed since',
    brief: 'run only what failed and has not passed since',
  },
  blame: {
    ...triage,
    ...off,
    group: 'Blame',
    meaning: 'find the hunks that cause each regression, and the commit at which each inherited failure began',
  },
  good: {
    group: 'Blame',
    commands: ['blame'],
    ...text('REF'),
    meaning: 'a commit at which the tests pass, to search no further back',
  },
  runs: {
    group: 'Stress',
    commands: ['stress'],
    parse: wholeNumber(1, 10_000_000),
    default: null,
    shownDefault: '100, or no limit with --for',
    placeholder: 'N',
    meaning: 'how many times to run the tests',
  },
  for: {
    group: 'Stress',
    commands: ['stress'],
    parse: duration,
    default: null,
    placeholder: 'DURATION',
    meaning: 'keep starting new runs for this long',
  },
  touched: {
    ...selection,
    parse: switchOr('affected', oneOf(['affected', 'direct'] as const)),
    default: false,
    bare: 'affected',
    placeholder: 'affected|direct',
    meaning:
      'test only the packages that the change can affect; direct takes only the changed directories. On by default in select and plan',
    brief: 'test only what the change reaches',
  },
  'all-modules': {
    ...selection,
    commands: ['test'],
    ...off,
    meaning: 'test every module of the repository, with one verdict',
  },
  why: {
    ...selection,
    commands: ['select'],
    ...off,
    meaning: 'show the changed file and the import chain behind each package',
  },
  'since-green': {
    ...sinceGreen,
    ...off,
    meaning:
      "choose packages by what has changed since the pull request's last green commit, if it has merged its base branch since",
  },
  'gate-job': {
    ...sinceGreen,
    parse: words,
    default: 'gotriage',
    shownDefault: 'gotriage',
    placeholder: 'NAME',
    meaning: 'for --since-green, the job of the workflow that must have passed for a commit to count as green',
  },
  format: {
    ...output,
    commands: ['test'],
    parse: oneOf(FORMATS),
    default: 'go',
    shownDefault: 'go',
    placeholder: FORMATS.join('|'),
    meaning: 'how to print the tests as they run; brief waits for the end, and prints each cause once',
    brief: FORMATS.join(', '),
  },
  slowest: {
    ...output,
    parse: wholeNumber(0, 10_000),
    default: 0,
    placeholder: 'N',
    meaning: 'list the N slowest tests before the verdict',
  },
  report: {
    ...tableOutput,
    commands: [...tableOutput.commands, 'select', 'blame', 'stress'],
    ...file,
    meaning: 'write the JSON report',
  },
  junitfile: { ...output, ...file, meaning: 'write JUnit XML that agrees with the verdict', brief: 'write JUnit XML' },
  'junitfile-names': {
    ...output,
    parse: oneOf(JUNIT_NAMES),
    default: 'full',
    shownDefault: 'full',
    placeholder: JUNIT_NAMES.join('|'),
    meaning: 'how a JUnit suite and class name their package',
  },
  jsonfile: {
    ...output,
    commands: ['test'],
    ...file,
    meaning: 'write the raw go test -json events, without those of the base',
  },
  htmlfile: { ...tableOutput, ...file, meaning: 'write a self-contained web page' },
  markdownfile: { ...tableOutput, ...file, meaning: 'write a summary fit for a pull request' },
  'flakiness-output-dir': { ...output, ...file, placeholder: 'DIR', meaning: 'write a Flakiness.io report' },
  redact: {
    ...output,
    commands: [...output.commands, 'history', 'blame', 'stress'],
    parse: variableNames,
    default: [],
    placeholder: 'NAME,...',
    meaning: 'more variables whose values are hidden in all that is stored or sent, besides those named like a secret',
  },
  'post-run-command': {
    ...output,
    commands: ['test'],
    ...text('COMMAND'),
    meaning: 'shell command to run after the reports, with the result in its environment',
  },
  annotations: {
    ...publishing,
    ...off,
    default: true,
    shownDefault: 'true',
    placeholder: 'BOOL',
    meaning: 'on GitHub Actions, annotate the findings and write the step summary',
  },
  comment: {
    ...publishing,
    ...off,
    meaning: 'on GitHub Actions, keep one comment on the pull request, edited in place',
  },
  issue: {
    ...publishing,
    parse: switchOr(ISSUE_TITLE, words),
    default: false,
    bare: 'true',
    placeholder: 'TITLE',
    meaning: `record findings on a standing GitHub issue, "${ISSUE_TITLE}"`,
  },
  'flakiness-upload': { ...publishing, ...off, meaning: 'upload the Flakiness.io report' },
  history: {
    ...history,
    ...file,
    placeholder: 'DIR',
    shownDefault: '.git/gotriage',
    meaning: 'the folder in which runs are recorded',
  },
  'no-history': { ...history, ...off, meaning: 'neither record this run nor read earlier ones' },
  since: {
    ...history,
    commands: ['history'],
    parse: period,
    default: null,
    placeholder: 'DURATION',
    meaning: 'count only the runs of this recent period, such as 14d',
  },
  legs: {
    group: 'Legs',
    commands: ['plan', 'init'],
    parse: wholeNumber(1, MAX_LEGS),
    default: 1,
    shownDefault: '1',
    placeholder: 'N',
    meaning: 'how many legs to make; legs that the configuration names are extra',
  },
  plan: {
    group: 'Legs',
    commands: ['test', 'merge'],
    ...file,
    meaning: 'the file that gotriage plan wrote, which lists the tests of each leg',
  },
  leg: {
    group: 'Legs',
    commands: ['test'],
    ...text('NAME'),
    meaning: 'which one leg of --plan this job runs, such as rest-1',
  },
  shard: {
    group: 'Legs',
    commands: ['test'],
    parse: shard,
    default: null,
    placeholder: 'I/N',
    meaning: 'in place of --plan and --leg, split the tests into N parts and run part I, counting from 1',
  },
  timings: {
    group: 'Legs',
    commands: ['plan', 'test'],
    ...file,
    placeholder: 'GLOB',
    meaning: 'JSON reports of earlier runs, to make the legs or shards equally long',
  },
  coverage: {
    group: 'Legs',
    commands: ['merge'],
    ...file,
    placeholder: 'GLOB',
    meaning: "the legs' cover profiles, to be joined",
  },
  'coverage-output': {
    group: 'Legs',
    commands: ['merge'],
    ...file,
    meaning: 'where to write the joined cover profile',
  },
  label: {
    group: 'Matrix',
    commands: ['test'],
    ...text('NAME'),
    parse: label,
    meaning: 'the name of this job among those that run the same tests, such as "linux go1.26"',
  },
  labels: {
    group: 'Matrix',
    commands: ['merge'],
    parse: labels,
    default: [],
    placeholder: 'A,B',
    meaning: 'the labels of all those jobs; a missing report makes the merge red',
  },
  'dry-run': { group: 'Init', commands: ['init'], ...off, meaning: 'show what would be written, and write nothing' },
  package: {
    group: 'Init',
    commands: ['init'],
    ...text('SPEC'),
    meaning: 'where the generated files get gotriage from, as github:OWNER/REPO#REF, a git URL or a tarball',
  },
  stdin: {
    group: 'Other',
    commands: ['test'],
    ...off,
    meaning: 'read a go test -json stream instead of running tests',
  },
  config: {
    group: 'Other',
    commands: ['test', 'select', 'plan', 'merge', 'show', 'history', 'blame', 'stress'],
    ...file,
    shownDefault: 'the nearest .gotriage.yml',
    meaning: 'the configuration file',
  },
};

export const OPTION_NAMES = Object.keys(OPTIONS) as OptionName[];

export function isOptionName(name: string): name is OptionName {
  return Object.hasOwn(OPTIONS, name);
}

export function variableOf(name: OptionName): string {
  return `GOTRIAGE_${name.toUpperCase().replaceAll('-', '_')}`;
}

export function usageOf(name: OptionName): string {
  const { placeholder, bare } = OPTIONS[name];
  if (!placeholder) return `--${name}`;
  return bare ? `--${name}[=${placeholder}]` : `--${name}=${placeholder}`;
}

/** One option's text, and where it came from, for error messages and relative paths. */
export interface GivenOption {
  name: OptionName;
  text: string;
  origin: string;
}

/** The defaults of the keys that only the configuration file has. */
export function noRules(): Rules {
  return { inputs: [], ignore: [], legs: [], policyPaths: [], tests: [] };
}
