import type { Run, Step } from '../../shared/model/evidence.js';
import type { Listener } from '../../shared/model/results.js';
import { unique } from '../../shared/util/collections.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { count, shortSha } from '../../shared/util/text.js';
import { seedIn } from '../../triage/failure/read.js';
import { outputOf } from '../../triage/run-failures.js';
import type { CommitRunner } from './commit-runner.js';
import { rangeLeft } from './next-move.js';
import type { Search } from './search.js';
import type { Trace, Visit } from './trace.js';

const MOST_TESTS_PER_PROCESS = 100;
/** A test that hangs at an old commit would otherwise use up the budget. */
const [LEAST_SECONDS, SECONDS_PER_FIRST_SECOND] = [20, 10];
/** For a second failure at a commit, a visit may grow to so many times its length. */
const MOST_GROWTH = 4;

/** Runs what one search wants. The others of its package learn from the same processes. */
export async function runVisit(
  visit: Visit,
  lead: Search,
  searches: Search[],
  runner: CommitRunner,
  listener: Listener,
): Promise<void> {
  const { sha, company } = visit;
  const { tested, trace: own } = lead;
  const { tests, traces } = sharing(visit, lead, searches);
  const seed = seedIn(outputOf(own.failure));
  const step: Step = {
    purpose: 'sample',
    side: 'base',
    tests: company === 'package' ? null : tests,
    skip: [],
    plain: false,
    ...(seed && { seed }),
  };
  const seconds = Math.max(LEAST_SECONDS, SECONDS_PER_FIRST_SECOND * own.failure.run.result.elapsed);
  const [runs, isNew]: [Run[], boolean] = [[], own.at(sha).runs === 0];
  listener({ type: 'phaseStarted', description: `running ${nameOf(lead)} at ${shortSha(sha)}${commitsLeft(lead)}` });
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
  if (isNew && runs.length > 0) {
    listener({ type: 'noted', text: `${shortSha(sha)} ${outcomeAt(sha, lead)}${commitsLeft(lead)}` });
  }
}

function sharing({ sha, company }: Visit, lead: Search, searches: Search[]): { tests: string[]; traces: Trace[] } {
  const functionOf = ({ failure }: Trace): string => topLevelOf(failure.test ?? '');
  const mayJoin = ({ trace, conclusion, tested }: Search): boolean =>
    tested === lead.tested &&
    !conclusion &&
    trace.wants === company &&
    (trace.company !== null || sha === trace.start) &&
    (company !== 'alone' || functionOf(trace) === functionOf(lead.trace));
  const traces = unique([lead, ...searches.filter(mayJoin)]).map(({ trace }) => trace);
  const tests = unique(traces.map(functionOf)).slice(0, MOST_TESTS_PER_PROCESS);
  return { tests, traces: traces.filter((trace) => company === 'package' || tests.includes(functionOf(trace))) };
}

function nameOf({ trace, tested }: Search): string {
  return trace.failure.test ?? tested.importPath;
}

function outcomeAt(sha: string, search: Search): string {
  const [{ state, notRun, failed, passed, runs }, name] = [search.trace.at(sha), nameOf(search)];
  if (state) return notRun ?? `does not have ${name}`;
  if (runs === 0) return `crashes before ${name} ends`;
  return failed > 0 ? `fails ${name}` : passed > 0 ? `passes ${name}` : `does not fail ${name} in that way`;
}

function commitsLeft({ trace, line }: Search): string {
  if (!line) return '';
  const { newest, oldest } = rangeLeft(trace.suspectsIn(line));
  const reaching = line.reaching.slice(newest, oldest + 1).filter((files) => files.length > 0);
  return ` · ${count(reaching.length || 1, 'candidate')}`;
}
