import { MAX_LEGS } from '../../shared/model/selection.js';
import { FORMATS, JUNIT_NAMES, type OptionName, type Options, type Rules } from '../../shared/model/settings.js';
import { EXCUSES } from '../../shared/model/verdict.js';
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

export interface OptionSpec<Value> {
  group: 'Triage' | 'Fixing' | 'Selection' | 'Legs' | 'Output' | 'History' | 'Blame' | 'Stress' | 'Other';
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
const fixing = { group: 'Fixing', commands: ['test'] } as const;
const selection = { group: 'Selection', commands: ['test', 'select', 'plan'] } as const;
const output = { group: 'Output', commands: ['test', 'merge', 'show'] } as const;
const history = { group: 'History', commands: ['test', 'plan', 'merge', 'history', 'blame'] } as const;
const tableOutput = { ...output, commands: ['test', 'merge', 'show', 'history'] } as const;

/** The one definition of each option: its flag, variable and key, its help and its row in the docs. */
export const OPTIONS: { [Name in OptionName]: OptionSpec<Options[Name]> } = {
  'rerun-failed': {
    ...triage,
    parse: wholeNumber(0, 1000),
    default: 2,
    shownDefault: '2',
    bare: '2',
    placeholder: 'N',
    meaning: 're-runs of a failing test; 0 is none',
    brief: 're-runs of a failing test (default: 2)',
  },
  'rerun-failed-max-failures': {
    ...triage,
    parse: wholeNumber(0, 1_000_000),
    default: 10,
    shownDefault: '10',
    placeholder: 'N',
    meaning: 'above N failing top-level tests nothing is re-run or excused; 0 is no limit',
  },
  'rerun-failed-abort-on-data-race': {
    ...triage,
    ...off,
    default: true,
    shownDefault: 'true',
    placeholder: 'BOOL',
    meaning: 'a data race stops all re-runs',
  },
  'rerun-panics': { ...triage, ...off, meaning: 'triage a panic inside a test, then run the tests that it cut off' },
  'rerun-delay': {
    ...triage,
    parse: duration,
    default: 0,
    placeholder: 'DURATION',
    meaning: 'the wait before each re-run',
  },
  'test-timeout': {
    ...triage,
    parse: duration,
    default: 0,
    placeholder: 'DURATION',
    meaning: 'stop a test that has run for so long, run the tests that it cut off, and triage it; 0 is no limit',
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
    meaning: 'compare with no base, so that what keeps failing is red',
  },
  'base-setup': {
    ...triage,
    commands: ['test', 'blame', 'stress'],
    ...text('COMMAND'),
    meaning: 'shell command to run once at the root of the base, such as a code generator',
  },
  'base-budget': {
    ...triage,
    parse: duration,
    default: 30,
    shownDefault: '30s',
    placeholder: 'DURATION',
    meaning: 'the time for showing whether failures that stay red also fail at the base; 0 is none',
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
  'thorough-budget': {
    ...triage,
    parse: duration,
    default: 120,
    shownDefault: '2m',
    placeholder: 'DURATION',
    meaning: 'the time that the checks may add once a test has failed again, or with --thorough',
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
  'max-fails': {
    ...fixing,
    parse: wholeNumber(0, 1_000_000),
    default: 0,
    placeholder: 'N',
    meaning: 'stop, red, after N failing top-level tests; 0 is no limit',
  },
  'post-run-command': {
    ...fixing,
    ...text('COMMAND'),
    meaning: 'shell command to run after the reports, with the result in its environment',
  },
  blame: {
    ...triage,
    ...off,
    group: 'Blame',
    meaning: 'find the hunks that cause each regression, and the commit at which each inherited failure began',
  },
  'blame-budget': {
    group: 'Blame',
    commands: ['test', 'blame'],
    parse: duration,
    default: 120,
    shownDefault: '2m',
    placeholder: 'DURATION',
    meaning: 'the time for finding those hunks and commits',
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
    meaning: 'how often to run the tests',
  },
  for: {
    group: 'Stress',
    commands: ['stress'],
    parse: duration,
    default: null,
    placeholder: 'DURATION',
    meaning: 'for how long to start new runs',
  },
  touched: {
    ...selection,
    parse: switchOr('affected', oneOf(['affected', 'direct'] as const)),
    default: false,
    bare: 'affected',
    placeholder: 'affected|direct',
    meaning:
      'test only what the change reaches; direct stops at the changed directories. On by default in select and plan',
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
    ...selection,
    ...off,
    meaning: "select from a pull request's last green head when it has only merged its base branch",
  },
  'gate-job': {
    ...selection,
    parse: words,
    default: 'gotriage',
    shownDefault: 'gotriage',
    placeholder: 'NAME',
    meaning: 'the job whose success makes a head green',
  },
  legs: {
    group: 'Legs',
    commands: ['plan', 'init'],
    parse: wholeNumber(1, MAX_LEGS),
    default: 1,
    shownDefault: '1',
    placeholder: 'N',
    meaning: 'legs for the packages that no named leg takes',
  },
  timings: {
    group: 'Legs',
    commands: ['plan', 'test'],
    ...file,
    placeholder: 'GLOB',
    meaning: 'earlier JSON reports whose times balance the legs or shards',
  },
  plan: { group: 'Legs', commands: ['test', 'merge'], ...file, meaning: 'a plan from gotriage plan' },
  leg: { group: 'Legs', commands: ['test'], ...text('NAME'), meaning: 'the leg of --plan to run' },
  shard: {
    group: 'Legs',
    commands: ['test'],
    parse: shard,
    default: null,
    placeholder: 'I/N',
    meaning: 'run part I of N with no plan file; I counts from 1',
  },
  label: {
    group: 'Legs',
    commands: ['test'],
    ...text('NAME'),
    parse: label,
    meaning: 'what sets this job apart from others that run the same tests, such as "linux go1.26"',
  },
  labels: {
    group: 'Legs',
    commands: ['merge'],
    parse: labels,
    default: [],
    placeholder: 'A,B',
    meaning: 'the labels that must each have every leg',
  },
  coverage: { group: 'Legs', commands: ['merge'], ...file, placeholder: 'GLOB', meaning: "the legs' cover profiles" },
  'coverage-output': { group: 'Legs', commands: ['merge'], ...file, meaning: 'write one cover profile from them' },
  format: {
    ...output,
    commands: ['test'],
    parse: oneOf(FORMATS),
    default: 'go',
    shownDefault: 'go',
    placeholder: FORMATS.join('|'),
    meaning: 'how tests show as they run',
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
  jsonfile: { ...output, commands: ['test'], ...file, meaning: "write the head's raw go test -json events" },
  htmlfile: { ...tableOutput, ...file, meaning: 'write a self-contained web page' },
  markdownfile: { ...tableOutput, ...file, meaning: 'write a summary fit for a pull request' },
  'flakiness-output-dir': { ...output, ...file, placeholder: 'DIR', meaning: 'write a Flakiness.io report' },
  'flakiness-upload': { ...output, ...off, meaning: 'upload the Flakiness.io report' },
  annotations: {
    ...output,
    ...off,
    default: true,
    shownDefault: 'true',
    placeholder: 'BOOL',
    meaning: 'on GitHub Actions, annotate the findings and write the step summary',
  },
  comment: { ...output, ...off, meaning: 'on GitHub Actions, keep one comment on the pull request, edited in place' },
  issue: {
    ...output,
    parse: switchOr(ISSUE_TITLE, words),
    default: false,
    bare: 'true',
    placeholder: 'TITLE',
    meaning: `record findings on a standing GitHub issue, "${ISSUE_TITLE}"`,
  },
  redact: {
    ...output,
    commands: [...output.commands, 'history', 'blame', 'stress'],
    parse: variableNames,
    default: [],
    placeholder: 'NAME,...',
    meaning: 'more variables whose values become *** in all that is stored or sent',
  },
  history: {
    ...history,
    ...file,
    placeholder: 'DIR',
    shownDefault: '.git/gotriage',
    meaning: 'where runs are recorded',
  },
  'no-history': { ...history, ...off, meaning: 'neither record this run nor read earlier ones' },
  since: {
    ...history,
    commands: ['history'],
    parse: period,
    default: null,
    placeholder: 'DURATION',
    meaning: 'count only the runs of this last stretch of time, such as 14d',
  },
  stdin: {
    group: 'Other',
    commands: ['test'],
    ...off,
    meaning: 'read a go test -json stream instead of running tests',
  },
  package: {
    group: 'Other',
    commands: ['init'],
    ...text('SPEC'),
    meaning: 'where the generated files get gotriage from: github:OWNER/REPO#REF, a git URL or a tarball',
  },
  'dry-run': { group: 'Other', commands: ['init'], ...off, meaning: 'show what would be written, and write nothing' },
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
