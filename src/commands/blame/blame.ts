import { culpritOf } from './culprit.js';
import { Trace } from './trace.js';
import type { Repository } from '../../git/repository.js';
import type { Culprit } from './types.js';
import type { Listener } from '../../shared/model/results.js';
import type { Known, TestName } from '../../shared/model/history.js';
import { relativePath } from '../../shared/system/files.js';
import { afterRunningFor } from '../../shared/system/lifetime.js';
import { lazy } from '../../shared/util/collections.js';
import { CommitRunner, type RunnerContext } from './commit-runner.js';
import type { FailingPackage } from './first-failures.js';
import { MainLine } from './main-line.js';
import { Search, type SearchContext } from './search.js';
import { runVisit } from './visit.js';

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
  const [runner, mainLine] = [
    new CommitRunner(request, repository, start),
    new MainLine(repository, start, good, mayFetch),
  ];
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
    }
  } catch (error) {
    if (!lifetime.signal.aborted) throw error;
  }
  const why = lifetime.stoppedBy === BUDGET ? `${BUDGET} ended` : `${lifetime.stoppedBy} stopped it`;
  return searches.map((search) => culpritOf(search.trace, search.dir, search.stop(why), runner.roots));
}

function nextInTurn(searches: Search[]): Search | undefined {
  const turnOf = ({ trace }: Search): number => Math.floor(trace.runs / RUNS_PER_TURN);
  return searches.filter(({ conclusion }) => !conclusion).sort((a, b) => turnOf(a) - turnOf(b))[0];
}
