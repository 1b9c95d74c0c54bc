import type { Repository } from '../../../git/repository.js';
import type { TestedPackage } from '../../../go/packages.js';
import { placeOf } from '../../../report/formats/hunks.js';
import type { Finding } from '../../../shared/model/report.js';
import type { Listener, Location } from '../../../shared/model/results.js';
import { groupBy, unique } from '../../../shared/util/collections.js';
import { UserError } from '../../../shared/util/errors.js';
import { nameOf } from '../../../shared/util/posix-path.js';
import { count, firstLine, listOf } from '../../../shared/util/text.js';
import { compileErrorIn } from '../../../triage/failure/hard.js';
import type { CommitRunner } from '../commit-runner.js';
import { MOST_TRIES_AT_START, type Trace } from '../trace.js';
import { runVisit } from '../visit.js';
import { except } from './narrow.js';
import { findRelated } from './needs.js';
import { PartialCommits } from './partial-commits.js';
import { describePart, findPartsOfTests, holdsLine, type Part } from './parts.js';
import { type Answer, Proof, type Sampled } from './proof.js';
import { guessSuspects } from './suspects.js';

/** A failure that `newer` has, and that `older` is not known to have. */
export interface HunkTask {
  trace: Trace;
  tested: TestedPackage;
  /** The package's directory in the repository. */
  dir: string;
  older: string;
  newer: string;
  /** Where to look first, as `newer` numbers its lines. Without them it makes its own guess. */
  suspects?: Location[];
  /** The trace has shown that the failure began between the two. */
  isProven?: boolean;
}

/** `remark` is for the reason. Without `hunks` it says why there are none. */
export type FoundHunks = Pick<Finding, 'hunks' | 'hunksNotNarrowed'> & { remark?: string };

export function withHunks<Owner extends { reason: string }>(owner: Owner, found?: FoundHunks): Owner {
  const { remark, ...hunks } = found ?? {};
  return { ...owner, ...hunks, reason: remark ? `${owner.reason}; ${remark}` : owner.reason };
}

interface HunkContext {
  repository: Repository;
  runner: CommitRunner;
  reaching: (files: string[], dir: string) => string[];
  listener: Listener;
  /** Once the repository's signal has come. It reads like "--blame-budget ended". */
  whyStopped(): string;
}

/** Of a search that was stopped, only so many hunks keep their text. */
const MOST_DIFFS = 20;
const MOST_LEFT_OUT = 8;
const MOST_OTHERS = 3;
const TOO_RARE = 'it does not fail in this way often enough';

/** Narrows each failure to the hunks that cause it. At the signal it gives what is left. */
export async function findHunks(tasks: HunkTask[], context: HunkContext): Promise<Map<HunkTask, FoundHunks>> {
  const answers = new Map<HunkTask, FoundHunks>();
  const { repository, runner } = context;
  for (const ofChange of groupBy(tasks, ({ older, newer }) => `${older} ${newer}`).values()) {
    const shared: Shared = { smallestSets: [], buildErrors: new Map() };
    for (const [tested, ofPackage] of groupBy(ofChange, (task) => task.tested)) {
      for (const task of ofPackage) {
        const search = new HunkSearch(task, ofPackage, shared, context, (other) => !answers.has(other));
        const answer = await search.run().catch((error: unknown) => {
          if (repository.signal.aborted) return search.giveWhatIsLeft(context.whyStopped());
          if (error instanceof UserError) return noHunks(firstLine(error.message));
          throw error;
        });
        answers.set(task, answer);
      }
      if (tasks.every((task) => task.tested !== tested || answers.has(task))) runner.removeBinaries(tested);
    }
  }
  return answers;
}

function noHunks(why: string): FoundHunks {
  return { remark: `no hunk was found: ${why}` };
}

/** What the searches in one change have in common. A failure with a cause that is known needs no halving. */
interface Shared {
  commits?: Promise<PartialCommits>;
  smallestSets: Part[][];
  /** By commit and package. */
  buildErrors: Map<string, string>;
}

class HunkSearch {
  private proof: { of: Proof<Part>; parts: number } | null = null;
  private suspects: Part[] = [];

  /** The tests of `ofPackage` stay in place together and share their runs, so their searches share builds. */
  constructor(
    private readonly task: HunkTask,
    private readonly ofPackage: HunkTask[],
    private readonly shared: Shared,
    private readonly context: HunkContext,
    private readonly isOpen: (task: HunkTask) => boolean,
  ) {}

  async run(): Promise<FoundHunks> {
    const { task, shared, context } = this;
    const { trace, older, newer } = task;
    context.repository.signal.throwIfAborted();
    const commits = await (shared.commits ??= PartialCommits.read(context.repository, older, newer));
    const { parts } = commits;
    if (task.isProven && parts.length === 1) return { hunks: parts.map(describePart) };
    if (trace.failure.run.untrusted) return noHunks(trace.failure.run.untrusted);
    for (let tries = 0; trace.runsWith === null && tries < MOST_TRIES_AT_START; tries++) {
      await this.visit(trace.start, 1);
    }
    if (trace.runsWith === null) return noHunks(TOO_RARE);
    const ofTests = findPartsOfTests(
      parts,
      this.ofPackage.flatMap((one) => one.trace.failure.test ?? []),
    );
    const others = except(parts, ofTests);
    const near = this.listReaching(others);
    const places =
      task.suspects ?? guessSuspects(near, trace.at(newer).failures[0] ?? trace.failure, task.dir, context);
    this.suspects = unique(places.flatMap((place) => others.filter((part) => holdsLine(part, place))));
    const proven = await this.narrow(commits, others, ofTests);
    if (proven === 'outlasts' || proven?.smallest.length !== 0 || ofTests.length === 0) return this.describe(proven);
    // The edited test fails with the old code. So does a sound one, if the change also has the code that it expects.
    const candidates = unique([...this.suspects, ...near]);
    for (const part of candidates.slice(0, MOST_LEFT_OUT)) {
      const rest = except(parts, [part]);
      await this.sample(commits, new Set(rest), 1);
      if (trace.at(await this.commit(commits, new Set(rest))).passed === 0) continue;
      const last = await this.narrow(commits, [part], rest);
      if (last !== 'outlasts' && last?.causes.length) return this.describe(last);
    }
    const { hunks } = this.describe(await this.narrow(commits, ofTests, []));
    if (!hunks) return noHunks('it also fails in this way without any hunk');
    const why = 'the test fails in this way without any other hunk';
    return { hunks, ...(candidates.length > MOST_LEFT_OUT ? { hunksNotNarrowed: why } : { remark: why }) };
  }

  private describe(proven: Answer<Part>): FoundHunks {
    if (!proven) return noHunks(TOO_RARE);
    if (proven === 'outlasts') return noHunks('too many hunks give this failure by themselves to tell which is wrong');
    const { smallest, causes, others, mayHoldInnocent } = proven;
    if (smallest.length === 0) return noHunks('it also fails in this way without any hunk');
    this.shared.smallestSets.push(smallest);
    const them = (causes.length || smallest.length) > 1 ? 'them' : 'it';
    if (causes.length === 0) {
      return { hunks: smallest.map(describePart), hunksNotNarrowed: `the test cannot be run without ${them}` };
    }
    const places = listOf(others.map(describePart).map(placeOf), MOST_OTHERS);
    return {
      hunks: causes.map(describePart),
      ...(mayHoldInnocent && { hunksNotNarrowed: 'each gives this failure by itself' }),
      ...(others.length > 0 && { remark: `${places} would cause it too` }),
    };
  }

  giveWhatIsLeft(why: string): FoundHunks {
    const left = this.proof?.of.left ?? [];
    if (left.length === 0 || left.length === this.proof?.parts) return noHunks(why);
    const hunks = left
      .map(describePart)
      .map(({ diff, ...place }, at) => (at < MOST_DIFFS && diff ? { ...place, diff } : place));
    return { hunks, hunksNotNarrowed: why };
  }

  private listReaching(parts: Part[]): Part[] {
    const names = ({ change }: Part): string[] =>
      [change.before ?? [], change.after ?? []].flat().map(({ file }) => file);
    const reaching = new Set(this.context.reaching(unique(parts.flatMap(names)), this.task.dir));
    return parts.filter((part) => names(part).some((file) => reaching.has(file)));
  }

  private async narrow(commits: PartialCommits, parts: Part[], inPlace: Part[]): Promise<Answer<Part>> {
    const { shared, suspects } = this;
    const far = new Set(except(parts, this.listReaching(parts)));
    const sample = (applied: readonly Part[], runs: number): Promise<Sampled<Part>> =>
      this.sample(commits, new Set([...inPlace, ...applied]), runs);
    const failing: Part[][] = [];
    for (const set of shared.smallestSets) {
      if (except(set, parts).length === 0 && (await sample(set, 0)).failed > 0) failing.push(set);
    }
    const likely = [failing[0] ?? unique(shared.smallestSets.flat()), suspects];
    this.proof = { of: new Proof({ parts, likely, far, ...commits.needs() }, sample), parts: parts.length };
    return this.proof.of.run();
  }

  /** A compile error may be about an import, so for one the imports stay as the hunks have them. */
  private commit(commits: PartialCommits, applied: ReadonlySet<Part>): Promise<string> {
    return commits.commit(applied, this.task.trace.failure.hard?.verdict !== 'build');
  }

  private async sample(commits: PartialCommits, applied: ReadonlySet<Part>, wanted: number): Promise<Sampled<Part>> {
    const { trace, tested } = this.task;
    const sha = await this.commit(commits, applied);
    const key = `${sha} ${tested.importPath}`;
    // Once another test has ended their process, it runs alone.
    for (let ranWith; trace.wants !== ranWith && !trace.at(sha).state && trace.at(sha).runs < wanted;) {
      ranWith = trace.wants;
      const runs = await this.visit(sha, wanted - trace.at(sha).runs);
      const error = runs[0]?.result.hardFailures.find(({ verdict }) => verdict === 'build');
      if (error) this.shared.buildErrors.set(key, error.output);
    }
    const { runs, state } = trace.at(sha);
    const error = this.shared.buildErrors.get(key);
    const failed = error === undefined || isInSameFile(error, trace) ? trace.at(sha).failed : 0;
    if (state === 'absent') return { failed, runs, without: state };
    if (failed > 0 || (!state && error === undefined)) return { failed, runs };
    return {
      failed,
      runs,
      without: { related: error === undefined ? [] : findRelated(error, commits.parts, applied) },
    };
  }

  private async visit(sha: string, runs: number): ReturnType<typeof runVisit> {
    const { task, context, proof } = this;
    const { trace, tested } = task;
    const left = proof ? ` · ${count(proof.of.left.length, 'hunk')} left` : '';
    context.listener({
      type: 'phaseStarted',
      description: `narrowing ${trace.failure.test ?? tested.importPath}${left}`,
    });
    const others = this.ofPackage.filter(this.isOpen).map((one) => one.trace);
    const made = await runVisit({ sha, runs, runsWith: trace.wants }, trace, others, tested, context.runner);
    context.repository.signal.throwIfAborted();
    return made;
  }
}

/** Some hunks without the others often give a compile error of their own, such as an unused import. */
function isInSameFile(output: string, { failure }: Trace): boolean {
  const sought = compileErrorIn(failure.hard?.output ?? '');
  return (
    !sought ||
    output.split('\n').some((line) => line.includes(`${nameOf(sought.path)}:`) && line.includes(sought.message))
  );
}
