import type { Repository } from '../../git/repository.js';
import type { Known, TestName } from '../../shared/model/history.js';
import type { Listener } from '../../shared/model/results.js';
import { relativePath } from '../../shared/system/files.js';
import { lazy } from '../../shared/util/collections.js';
import { count, shortSha } from '../../shared/util/text.js';
import { explainStop, startBudget } from './budget.js';
import { CommitRunner, type RunnerContext } from './commit-runner.js';
import { type Culprit, describeCulprit } from './culprit.js';
import type { FailingPackage } from './first-failures.js';
import { findHunks, type FoundHunks, type HunkTask, withHunks } from './hunks/find-hunks.js';
import { rangeLeft } from './next-move.js';
import { MainLine, Search, type SearchContext } from './search.js';
import { Trace, type Visit } from './trace.js';
import { runVisit } from './visit.js';

export interface BlameRequest extends RunnerContext {
  /** The commit at which the tests fail, and one at which they are said not to. */
  start: string;
  good: string | null;
  /** `start` was made of the uncommitted changes, as a child of HEAD. */
  isUncommitted: boolean;
  /** It goes on from each commit to its hunks. */
  findsHunks: boolean;
  mayFetch: boolean;
  /** Seconds, from when the failures are found, or from `startClock` if that is called first. */
  budget: number;
  findFailures(runner: CommitRunner, startClock: () => void): Promise<FailingPackage[]>;
  loadReaching(): Promise<SearchContext['reaching']>;
  knownOf(name: TestName): Known | null;
  listener: Listener;
}

/** A search that has had so many runs more than another waits, so that one flaky test cannot use up the budget. */
const RUNS_PER_TURN = 40;
/** The same for commits, so that a failure of long ago cannot keep a new one from its commit and its hunks. */
const COMMITS_PER_TURN = 5;

/** Traces each failure to the commit at which it began, and then to its hunks. At the budget or a signal it gives what it has. */
export async function blame(request: BlameRequest): Promise<Culprit[]> {
  const { lifetime, start, good, mayFetch, isUncommitted, findsHunks, listener } = request;
  const checkout = await request.change.repository;
  const repository: Repository = { ...checkout, signal: lifetime.signal, ...(isUncommitted && { head: start }) };
  const runner = new CommitRunner(request, repository, start);
  const committed = isUncommitted ? checkout.head : start;
  const mainLine = new MainLine(repository, start, good, mayFetch ? committed : null);
  const startClock = lazy(() => startBudget(lifetime, request.budget));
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
  const whyStopped = (): string => explainStop(lifetime);
  const hunks = new Map<Search, FoundHunks | undefined>();
  const narrowAnswered = async (): Promise<void> => {
    const tasks = searches.flatMap((search) => {
      const task = findsHunks && !hunks.has(search) && makeHunkTask(search);
      return task ? { ...task, search } : [];
    });
    const found = await findHunks(tasks, { repository, runner, reaching, listener, whyStopped });
    for (const task of tasks) hunks.set(task.search, found.get(task));
  };
  try {
    for (let lead: Search | undefined; !lifetime.signal.aborted && (lead = nextInTurn(searches));) {
      if (turnOf(lead) > 0) await narrowAnswered();
      const visit = await lead.next();
      if (visit) await visitCommit(visit, lead, searches, runner, listener);
      const { tested } = lead;
      const isDone = ({ answer }: Search): boolean => answer !== null && !(findsHunks && answer.isCertain);
      if (searches.every((search) => search.tested !== tested || isDone(search))) runner.removeBinaries(tested);
    }
  } catch (error) {
    if (!lifetime.signal.aborted) throw error;
  }
  const answers = searches.map((search) => ({ search, answer: search.stop(whyStopped()) }));
  await narrowAnswered();
  return answers.map(({ search, answer }) =>
    withHunks(describeCulprit(search.trace, search.dir, answer, runner.roots), hunks.get(search)),
  );
}

function makeHunkTask({ trace, tested, dir, answer }: Search): HunkTask | null {
  const [commit] = answer?.isCertain ? answer.candidates : [];
  const [older] = commit?.parents ?? [];
  if (!commit || !older) return null;
  trace.countsAnyFailure = false;
  return { trace, tested, dir, older, newer: commit.sha, isProven: true };
}

function nextInTurn(searches: Search[]): Search | undefined {
  return searches.filter(({ answer }) => !answer).sort((a, b) => turnOf(a) - turnOf(b))[0];
}

function turnOf({ trace }: Search): number {
  return Math.floor(Math.max(trace.runs / RUNS_PER_TURN, trace.commitsTried / COMMITS_PER_TURN));
}

async function visitCommit(
  visit: Visit,
  lead: Search,
  searches: Search[],
  runner: CommitRunner,
  listener: Listener,
): Promise<void> {
  const { sha } = visit;
  const { tested, trace } = lead;
  const others = searches.filter((one) => one.tested === tested && !one.answer).map((one) => one.trace);
  const isNew = trace.at(sha).runs === 0;
  listener({ type: 'phaseStarted', description: `running ${nameOf(lead)} at ${shortSha(sha)}${commitsLeft(lead)}` });
  const runs = await runVisit(visit, trace, others, tested, runner);
  if (isNew && runs.length > 0) {
    listener({ type: 'noted', text: `${shortSha(sha)} ${outcomeAt(sha, lead)}${commitsLeft(lead)}` });
  }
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
