import { groupBy, unique } from '../../shared/util/collections.js';
import { count, listOf, oneLine } from '../../shared/util/text.js';
import {
  asFields,
  asText,
  type Loss,
  spellCommand,
  type TestCommand,
  type TestJob,
  testSteps,
  usesAction,
} from './model.js';
import { describeStep } from './read/github-steps.js';
import { GITLAB_FILE, type GitLabJob } from './read/gitlab.js';
import { fillRow, valueAt } from './read/matrix.js';

// What init tells the person who runs it, and the reviewer of the workflow. Each function gives lines.

const NO_COMMAND = 'Found no test command, so the new job tests every module with no flags.';
const MOST_ALIKE = 2;

export function describeJob(job: TestJob): string[] {
  if (job.origins.length === 0) return [NO_COMMAND];
  const { fields, rows, labelKeys, steps } = job;
  const tests = testSteps(job);
  const inputsOf = (action: string): string[] =>
    steps
      .filter((step) => usesAction(step, action))
      .flatMap((step) => Object.entries(asFields(step.fields.with)))
      .flatMap(([key, value]) =>
        key.startsWith('cache') || value === undefined || asText(value).includes('matrix.')
          ? []
          : `${key}: ${asText(value)}`,
      );
  const axes = labelKeys.map(
    (key) => `${key} ${unique(rows.map((row) => asText(valueAt(row, key)) || '(none)')).join(', ')}`,
  );
  const others = steps.filter(
    (step) => step.kind === 'copied' && !usesAction(step, 'actions/checkout') && !usesAction(step, 'actions/setup-go'),
  );
  const facts = {
    matrix: axes.length > 0 ? [`${count(rows.length, 'run')}: ${axes.join('; ')}`] : [],
    'runs on': unique(rows.map((row) => fillRow(fields['runs-on'], row))),
    container: fields.container === undefined ? [] : [asText(asFields(fields.container).image ?? fields.container)],
    services: Object.keys(asFields(fields.services)),
    checkout: inputsOf('actions/checkout'),
    'setup-go': inputsOf('actions/setup-go'),
    variables: unique(
      [fields.env, ...tests.map((test) => test.fields.env)].flatMap((env) => Object.keys(asFields(env))),
    ),
    'copied steps': others.map((step) => describeStep(step.fields)),
  };
  return [
    `Found ${nameOrigins(job.origins)}`,
    ...Object.entries(facts).flatMap(([name, values]) => (values.length > 0 ? spellRow(name, listOf(values, 6)) : [])),
    ...tests.flatMap(({ command, fields: { 'working-directory': dir } }) => [
      ...describeCommand(command, job.spansModules),
      ...(dir === undefined ? [] : [spellRow('in the folder', asText(dir))]),
    ]),
  ];
}

export function describeGitLabJob({ name, parts }: GitLabJob): string[] {
  if (name === null) return [NO_COMMAND];
  return [
    `Found ${GITLAB_FILE}, job ${oneLine(name)}; the new job extends it, and so has all but its script`,
    ...parts.flatMap((part) => (part.kind === 'test' ? describeCommand(part.command, false) : [])),
  ];
}

function describeCommand(command: TestCommand, spansModules: boolean): string[] {
  const options = spansModules ? ['--all-modules', ...command.options] : command.options;
  return [
    spellRow('old command', command.old.join(' → ') || 'not read; see below'),
    ...command.before.map((line) => spellRow('runs first', line)),
    spellRow('new command', spellCommand({ ...command, options })),
  ];
}

function spellRow(name: string, text: string): string {
  return `  ${name.padEnd(14)}${oneLine(text)}`;
}

/** What several jobs lose alike is said once. */
export function describeLosses(losses: Loss[], otherJobs: string[]): string[] {
  const whats = [...groupBy(losses, ({ what }) => what)].map(([what, group]) => ({
    what,
    origin: nameOrigins(unique(group.map(({ origin }) => origin))),
  }));
  const lines = [...groupBy(whats, ({ origin }) => origin)].flatMap(([origin, group]) => [
    `  ${origin}`,
    ...shortenAlike(group.map(({ what }) => what)).map((what) => `    - ${oneLine(what)}`),
  ]);
  if (otherJobs.length > 0) {
    lines.push('  the jobs in which init found no go test', `    - ${oneLine(otherJobs.join(', '))}`);
  }
  return lines.length > 0 ? ['Not carried over. Keep the old checks for these, or add them by hand:', ...lines] : [];
}

/** Of many commands that are left out for one reason, as in a list of cross-builds, the first ones stand for all. */
function shortenAlike(whats: string[]): string[] {
  return [...groupBy(whats, (what) => what.replace(/^`.*?`: /s, '')).values()].flatMap((alike) =>
    alike.length > MOST_ALIKE + 1
      ? [...alike.slice(0, MOST_ALIKE), `${alike.length - MOST_ALIKE} more commands, for the same reason`]
      : alike,
  );
}

function nameOrigins([first = '', ...others]: string[]): string {
  return oneLine(
    others.length > 1 ? `${first}, and ${others.length} more jobs like it` : [first, ...others].join(' and '),
  );
}
