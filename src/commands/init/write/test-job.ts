import {
  asFields,
  asText,
  type Fields,
  type Step,
  type TestCommand,
  type TestJob,
  type TestStep,
  testSteps,
  usesAction,
} from '../model.js';
import type { PackageSource } from '../package-source.js';
import { fillRow } from '../read/matrix.js';
import { install, installFromBase, pullHistory, restoreCache, SAVE_CACHE, spellStep, spellYaml } from './steps.js';

/** What a kind of workflow adds to a job that runs tests. */
interface JobExtras {
  source: PackageSource;
  /** So that all jobs of a run have the gotriage that its verdict has. */
  installsFromBase: boolean;
  cacheFamily: string;
  /** Steps right before the first test. */
  beforeTests?: string[];
  /** The words that follow `gotriage`, in lines, and more variables. */
  spellTest(step: TestStep): { lines: string[]; env?: Fields };
}

const TIMEOUT_MINUTES = 60;
const HOSTED_RUNNER = /^(ubuntu|windows|macos)-[\w.-]+$/i;
/** These versions need a Node that the runners no longer have. */
const RETIRED = /^(?:(actions\/checkout)@v[1-3]|(actions\/setup-go)@v[1-4])(?:\.[\d.]+)?$/;
const SET_UP_NODE =
  '      - uses: actions/setup-node@v7\n        with: { node-version: 24, package-manager-cache: false }';

/** A job's keys from runs-on to its last step, indented for their place. */
export function spellTestJob(job: TestJob, extras: JobExtras): string {
  const { source, installsFromBase } = extras;
  const runners = job.rows.map((row) => fillRow(job.fields['runs-on'], row));
  const hasContainer = job.fields.container !== undefined;
  const isHosted = runners.every((runner) => HOSTED_RUNNER.test(runner));
  // Windows would take PowerShell, and a container may have only sh.
  const shell = !hasContainer && (!isHosted || runners.some((runner) => /windows/i.test(runner))) ? 'bash' : undefined;
  const firstTest = job.steps.findIndex(({ kind }) => kind === 'test');
  const checkout = job.steps.slice(0, firstTest).findIndex((step) => usesAction(step, 'actions/checkout'));
  const setUpGo = job.steps.slice(0, firstTest).findLastIndex((step) => usesAction(step, 'actions/setup-go'));
  const path = asFields(job.steps[checkout]?.fields.with).path;
  const root = path === undefined ? '.' : `./${asText(path)}`;

  const steps = job.steps.flatMap((step, at) => [
    ...(at === checkout + 1 && hasContainer && path !== undefined ? [trustCheckout(path)] : []),
    ...(at === checkout + 1 && !installsFromBase ? [install(source, shell, root)] : []),
    // Before any step can fill the module cache, whose files cannot be overwritten.
    ...(at === (setUpGo < 0 ? firstTest : setUpGo + 1) ? [restoreCache(extras.cacheFamily, shell, root)] : []),
    ...(at === firstTest ? [pullHistory({ 'working-directory': path }), ...(extras.beforeTests ?? [])] : []),
    step.kind === 'test' ? spellTestStep(step, extras, shell) : spellCopiedStep(step, shell),
  ]);
  return [
    spellYaml(job.fields, 4),
    '    steps:',
    ...(hasContainer || !isHosted ? [SET_UP_NODE] : []),
    ...(installsFromBase ? [installFromBase(source, shell)] : []),
    ...steps,
    SAVE_CACHE,
  ].join('\n');
}

/** In a container the checkout has another owner. gotriage trusts it by itself only if it is the whole workspace. */
function trustCheckout(path: unknown): string {
  return spellStep({ run: 'git config --global --add safe.directory "$PWD"', 'working-directory': path });
}

export function spellCopiedStep(step: Step, shell?: string): string {
  const { uses } = step.fields;
  const fields = uses === undefined ? step.fields : { ...step.fields, uses: asText(uses).replace(RETIRED, '$1$2@v7') };
  const inputs = asFields(fields.with);
  if (usesAction(step, 'actions/setup-go')) {
    // Its own cache goes stale until go.mod changes.
    return spellStep({ ...fields, with: { ...inputs, cache: false, 'cache-dependency-path': undefined } });
  }
  if (usesAction(step, 'actions/checkout')) {
    // Without credentials the base cannot be fetched later.
    const isCutOff = asText(inputs['persist-credentials']) === 'false' && inputs.repository === undefined;
    return spellStep({ ...fields, ...(isCutOff && { with: { ...inputs, 'fetch-depth': 0 } }) });
  }
  return spellStep(step.kind === 'copied' && step.needsBash ? { shell, ...fields } : fields);
}

/** A step that runs out of time fails, where a job would be cancelled. With exec the runner's signal reaches gotriage. */
function spellTestStep(step: TestStep, extras: JobExtras, shell: string | undefined): string {
  const { command, fields } = step;
  const { lines, env } = extras.spellTest(step);
  const variables = { ...asFields(fields.env), ...env };
  const call = [...command.variables, 'exec gotriage', lines.filter(Boolean).join(' \\\n  ')].join(' ');
  return spellStep({
    name: 'Test and triage',
    ...fields,
    shell: /^(ba)?sh$/.test(asText(fields.shell)) ? fields.shell : shell,
    'timeout-minutes': fields['timeout-minutes'] ?? TIMEOUT_MINUTES,
    env: Object.keys(variables).length > 0 ? variables : undefined,
    run: `${[...command.before, call].join('\n')}\n`,
  });
}

/** The team's words in lines of a readable length. They go last, since all after -args is the test binary's. */
export function wrapWords({ options, words }: TestCommand): string[] {
  const lines: string[] = [];
  for (const word of [...options, ...words]) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < 100) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** The one command of a job that has no matrix. */
export function findOnlyTest([job, ...others]: TestJob[]): TestStep | null {
  const [test = null, ...more] = job ? testSteps(job) : [];
  return others.length === 0 && more.length === 0 && job?.matrix === null ? test : null;
}
