import { MAX_LEGS } from '../../../shared/model/selection.js';
import { UserError } from '../../../shared/util/errors.js';
import { asText, type Fields, type TestJob, type TestStep, testSteps, usesAction } from '../model.js';
import type { PackageSource } from '../package-source.js';
import { fillRow } from '../read/matrix.js';
import { hasExpansion } from '../read/shell.js';
import {
  CHECK_OUT,
  download,
  expr,
  install,
  installFromBase,
  IS_PUSH,
  pullHistory,
  REPORT_FLAGS,
  spellStep,
  spellYaml,
  UPLOAD_REPORTS,
} from './steps.js';
import { findOnlyTest, spellCopiedStep, spellTestJob, wrapWords } from './test-job.js';

interface WorkflowFacts {
  source: PackageSource;
  defaultBranch: string;
  jobs: TestJob[];
  /** The flags with which a push to the default branch is red while a test is broken there. */
  pushFlags: string;
  /** Null for none. With `isInConfig` the configuration says how many. */
  legs: { count: number; isInConfig: boolean } | null;
}

/** The smallest workflow that runs these jobs. A push to the default branch tests everything, and anything else what it reaches. */
export function spellWorkflow(facts: WorkflowFacts): string {
  const [job] = facts.jobs;
  const test = findOnlyTest(facts.jobs);
  if (job && test && !facts.legs) return `${opening(facts)}\n${oneJob(job, facts)}\n\n${historyJob(facts, true)}`;
  const jobs = job && test && canPlan(job, test) ? plannedLegs(job, test, facts) : labelledJobs(facts);
  return `${opening(facts)}\n${jobs}\n\n${historyJob(facts, false)}`;
}

/** Only a pull request's runs replace each other: each push to the default branch needs a verdict of its own. */
function opening({ defaultBranch }: WorkflowFacts): string {
  return `name: gotriage
on: { pull_request: {}, merge_group: {}, push: { branches: [${JSON.stringify(defaultBranch)}] } }
concurrency:
  group: gotriage-${expr('github.event.pull_request.number || github.run_id')}
  cancel-in-progress: true
permissions: { contents: read }
jobs:`;
}

function chooseByEvent({ spansModules }: TestJob, { pushFlags }: WorkflowFacts): string {
  return expr(`${IS_PUSH} && '${spansModules ? '--all-modules ' : ''}${pushFlags}' || '--touched'`);
}

function oneJob(job: TestJob, facts: WorkflowFacts): string {
  const spellTest = ({ command }: TestStep): { lines: string[] } => {
    const hasJunit = command.options.some((option) => option.startsWith('--junitfile='));
    const reports = REPORT_FLAGS.filter((flag) => !hasJunit || !flag.startsWith('--junitfile='));
    return { lines: [chooseByEvent(job, facts), ...reports, ...wrapWords(command)] };
  };
  const extras = { source: facts.source, installsFromBase: false, cacheFamily: 'test', spellTest };
  return `  gotriage:\n${spellTestJob(job, extras)}\n${UPLOAD_REPORTS}`;
}

/** Each run of a command has a label, and the verdict needs a report for every one. */
function labelledJobs(facts: WorkflowFacts): string {
  const { source, legs } = facts;
  const labels: string[] = [];
  const texts = facts.jobs.map((job) => {
    const tests = testSteps(job);
    const runsTwice = job.rows.some((_, row) => tests.filter(({ rows }) => rows.includes(row)).length > 1);
    const name = `${job.id}-${expr('strategy.job-index')}`;
    const spellTest = (step: TestStep): { lines: string[]; env: Fields } => {
      const number = tests.indexOf(step) + 1;
      const values = job.labelKeys.map((key) => expr(`matrix.${key}`));
      const label = [job.id, ...values, ...(runsTwice ? [`part ${number}`] : [])].join(' ');
      labels.push(
        ...step.rows.map((row) =>
          fillRow(label, job.rows[row] ?? {})
            .replace(/ +/g, ' ')
            .trim(),
        ),
      );
      const shard = legs ? `--shard=${expr('matrix.gotriage-shard')}/${legs.count} ` : '';
      const report = `${shard}--annotations=false --report="$RUNNER_TEMP/jobs/${name}-${number}.json"`;
      return { lines: [chooseByEvent(job, facts), report, ...wrapWords(step.command)], env: { GOTRIAGE_LABEL: label } };
    };
    const matrix = legs ? addShards(job, legs.count) : job.matrix;
    const strategy =
      matrix && `${spellYaml({ strategy: { 'fail-fast': false, 'max-parallel': job.maxParallel, matrix } }, 4)}\n`;
    return `  triage-${job.id}:
${strategy ?? ''}${spellTestJob(job, { source, installsFromBase: true, cacheFamily: name, spellTest })}
      - uses: actions/upload-artifact@v7
        if: always()
        with: { name: "gotriage-job-${name}", path: "${expr('runner.temp')}/jobs", overwrite: true }`;
  });
  const ids = facts.jobs.map(({ id }) => `triage-${id}`);
  const verdict = verdictJob(source, {
    needs: ids,
    downloads: `      - uses: actions/download-artifact@v8
        with: { pattern: gotriage-job-*, path: "${expr('runner.temp')}/jobs", merge-multiple: true }`,
    env: { GOTRIAGE_LABELS: `${labels.join('\n')}\n` },
    words: '"$RUNNER_TEMP/jobs/*.json"',
    isCancelled: ids.map((id) => `needs.${id}.result == 'cancelled'`).join(' || '),
    hasFailed: ids.map((id) => `needs.${id}.result != 'success'`).join(' || '),
  });
  return [...texts, verdict].join('\n\n');
}

function addShards({ id, rows }: TestJob, count: number): Fields {
  if (rows.length * count > MAX_LEGS) {
    throw new UserError(
      `${count} legs for each of the ${rows.length} runs of ${id} are more than GitHub's ${MAX_LEGS}; ask for fewer`,
    );
  }
  return {
    include: rows.flatMap((row) => Array.from({ length: count }, (_, at) => ({ ...row, 'gotriage-shard': at + 1 }))),
  };
}

/** The job that plans holds a token and runs nothing of the pull request, so the command must need no step before it. */
function canPlan({ steps, fields }: TestJob, { command, fields: own }: TestStep): boolean {
  const isPlain = steps.every(
    (step) => step.kind === 'test' || step.fields.run === 'go mod download' || isForPlan(step),
  );
  const extras = [...command.before, ...command.variables, ...command.options, ...command.words.filter(hasExpansion)];
  const hasPlace = [fields.container, own.env, own['working-directory']].some((value) => value !== undefined);
  return (
    isPlain &&
    extras.length === 0 &&
    !hasPlace &&
    !command.words.includes('-args') &&
    asText(fields['runs-on']).startsWith('ubuntu-')
  );
}

function isForPlan(step: TestJob['steps'][number]): boolean {
  return usesAction(step, 'actions/checkout') || usesAction(step, 'actions/setup-go');
}

/** A job that plans, one for each leg, and one for the verdict. */
function plannedLegs(job: TestJob, { command }: TestStep, facts: WorkflowFacts): string {
  const { source, legs, pushFlags } = facts;
  const plan = ['gotriage plan', ...(legs && !legs.isInConfig ? [`--legs=${legs.count}`] : []), ...command.words];
  const spellTest = (): { lines: string[]; env: Fields } => ({
    lines: [
      `--thorough --annotations=false ${expr(`${IS_PUSH} && '${pushFlags}' || ''`)}`,
      '--plan="$RUNNER_TEMP/download/plan.json" --leg="$LEG" --report="$RUNNER_TEMP/legs/$LEG.json"',
    ],
    env: { LEG: expr('matrix.leg') },
  });
  const extras = {
    source,
    installsFromBase: true,
    cacheFamily: expr('matrix.leg'),
    beforeTests: [download('gotriage-plan')],
    spellTest,
  };
  const verdict = verdictJob(source, {
    needs: ['plan', 'test'],
    // Version 3 of the action, which Enterprise Server needs, fails if there is nothing to download.
    downloads: `${download('gotriage-plan')}
      - uses: actions/download-artifact@v8
        if: needs.plan.outputs.has-work == 'true'
        with: { pattern: gotriage-leg-*, path: "${expr('runner.temp')}/legs", merge-multiple: true }`,
    env: {},
    words: '--plan="$RUNNER_TEMP/download/plan.json" "$RUNNER_TEMP/legs/*.json"',
    isCancelled: "needs.test.result == 'cancelled'",
    hasFailed:
      "needs.plan.result != 'success' || (needs.test.result != 'success' && needs.plan.outputs.has-work != 'false')",
  });
  return `  plan: # Reads the pull request's code, and runs none of it.
${spellYaml({ 'runs-on': job.fields['runs-on'], env: job.fields.env }, 4)}
    timeout-minutes: 15
    permissions: { contents: read, actions: read, issues: read, pull-requests: read }
    outputs:
      matrix: ${expr('steps.plan.outputs.matrix')}
      has-work: ${expr('steps.plan.outputs.has-work')}
    steps:
${installFromBase(source)}
${job.steps
  .filter(isForPlan)
  .map((step) => spellCopiedStep(step))
  .join('\n')}
${pullHistory()}
      - name: Plan the legs
        id: plan
        env:
          GITHUB_TOKEN: ${expr('github.token')}
          GOTRIAGE_TOUCHED: ${expr("github.event_name != 'push'")}
          GOTRIAGE_SINCE_GREEN: ${expr("vars.GOTRIAGE_SINCE_GREEN || github.event_name == 'pull_request'")}
${spellYaml({ run: `${plan.join(' ')} > "$RUNNER_TEMP/plan.json"` }, 8)}
      - uses: actions/upload-artifact@v7
        with: { name: gotriage-plan, path: "${expr('runner.temp')}/plan.json", overwrite: true }

  test:
    name: test (${expr('matrix.leg')})
    needs: plan
    if: needs.plan.outputs.has-work == 'true'
    strategy:
      fail-fast: false
      matrix: ${expr('fromJSON(needs.plan.outputs.matrix)')}
${spellTestJob(job, extras)}
      - uses: actions/upload-artifact@v7
        if: always()
        with: { name: "gotriage-leg-${expr('matrix.leg')}", path: "${expr('runner.temp')}/legs", overwrite: true }

${verdict}`;
}

interface Verdict {
  needs: string[];
  downloads: string;
  env: Fields;
  /** What `merge` reads. */
  words: string;
  isCancelled: string;
  hasFailed: string;
}

function verdictJob(source: PackageSource, { needs, downloads, env, words, isCancelled, hasFailed }: Verdict): string {
  // A run that a newer one replaced has nothing to tell.
  const variables = { GITHUB_TOKEN: expr('github.token'), GOTRIAGE_COMMENT: expr(`!(${isCancelled})`), ...env };
  return `  # It may write, so it checks out none of the pull request's code.
  # That includes .gotriage.yml: set this job's options, such as --issue=TITLE, here.
  gotriage:
    needs: [${needs.join(', ')}]
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions: { contents: read, issues: write, pull-requests: write }
    steps:
${installFromBase(source)}
${downloads}
${spellStep({ name: 'Give the verdict', env: variables, run: `${[`gotriage merge --issue ${words}`, ...REPORT_FLAGS].join(' \\\n  ')}\n` })}
${UPLOAD_REPORTS}
      # After a re-run, an earlier attempt's report could stand in for a job that failed.
      - name: Require that every job succeeded
        if: ${hasFailed}
        run: exit 1`;
}

/** A job's permissions cannot depend on the event, so the one that writes cannot be the one that tests. */
function historyJob({ source }: WorkflowFacts, keepsIssue: boolean): string {
  const issue = `      - name: Keep the standing issue # Exit 1 is the verdict, which the job gotriage has given.
        if: ${expr('!cancelled()')}
        env: { GITHUB_TOKEN: "${expr('github.token')}" }
        run: gotriage merge --issue --annotations=false "$RUNNER_TEMP/download/report.json" || test $? = 1
`;
  return `  history: # Apart, since it may write: it never runs for a pull request.
    needs: gotriage
    if: ${expr(`!cancelled() && ${IS_PUSH}`)}
    runs-on: ubuntu-latest
    permissions: { contents: write${keepsIssue ? ', issues: write' : ''} }
    steps:
${CHECK_OUT}
${install(source)}
${download('gotriage-report')}
      - run: gotriage history add "$RUNNER_TEMP/download/report.json" && gotriage history push
${keepsIssue ? issue : ''}`;
}
