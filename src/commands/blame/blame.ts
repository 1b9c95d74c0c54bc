import type { Repository } from '../../git/repository.js';
import type { Run, Step } from '../../shared/model/evidence.js';
import type { Known, TestName } from '../../shared/model/history.js';
import type { Listener } from '../../shared/model/results.js';
import { relativePath } from '../../shared/system/files.js';
import { afterRunningFor } from '../../shared/system/lifetime.js';
import { lazy, unique } from '../../shared/util/collections.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { count, shortSha } from '../../shared/util/text.js';
import { seedIn } from '../../triage/failure/read.js';
import { outputOf } from '../../triage/describe.js';
import { CommitRunner, type RunnerContext } from './commit-runner.js';
import { type Culprit, describeCulprit } from './culprit.js';
import type { FailingPackage } from './first-failures.js';
import { rangeLeft } from './next-move.js';
import { MainLine, Search, type SearchContext } from './search.js';
import { Trace, type Visit } from './trace.js';

export interface BlameRequest extends RunnerContext {
  /** The commit at which the tests fail, and one at which they are said not to. */
  start: string;
  good: string | null;
  mayFetch: boolean;
  /** Seconds, from when the failures are found, or from `startClock` if that is called first. */
  budget: number;
  findFailures(runner: CommitRunner, startClock: () => void): Promise<FailingPackage[]>;
  loadReaching(): Promise<SearchContext['reaching']>;
  knownOf(name: TestName): Known | null;
  listener: Listener;
}

const BUDGET = '--blame-budget';
/** A search that has had so many runs more than another waits, so that one flaky test cannot use up the budget. */
const RUNS_PER_TURN = 40;

/** Traces each failure to the commit at which it began. At the budget or a signal it gives what it has. */
export async function blame(request: BlameRequest): Promise<Culprit[]> {
  const { lifetime, start, good, mayFetch } = request;
  const repository: Repository = { ...(await request.change.repository), signal: lifetime.signal };
  const runner = new CommitRunner(request, repository, start);
  const mainLine = new MainLine(repository, start, good, mayFetch);
  const startClock = lazy(() => lifetime.onCleanUp(afterRunningFor(request.budget, () => lifetime.stop(BUDGET))));
  const [failing, reaching] = await lifetime.all([
    request.findFailures(runner, startClock),
    request.loadReaching(),
    mainLine.load(),
  ]);
  startClock();
  const context: SearchContext = { repository, mainLine, reaching, culprits: new Set() };
  const searches = failing.flatMap(({ tested, failures }) =>
    failures.map((failure) => {
      const known = failure.test === null ? null : request.knownOf({ package: tested.importPath, test: failure.test });
      const dir = relativePath(repository.root, tested.dir ?? '');
      return new Search(new Trace(failure, start, runner.roots), tested, dir, known, context);
    }),
  );
  try {
    for (let lead: Search | undefined; !lifetime.signal.aborted && (lead = nextInTurn(searches));) {
      const visit = await lead.next();
      if (visit) await runVisit(visit, lead, searches, runner, request.listener);
      const { tested } = lead;
      if (searches.every((search) => search.tested !== tested || search.answer)) runner.removeBinaries(tested);
    }
  } catch (error) {
    if (!lifetime.signal.aborted) throw error;
  }
  const why = lifetime.stoppedBy === BUDGET ? `${BUDGET} ended` : `${lifetime.stoppedBy} stopped it`;
  return searches.map((search) => describeCulprit(search.trace, search.dir, search.stop(why), runner.roots));
}

function nextInTurn(searches: Search[]): Search | undefined {
  const turnOf = ({ trace }: Search): number => Math.floor(trace.runs / RUNS_PER_TURN);
  return searches.filter(({ answer }) => !answer).sort((a, b) => turnOf(a) - turnOf(b))[0];
}

const MOST_TESTS_PER_PROCESS = 100;
/** A test that hangs at an old commit would otherwise use up the budget. */
const LEAST_SECONDS = 20;
const SECONDS_PER_FIRST_SECOND = 10;
/** For a second failure at a commit, a visit may grow to so many times its length. */
const MOST_GROWTH = 4;

/** Runs what one search wants. The others of its package learn from the same processes. */
async function runVisit(
  visit: Visit,
  lead: Search,
  searches: Search[],
  runner: CommitRunner,
  listener: Listener,
): Promise<void> {
  const { sha, runsWith } = visit;
  const { tested, trace: own } = lead;
  const { tests, traces } = findSharers(visit, lead, searches);
  const seed = seedIn(outputOf(own.failure));
  const step: Step = {
    purpose: 'sample',
    side: 'base',
    tests: runsWith === 'package' ? null : tests,
    skip: [],
    plain: false,
    ...(seed && { seed }),
  };
  const seconds = Math.max(LEAST_SECONDS, SECONDS_PER_FIRST_SECOND * own.failure.run.result.elapsed);
  const runs: Run[] = [];
  const isNew = own.at(sha).runs === 0;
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

function findSharers({ sha, runsWith }: Visit, lead: Search, searches: Search[]): { tests: string[]; traces: Trace[] } {
  const functionOf = ({ failure }: Trace): string => topLevelOf(failure.test ?? '');
  const mayJoin = ({ trace, answer, tested }: Search): boolean =>
    tested === lead.tested &&
    !answer &&
    trace.wants === runsWith &&
    (trace.runsWith !== null || sha === trace.start) &&
    (runsWith !== 'alone' || functionOf(trace) === functionOf(lead.trace));
  const traces = unique([lead, ...searches.filter(mayJoin)]).map(({ trace }) => trace);
  const tests = unique(traces.map(functionOf)).slice(0, MOST_TESTS_PER_PROCESS);
  return { tests, traces: traces.filter((trace) => runsWith === 'package' || tests.includes(functionOf(trace))) };
}

function nameOf({ trace, tested }: Search): string {
  return trace.failure.test ?? tested.importPath;
}

function outcomeAt(sha: string, search: Search): string {
  const { state, notRun, failed, passed, runs } = search.trace.at(sha);
  const name = nameOf(search);
  if (state) return (state === 'untestable' && notRun) || `does not have ${name}`;
  if (runs === 0) return `crashes before ${name} ends`;
  return failed > 0 ? `fails ${name}` : passed > 0 ? `passes ${name}` : `does not fail ${name} in that way`;
}

function commitsLeft({ trace, line }: Search): string {
  if (!line) return '';
  const { newest, oldest } = rangeLeft(trace.suspectsIn(line));
  const reaching = line.reaching.slice(newest, oldest + 1).filter((files) => files.length > 0);
  return ` · ${count(reaching.length || 1, 'candidate')}`;
}
