import type { TestedPackage } from '../../go/packages.js';
import type { Run, Step } from '../../shared/model/evidence.js';
import { unique } from '../../shared/util/collections.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { outputOf } from '../../triage/describe.js';
import { seedIn } from '../../triage/failure/read.js';
import type { CommitRunner } from './commit-runner.js';
import type { Trace, Visit } from './trace.js';

const MOST_TESTS_PER_PROCESS = 100;
/** A test that hangs at an old commit would otherwise use up the budget. */
const LEAST_SECONDS = 20;
const SECONDS_PER_FIRST_SECOND = 10;
/** For a second failure at a commit, a visit may grow to so many times its length. */
const MOST_GROWTH = 4;

/** Runs what one trace wants. The `others` of its package learn from the same processes. */
export async function runVisit(
  visit: Visit,
  lead: Trace,
  others: Trace[],
  tested: TestedPackage,
  runner: CommitRunner,
): Promise<Run[]> {
  const { sha, runsWith } = visit;
  const { tests, traces } = findSharers(visit, lead, others);
  const seed = seedIn(outputOf(lead.failure));
  const step: Step = {
    purpose: 'sample',
    side: 'base',
    tests: runsWith === 'package' ? null : tests,
    skip: [],
    plain: false,
    ...(seed && { seed }),
  };
  const seconds = Math.max(LEAST_SECONDS, SECONDS_PER_FIRST_SECOND * lead.failure.run.result.elapsed);
  const runs: Run[] = [];
  const wantsMore = (): boolean =>
    runs.length < visit.runs ||
    (runs.length < MOST_GROWTH * visit.runs && traces.some((trace) => trace.needsMore(visit, runs)));
  while (wantsMore()) {
    const times = Math.max(visit.runs - runs.length, 1);
    const batch = await runner.take(sha, tested, { ...step, times }, seconds);
    runs.push(...batch);
    if (!batch.at(-1)?.result.tests.length) break;
  }
  for (const trace of traces) trace.record(visit, runs);
  return runs;
}

function findSharers({ sha, runsWith }: Visit, lead: Trace, others: Trace[]): { tests: string[]; traces: Trace[] } {
  const functionOf = ({ failure }: Trace): string => topLevelOf(failure.test ?? '');
  const mayJoin = (trace: Trace): boolean =>
    trace.wants === runsWith &&
    (trace.runsWith !== null || sha === trace.start) &&
    (runsWith !== 'alone' || functionOf(trace) === functionOf(lead));
  const traces = unique([lead, ...others.filter(mayJoin)]);
  const tests = unique(traces.map(functionOf)).slice(0, MOST_TESTS_PER_PROCESS);
  return { tests, traces: traces.filter((trace) => runsWith === 'package' || tests.includes(functionOf(trace))) };
}
