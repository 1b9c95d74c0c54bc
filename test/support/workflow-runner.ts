import fs from 'node:fs';
import path from 'node:path';
import YAML from 'yaml';
import { expandMatrix } from '../../src/commands/init/read/matrix.js';
import { actionsEnv, shallowClone, stepOutputs } from './actions.js';
import { TOKEN } from './fake-github.js';
import { BIN, PROJECT } from './sandbox.mjs';

export const ACTION = YAML.parse(fs.readFileSync(path.join(PROJECT, 'action.yml'), 'utf8'));

/** As much of GitHub's expressions as our workflows use, which is nearly JavaScript. */
function evaluate(expression, context) {
  const code = expression.replace(/'[^']*'|\.([a-z][\w-]*)/g, (text, key) => (key ? `?.['${key}']` : text));
  const scope = { always: () => true, cancelled: () => false, fromJSON: JSON.parse, hashFiles: () => '', ...context };
  return new Function(...Object.keys(scope), `return ${code}`)(...Object.values(scope));
}

const fill = (text, context) => String(text).replace(/\$\{\{ (.*?) \}\}/g, (_, code) => evaluate(code, context) ?? '');
const fillAll = (values = {}, context) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, fill(value, context)]));

/** A condition that asks for no status applies only while all is well. */
function applies(condition = 'true', isWell, context) {
  const code = condition.replace(/^\$\{\{ | \}\}$/g, '');
  return (isWell || /always\(|cancelled\(/.test(code)) && Boolean(evaluate(code, context));
}

/** One job's machine: its workspace, its temporary folder and its PATH. */
export class Runner {
  log = '';

  constructor(repo, event, actionPath = PROJECT) {
    const [temp, workspace] = ['runner-', 'workspace-'].map((name) => fs.mkdtempSync(path.join(repo.root, name)));
    Object.assign(this, { repo, event, actionPath, temp, workspace, pathFile: path.join(temp, 'path') });
    fs.writeFileSync(this.pathFile, '');
    const github = { event_name: event.event, event: event.payload, token: TOKEN };
    this.context = { github, runner: { temp }, vars: {}, steps: {} };
  }

  async runShell(step, context = this.context, extra = {}) {
    const env = actionsEnv(this.repo, this.event);
    // A step has the token only if the workflow passes it.
    delete env.GITHUB_TOKEN;
    const PATH = fs.readFileSync(this.pathFile, 'utf8').replaceAll('\n', ':') + this.repo.env.PATH;
    const { exitCode, all } = await this.repo.exec('bash', ['-e', '-c', fill(step.run, context)], {
      cwd: path.resolve(this.workspace, fill(step['working-directory'] ?? '.', context)),
      env: {
        ...env,
        PATH,
        RUNNER_TEMP: this.temp,
        GITHUB_PATH: this.pathFile,
        ...extra,
        ...fillAll(step.env, context),
      },
    });
    this.log += all;
    return { exitCode, outputs: stepOutputs(env) };
  }

  async runAction(given = {}) {
    const defaults = Object.entries(ACTION.inputs).map(([name, input]) => [name, fill(input.default, this.context)]);
    const context = { ...this.context, inputs: { ...Object.fromEntries(defaults), ...given } };
    const [step] = ACTION.runs.steps;
    const result = await this.runShell(step, context, { GITHUB_ACTION_PATH: this.actionPath });
    const values = Object.entries(ACTION.outputs).map(([name, { value }]) => [name, value]);
    return { ...result, outputs: fillAll(Object.fromEntries(values), { steps: { [step.id]: result } }) };
  }

  /** GitHub's own actions are stood in for, and so is npm. */
  async runStep(step, artifacts) {
    const [action, inputs] = [step.uses?.replace(/@.*/, ''), fillAll(step.with, this.context)];
    if (action === 'acme/gotriage') return this.runAction(inputs);
    if (step.name === 'Install gotriage') {
      fs.symlinkSync(BIN, path.join(this.temp, 'gotriage'));
      fs.appendFileSync(this.pathFile, `${this.temp}\n`);
    } else if (step.run) {
      return this.runShell(step);
    } else if (action === 'actions/checkout') {
      this.workspace = shallowClone(this.repo, this.event.sha);
    } else if (action === 'actions/upload-artifact' && fs.existsSync(inputs.path)) {
      const name = fs.statSync(inputs.path).isFile() ? path.basename(inputs.path) : '';
      fs.cpSync(inputs.path, path.join(artifacts, inputs.name, name), { recursive: true });
    } else if (action === 'actions/download-artifact') {
      const start = inputs.pattern?.replace('*', '');
      const names = fs.readdirSync(artifacts).filter((name) => name === inputs.name || name.startsWith(start));
      for (const name of names) fs.cpSync(path.join(artifacts, name), inputs.path, { recursive: true });
      if (inputs.name && names.length === 0) return { exitCode: 1 };
    }
    return { exitCode: 0 };
  }
}

/** Runs the jobs in their order, each on a fresh machine. `afterJob` gets a job's id and the artifacts' folder. */
export async function runWorkflow(repo, text, event, afterJob = () => {}) {
  const artifacts = fs.mkdtempSync(path.join(repo.root, 'artifacts-'));
  const needs = {};
  let log = '';
  for (const [id, job] of Object.entries(YAML.parse(text).jobs)) {
    const isWell = [job.needs ?? []].flat().every((name) => needs[name].result === 'success');
    const runs = applies(job.if, isWell, { ...new Runner(repo, event).context, needs });
    needs[id] = { result: runs ? 'success' : 'skipped' };
    if (!runs) continue;
    const { matrix: given = { include: [{}] } } = job.strategy ?? {};
    const rows = expandMatrix(typeof given === 'string' ? evaluate(given.slice(3, -2), { needs }) : given);
    for (const [at, matrix] of rows.entries()) {
      const runner = new Runner(repo, event);
      const context = Object.assign(runner.context, { needs, matrix, strategy: { 'job-index': at } });
      let hasFailed = false;
      for (const step of job.steps) {
        if (!applies(step.if, !hasFailed, context)) continue;
        context.steps[step.id] = await runner.runStep({ ...step, env: { ...job.env, ...step.env } }, artifacts);
        // Even a step that may fail has no reason to here.
        hasFailed ||= context.steps[step.id].exitCode !== 0;
      }
      needs[id] = { result: hasFailed ? 'failure' : needs[id].result, outputs: fillAll(job.outputs, context) };
      log += runner.log;
    }
    afterJob(id, artifacts);
  }
  return { results: Object.fromEntries(Object.entries(needs).map(([id, job]) => [id, job.result])), artifacts, log };
}
