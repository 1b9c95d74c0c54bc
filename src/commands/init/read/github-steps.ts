import { GOTESTSUM_VARIABLES } from '../../../cli/gotestsum.js';
import { unique } from '../../../shared/util/collections.js';
import { below, isWithin, joinPath } from '../../../shared/util/posix-path.js';
import {
  asFields,
  asText,
  EVERY_MODULE,
  type Fields,
  type Part,
  type ReadFile,
  type Step,
  type TestCommand,
} from '../model.js';
import { decideCondition } from './matrix.js';
import { quoteScript, readScript } from './script.js';
import { quoteValue } from './shell.js';
import { translateOption } from './test-command.js';

// Any step up to the last test command may prepare the tests, so each is copied. Each later one is named as lost.

export interface JobContext {
  /** The shell and working-directory of its `run` steps. */
  defaults: Fields;
  rows: Fields[];
  runsOn: unknown;
  variables: Fields;
  timeout: unknown;
  readFile: ReadFile;
  standsIn: boolean;
}

interface StepsReading {
  /** Empty if no command runs tests. */
  steps: Step[];
  /** The job's, without those of gotestsum. */
  variables: Fields;
  lost: string[];
  hasUnread: boolean;
}

const POWERSHELL = /\$env:|`\s*$|\.\\/im;
const GO_CACHE = /go-build|pkg[/\\]+mod|GO(MOD)?CACHE/i;

export function readSteps(given: Fields[], job: JobContext): StepsReading {
  const old = given.map((step) => (step.run === undefined ? step : { ...step, ...job.defaults, ...step }));
  const scripts = old.map((step, at) => readStep(step, job, old.slice(0, at)));
  const hasUnread = scripts.flat().some(({ kind }) => kind === 'unread');
  const variables = withoutGotestsum(job.variables);
  const lost = job.standsIn ? addStandIn(scripts) : [];
  const last = scripts.findLastIndex(hasTest);
  if (last < 0) {
    return {
      steps: [],
      variables,
      lost: scripts.flat().flatMap((part) => ('what' in part ? part.what : [])),
      hasUnread,
    };
  }

  const steps: Step[] = [];
  for (const [at, step] of old.entries()) {
    const parts = scripts[at] ?? [];
    const ids = steps.map(({ fields }) => asText(fields.id));
    const isGoCache = /^actions\/cache[@/]/.test(asText(step.uses)) && GO_CACHE.test(asText(asFields(step.with).path));
    // The new job has a cache of its own, unless another step asks how this one fared.
    if (isGoCache && !asText(old).includes(`steps.${asText(step.id)}.`)) continue;
    if (at > last) lost.push(`the step ${describeStep(step)}, which follows the tests`);
    else if (hasTest(parts)) steps.push(...splitTestStep(step, parts, { ...job, ids, isLast: at === last }, lost));
    else if (canCopy(step, ids) && !asText(step.uses).includes('download-artifact@')) {
      steps.push({ kind: 'copied', fields: step });
    } else lost.push(`the step ${describeStep(step)}, which needs another job or an input`);
  }
  return { steps: steps.some(({ kind }) => kind === 'test') ? steps : [], variables, lost: unique(lost), hasUnread };
}

/** False if it reads what the new workflow lacks: another job, an input, or a step that is not among `ids`. */
export function canCopy(value: unknown, ids: string[]): boolean {
  const expressions = [...(asText(value).match(/\$\{\{.*?\}\}/gs) ?? []), asText(asFields(value).if)].join(' ');
  const references = [...expressions.matchAll(/\b(needs|inputs|steps)\.([\w-]+)/g)];
  return references.every(([, context, id = '']) => context === 'steps' && ids.includes(id));
}

export function describeStep({ uses, run }: Fields): string {
  return run === undefined ? asText(uses).replace(/@.*/, '') : quoteScript(asText(run));
}

function hasTest(parts: Part[]): boolean {
  return parts.some(({ kind }) => kind === 'test');
}

/** Those that a step sets for the later ones, and that so win over a makefile's `?=`. */
function listSetVariables({ run }: Fields): string[] {
  const lines = asText(run).split('\n');
  return lines.flatMap((line) => (line.includes('GITHUB_ENV') && /\b([A-Za-z_]\w*)=/.exec(line)?.[1]) || []);
}

function readStep(step: Fields, { variables, readFile }: JobContext, earlier: Fields[]): Part[] {
  if (step.run === undefined) return [];
  const script = asText(step.run);
  const shell = asText(step.shell);
  const parts = readScript(script, {
    readFile,
    dir: findFolder(step, earlier),
    variables: [...Object.keys({ ...variables, ...asFields(step.env) }), ...earlier.flatMap(listSetVariables)],
    callers: [],
    state: [],
  });
  const isPosix = /^(ba)?sh$/.test(shell) || (/^(|pwsh|powershell)$/.test(shell) && !POWERSHELL.test(script));
  if (isPosix || !hasTest(parts)) return parts;
  return [{ kind: 'unread', what: `${quoteScript(script)}: init reads only the scripts of bash and sh`, script }];
}

/** Where a step runs, from the repository's root, which the checkout may have put in a folder. */
function findFolder(step: Fields, earlier: Fields[]): string | null {
  const checkout = earlier.find(
    ({ uses, with: inputs }) => asText(uses).startsWith('actions/checkout@') && !asFields(inputs).repository,
  );
  const root = joinPath(asText(asFields(checkout?.with).path ?? '.'));
  const dir = joinPath(asText(step['working-directory'] ?? '.'));
  return isWithin(dir, root) && !below(dir, root).includes('${{') ? below(dir, root) : null;
}

/** Replaces the first step that cannot be read. */
function addStandIn(scripts: Part[][]): string[] {
  const at = scripts.findIndex((parts) => parts.some(({ kind }) => kind === 'unread'));
  const [parts = []] = scripts.splice(at, 1, [{ kind: 'test', command: EVERY_MODULE }]);
  return parts.flatMap((part) => ('what' in part ? part.what : []));
}

/** A step for each part of the script. */
function splitTestStep(
  step: Fields,
  parts: Part[],
  job: JobContext & { ids: string[]; isLast: boolean },
  lost: string[],
): Step[] {
  const {
    name: _name,
    run,
    shell,
    id,
    if: condition,
    env,
    'working-directory': dir,
    'timeout-minutes': timeout,
    ...others
  } = step;
  const answers = job.rows.map((row) => condition === undefined || decideCondition(condition, row, job.runsOn));
  const isDecided = !answers.includes(null);
  const rows = answers.flatMap((answer, at) => (answer || !isDecided ? at : []));
  if (rows.length === 0 || !canCopy([run, dir], job.ids)) {
    lost.push(
      `the step ${describeStep(step)}, which ${rows.length === 0 ? 'no run is left for' : 'needs another job or an input'}`,
    );
    return [];
  }
  if (!isDecided) lost.push(`the tests' \`if: ${asText(condition)}\`; they now always run`);
  lost.push(...Object.entries(others).map(([key, value]) => `the tests' \`${key}: ${asText(value)}\``));
  const own = Object.entries(asFields(env)).filter(([name, value]) => {
    if (!canCopy(value, job.ids)) lost.push(`the variable ${name}, which comes from another job or an input`);
    return canCopy(value, job.ids);
  });
  const variables = { ...job.variables, ...Object.fromEntries(own) };
  for (const name of ['GITHUB_TOKEN', 'GH_TOKEN']) {
    if (name in variables) lost.push(`the variable ${name}, which gotriage keeps from the tests`);
  }
  if (typeof env === 'string') lost.push(`the tests' \`env: ${env}\``);
  const ownEnv = withoutGotestsum(Object.fromEntries(own));
  const shared = {
    if: isDecided ? condition : undefined,
    'working-directory': dir,
    env: Object.keys(ownEnv).length > 0 ? ownEnv : undefined,
  };
  const last = parts.findLastIndex(({ kind }) => kind === 'test');
  return parts.flatMap((part, at): Step[] => {
    if (part.kind === 'test') {
      const fields = { id: at === last ? id : undefined, ...shared, shell, 'timeout-minutes': timeout ?? job.timeout };
      return [{ kind: 'test', command: addGotestsumVariables(part.command, variables, lost), fields, rows }];
    }
    if (part.kind !== 'lost' && (at < last || !job.isLast) && !part.script.includes('«')) {
      return [{ kind: 'copied', fields: { ...shared, run: part.script }, needsBash: true }];
    }
    lost.push(part.kind === 'setup' ? `${quoteScript(part.script)}, which follows the tests` : part.what);
    return [];
  });
}

function withoutGotestsum(variables: Fields): Fields {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !name.startsWith('GOTESTSUM_')));
}

/** gotestsum's variables become options, unless the command has those. */
function addGotestsumVariables(command: TestCommand, variables: Fields, lost: string[]): TestCommand {
  if (!command.old.at(-1)?.includes('gotestsum')) return command;
  const names: Record<string, string | undefined> = GOTESTSUM_VARIABLES;
  const options = Object.entries(variables).flatMap(([name, value]) => {
    if (!name.startsWith('GOTESTSUM_') && name !== 'TEST_DIRECTORY') return [];
    const option = names[name] ?? '';
    if (command.options.some((word) => word.startsWith(`--${option}=`))) return [];
    const ours = translateOption(option, quoteValue(asText(value)));
    if (!ours) lost.push(`gotestsum's variable ${name}`);
    return ours ?? [];
  });
  return { ...command, options: [...options, ...command.options] };
}
