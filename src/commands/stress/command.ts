import type { Invocation } from '../../cli/command-line.js';
import type { Tools } from '../../cli/setup.js';
import { UserError } from '../../shared/util/errors.js';
import { publishResult, runInRevisions, setUpRepeating } from '../repeating.js';
import { isStressGreen, stressText } from './printer.js';
import { stress } from './stress.js';

const DEFAULT_RUNS = 100;

export async function stressCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const started = await setUpRepeating(invocation, tools);
  const { setup } = started;
  const { options, sources, origins } = setup.settings;
  if (options.for === 0) throw new UserError(`${origins.for}: there would be no time to run anything`);
  // A base that is configured for triage would double the time of every stress.
  const comparesBase = sources.base === 'flag';
  if (comparesBase) await started.change.requireExplicitBase(origins.base);
  const runs = options.runs ?? (options.for === null ? DEFAULT_RUNS : Infinity);
  const seconds = options.for ?? Infinity;
  const report = await runInRevisions(started, (context) => stress({ ...context, runs, seconds, comparesBase }));
  return publishResult(setup, report, (masked) => stressText(masked, setup.terminal), isStressGreen(report));
}
