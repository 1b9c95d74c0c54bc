import type { Invocation } from '../cli/command-line.js';
import type { Tools } from '../cli/setup.js';
import { inertJson } from '../report/formats/escape.js';
import { planSummary } from '../report/formats/markdown.js';
import { writeStepOutputs, writeStepSummary } from '../report/github/step-files.js';
import { readTimings } from '../report/stored-files.js';
import { timesFrom } from '../select/rules/legs.js';
import { legRequest, makePlan } from '../select/scope.js';
import type { Selection } from '../shared/model/selection.js';
import type { Options } from '../shared/model/settings.js';
import { asUnknown, messageOf, UserError } from '../shared/util/errors.js';
import { count, listOf } from '../shared/util/text.js';
import { select, setUpSelecting } from './select.js';

export async function planCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const { terminal } = tools;
  const setup = await setUpSelecting(invocation, tools);
  const { options } = setup.settings;
  const { timings: pattern, annotations } = options;
  const timings = pattern === null ? null : readTimings(pattern, setup.warn);
  const { command, change, selection } = await select(setup, timings?.files ?? []);
  const [repository, base] = await Promise.all([change.repository.catch(asUnknown), change.base().catch(asUnknown)]);
  const times = timings
    ? timesFrom(timings.reports)
    : await readTypicalTimes(selection, options, setup.root, setup.warn);
  const request = legRequest(setup.project, selection, options.legs, times);
  const commits = { head: repository?.head ?? null, base };
  const plan = makePlan(command, selection, request, commits);
  // A plan is stored, and its legs could not run with a masked flag.
  const secret = plan.flags.find((word) => setup.masker.holdsSecret(word));
  if (secret !== undefined) {
    throw new UserError(
      `a plan would store the secret in ${setup.masker.mask(secret)}; give that flag to each leg instead`,
    );
  }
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
async function readTypicalTimes(
  { packages }: Selection,
  options: Options,
  root: string | null,
  warn: (text: string) => void,
): Promise<Map<string, number>> {
  if (options.legs <= 1) return new Map();
  const history = new (await import('../history/store/earlier-runs.js')).EarlierRuns(options, root, warn).read();
  const names = packages.map((target) => target.package);
  return history ? (await import('../history/known.js')).typicalTimes(history, names) : new Map();
}
