import { findDirective } from '../../../go/go-mod.js';
import { isTooOld } from '../../../go/version.js';
import { joinPath } from '../../../shared/util/posix-path.js';
import { listOf } from '../../../shared/util/text.js';
import { asFields, asList, asText, type Fields, type ReadFile, type Step, type TestJob, usesAction } from '../model.js';
import { canCopy, readSteps } from './github-steps.js';
import { decideCondition, expandMatrix, fillRow, findLabelKeys } from './matrix.js';

// Each key of the old job is either taken out by name below, or is left in `others` and so is named as lost.

export interface OldJob {
  /** As in "ci.yml, job test". */
  origin: string;
  id: string;
  /** The workflow's keys, but for its jobs. */
  workflow: Fields;
  fields: Fields;
}

export interface JobReading {
  job: TestJob | null;
  lost: string[];
  /** It has a command that may run tests, and that init cannot read. */
  hasUnread: boolean;
}

/** With `standsIn`, a run of every module takes the place of a command that cannot be read. */
export function readJob(old: OldJob, readFile: ReadFile, standsIn: boolean = false): JobReading {
  const { env: outerEnv, defaults: outerDefaults, permissions: outerPermissions, ...outerOthers } = old.workflow;
  const { 'runs-on': runsOn, container, services, env, defaults, permissions, strategy, steps, ...rest } = old.fields;
  const { 'timeout-minutes': timeout, if: condition, ...others } = rest;
  const { matrix, 'max-parallel': maxParallel, ...strategyOthers } = asFields(strategy);
  const allRows =
    strategy === undefined ? [{}] : expandMatrix(matrix ?? (typeof strategy === 'object' ? { include: [{}] } : null));
  const rows = allRows?.filter((row) => !hasOldGo(steps, row, readFile)) ?? [];
  const lost: string[] = [];
  const variables = keepVariables({ ...asFields(outerEnv), ...asFields(env) }, lost);
  const read = readSteps(asList(steps).map(asFields), {
    defaults: { ...asFields(asFields(outerDefaults).run), ...asFields(asFields(defaults).run) },
    rows: rows.length > 0 ? rows : (allRows ?? [{}]),
    runsOn,
    variables,
    timeout,
    readFile,
    standsIn,
  });
  if (read.steps.length === 0) return { ...read, job: null };
  if (!allRows || !canCopy([runsOn, container, services], [])) {
    return { job: null, lost: ['all of it: its matrix or its machine is worked out as it runs'], hasUnread: false };
  }

  const kept = rows.length > 0 ? rows : allRows;
  if (rows.length < allRows.length) {
    const dropped = allRows.filter((row) => !rows.includes(row)).map((row) => Object.values(row).map(asText).join(' '));
    const where = rows.length > 0 ? `the runs ${listOf(dropped)}` : 'its Go version; the new job has the stable one';
    lost.push(`${where}: gotriage needs Go 1.21 or later`);
  }
  const labelKeys = findLabelKeys(kept);
  const labelled = labelKeys ? kept : kept.map((row, at) => ({ ...row, 'gotriage-row': at + 1 }));
  if (/alpine/.test(asText(container))) lost.push('Node for its Alpine image, where setup-node does not work');
  lost.push(
    ...nameKeys("the job's", typeof env === 'string' ? { env } : {}, []),
    ...nameKeys("the workflow's", outerOthers, ['name', 'run-name', 'on', 'concurrency']),
    ...nameKeys("the job's", others, ['name']),
    ...nameKeys("the strategy's", strategyOthers, ['fail-fast']),
  );
  const job: TestJob = {
    id: old.id,
    origins: [old.origin],
    fields: {
      'runs-on': runsOn,
      permissions: keepReading(permissions ?? outerPermissions, lost),
      container,
      services,
      env: Object.keys(read.variables).length > 0 ? read.variables : undefined,
    },
    matrix:
      matrix === undefined
        ? null
        : labelled.length === allRows.length && labelKeys
          ? asFields(matrix)
          : { include: labelled },
    maxParallel,
    rows: labelled,
    labelKeys: labelKeys ?? ['gotriage-row'],
    steps: rows.length > 0 ? read.steps : read.steps.map(useStableGo),
    spansModules: standsIn,
  };
  const why = findWhyLeftOut(job, old.fields);
  if (why !== null) return { job: null, lost: [`all of it: ${why}`], hasUnread: false };
  if (condition !== undefined) lost.push(`the job's \`if: ${asText(condition)}\`; it now always runs`);
  return { job, lost: [...read.lost, ...lost], hasUnread: read.hasUnread };
}

/** It has secrets, or a runner of the team's own. */
export function isPrivileged(job: TestJob): boolean {
  return /secrets\.(?!GITHUB_TOKEN)|self-hosted/.test(asText(job));
}

/** The new check runs for every pull request and has to pass, which some jobs were never meant to. */
function findWhyLeftOut(
  job: TestJob,
  { if: condition, environment, 'continue-on-error': mayFail }: Fields,
): string | null {
  if (mayFail === true) return 'it may fail, and a required check may not';
  const isNever = (event: string): boolean => decideCondition(condition, {}, job.fields['runs-on'], event) === false;
  if (condition !== undefined && ['pull_request', 'push'].every(isNever)) return `it runs only if ${asText(condition)}`;
  const guard = condition !== undefined ? 'if' : environment !== undefined ? 'environment' : null;
  return guard && isPrivileged(job)
    ? `without its \`${guard}\`, every pull request would get its secrets or its runner`
    : null;
}

function nameKeys(owner: string, fields: Fields, idle: string[]): string[] {
  return Object.entries(fields).flatMap(([key, value]) =>
    idle.includes(key) ? [] : `${owner} \`${key}: ${asText(value)}\``,
  );
}

function keepVariables(env: Fields, lost: string[]): Fields {
  const entries = Object.entries(env).filter(([name, value]) => {
    if (!canCopy(value, [])) lost.push(`the variable ${name}, which comes from another job or an input`);
    return canCopy(value, []);
  });
  return Object.fromEntries(entries);
}

/** A job that runs a pull request's code gets no permission to write. */
function keepReading(permissions: unknown, lost: string[]): unknown {
  if (permissions === 'write-all') lost.push('`permissions: write-all`: a job that tests may only read');
  if (typeof permissions === 'string') return 'read-all';
  const entries = Object.entries(asFields(permissions)).filter(([, level]) => level !== 'none');
  for (const [scope, level] of entries) {
    if (level !== 'read') lost.push(`\`${scope}: ${asText(level)}\`: a job that tests may only read`);
  }
  const scopes = entries.map(([scope]) => scope).filter((scope) => !['contents', 'id-token'].includes(scope));
  return scopes.length > 0 ? Object.fromEntries(['contents', ...scopes].map((scope) => [scope, 'read'])) : undefined;
}

function hasOldGo(steps: unknown, row: Fields, readFile: ReadFile): boolean {
  const setups = asList(steps)
    .map(asFields)
    .filter((fields) => usesAction({ kind: 'copied', fields }, 'actions/setup-go'));
  return setups.some((step) => {
    const { 'go-version': version, 'go-version-file': file } = asFields(step.with);
    if (version !== undefined) return isTooOld(fillRow(version, row).replace(/^~/, ''));
    const text = readFile(joinPath(fillRow(file, row))) ?? '';
    return isTooOld(/^toolchain\s+(\S+)/m.exec(text)?.[1] ?? findDirective(text, 'go') ?? text);
  });
}

function useStableGo(step: Step): Step {
  if (!usesAction(step, 'actions/setup-go')) return step;
  const inputs = { ...asFields(step.fields.with), 'go-version': 'stable', 'go-version-file': undefined };
  return { ...step, fields: { ...step.fields, with: inputs } };
}
