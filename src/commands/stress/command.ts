import { isStressGreen, stressText } from './printer.js';
import { stress } from './stress.js';
import { UserError } from '../../shared/util/errors.js';
import type { Invocation } from '../../cli/command-line.js';
import { conclude, inRevisions, setUpRepeating } from '../repeating.js';
import type { Tools } from '../../cli/setup.js';

const DEFAULT_RUNS = 100;

export async function stressCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const { setup, ...started } = await setUpRepeating(invocation, tools);
  const { options, sources, origins } = setup.settings;
  if (options.for === 0) throw new UserError(`${origins.for}: there would be no time to run anything`);
  // A base that is configured for triage would double the time of every stress.
  const comparesBase = sources.base === 'flag';
  if (comparesBase) await started.change.requireExplicitBase(origins.base);
  const [runs, seconds] = [options.runs ?? (options.for === null ? DEFAULT_RUNS : Infinity), options.for ?? Infinity];
  const report = await inRevisions(setup, started, (context) => stress({ ...context, runs, seconds, comparesBase }));
  return conclude(setup, report, stressText(report, setup.terminal), isStressGreen(report));
}
