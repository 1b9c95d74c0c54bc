import { writeStepOutputs, writeStepSummary } from '../report/github/step-files.js';
import { GitUnavailable } from '../git/repository.js';
import type { Selection } from '../shared/model/selection.js';
import { messageOf } from '../shared/util/errors.js';
import { count, listOf } from '../shared/util/text.js';
import { inertJson } from '../report/formats/escape.js';
import { planSummary } from '../report/formats/markdown.js';
import { legRequest, makePlan } from '../select/scope.js';
import { timesFrom } from '../select/rules/legs.js';
import type { Invocation } from '../cli/command-line.js';
import { select, setUpSelecting } from './select.js';
import type { Setup, Tools } from '../cli/setup.js';
import { readTimings } from '../report/stored-files.js';

export async function planCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const { terminal } = tools;
  const setup = await setUpSelecting(invocation, tools);
  const { timings: pattern, annotations } = setup.settings.options;
  const timings = pattern === null ? null : readTimings(pattern, setup.warn);
  const { project, command, change, selection } = await select(setup, timings?.files ?? []);
  const [repository, base] = await Promise.all([change.repository.catch(orNone), change.base().catch(orNone)]);
  const times = timings ? timesFrom(timings.reports) : await timesFromHistory(setup, selection);
  const request = legRequest(project, selection, setup.settings.options.legs, times);
  const commits = { head: repository?.head ?? null, base };
  const plan = makePlan(command, selection, request, commits);
  const names = plan.legs.map(({ name }) => name);
  terminal.note(`planned ${count(names.length, 'leg')}${names.length > 0 ? `: ${listOf(names, 8)}` : ''}`);
  terminal.data(`${inertJson(JSON.stringify(plan, null, 2))}\n`);
  if (process.env.GITHUB_ACTIONS !== 'true') return 0;
  // An empty matrix is an error on GitHub, so a second output has to guard the job.
  writeStepOutputs(process.env, {
    matrix: JSON.stringify({ include: names.map((leg) => ({ leg })) }),
    'has-work': names.length > 0,
  });
  try {
    if (annotations) writeStepSummary(process.env, planSummary(selection, names.length));
  } catch (error) {
    setup.warn(messageOf(error));
  }
  return 0;
}

/** Not for --shard, whose machines could each have another history and so disagree on the plan. */
async function timesFromHistory(setup: Setup, { packages }: Selection): Promise<Map<string, number>> {
  const history = setup.settings.options.legs > 1 ? (await import('./annotate/open.js')).openHistory(setup) : null;
  const names = packages.map((target) => target.package);
  return history ? (await import('../history/known.js')).typicalTimes(history, names) : new Map();
}

function orNone(error: unknown): null {
  if (error instanceof GitUnavailable) return null;
  throw error;
}
