import type { Tally } from '../../../shared/model/report.js';
import { unique } from '../../../shared/util/collections.js';
import { type Narrowed, Narrowing, type Outcome, type Problem, type Tried } from './narrow.js';

/** All runs so far with some parts applied. `failed` counts the failure that is sought. */
export interface Sampled<Part> extends Tally {
  /** Why there are no runs. */
  without?: Exclude<Outcome<Part>, 'fails' | 'passes'>;
}

/** Runs the test with these parts until it has had so many runs, unless it cannot be run. */
type Sample<Part> = (parts: readonly Part[], runs: number) => Promise<Sampled<Part>>;

interface Proven<Part> extends Narrowed<Part> {
  /** Parts that give the failure by themselves too, so that taking out the causes is not enough. */
  others: Part[];
  /** Some of the causes may be halves of sound edits. */
  mayHoldInnocent?: true;
}

/** `outlasts`: the failure stays without all that was found, so any of that may be half of a sound edit. */
export type Answer<Part> = Proven<Part> | 'outlasts' | null;

/** The failures that an answer needs. A steady test then has to pass as often without each cause. */
const CONFIRMING_RUNS = 5;
const FIRST_FAILURES = 3;
const MOST_RUNS = 500;
/** The chance that a flaky test passes all runs of a try: a wrong step only costs time, and a wrong answer must be rare. */
const MISSED_IN_A_STEP = 0.03;
const MISSED_IN_AN_ANSWER = 0.0005;
const BATCHES_PER_TRY = 4;
const MOST_SEARCHES = 12;
const MOST_CHOICES = 32;

/** Narrows a failure that may be flaky, and confirms the answer on both sides. */
export class Proof<Part> {
  private narrowing: Narrowing<Part> | null = null;
  private runsPerTry: number = 1;
  private readonly found: Narrowed<Part>[] = [];

  constructor(
    private readonly problem: Problem<Part>,
    private readonly sample: Sample<Part>,
  ) {}

  /** For a search that was stopped. A flaky test may have passed by chance, so there only its failures count. */
  get left(): readonly Part[] {
    const open = (this.runsPerTry === 1 ? this.narrowing?.left : this.narrowing?.failing) ?? this.problem.parts;
    return unique([...this.found.flatMap(({ smallest }) => smallest), ...open]);
  }

  /**
   * Null if the failure is too rare to be narrowed. Half of a sound edit, such as a new unit without its conversion, can
   * fail with the same message. So the whole change is tried without what was found, and searched again if it still fails.
   */
  async run(): Promise<Answer<Part>> {
    const { found } = this;
    for (let { parts } = this.problem; found.length < MOST_SEARCHES;) {
      const narrowed = await this.narrow(parts);
      if (!narrowed?.causes.length) {
        if (found.length > 0) break;
        return narrowed && { ...narrowed, others: [] };
      }
      found.push(narrowed);
      const rest = await this.tryWithout(parts, [narrowed]);
      if (rest?.outcome !== 'fails') return this.dropInnocent();
      parts = rest.parts;
    }
    return 'outlasts';
  }

  /** The causes are the fewest of the sets found that have to go for the failure to go. */
  private async dropInnocent(): Promise<Proven<Part> | null> {
    let choices: Narrowed<Part>[][] = [[]];
    for (const one of this.found) choices = [...choices, ...choices.map((choice) => [...choice, one])];
    for (const choice of choices.sort((a, b) => a.length - b.length).slice(0, MOST_CHOICES)) {
      const [first, ...others] = choice;
      if (!first) continue;
      const isAll = choice.length === this.found.length;
      if (isAll || (await this.tryWithout(this.problem.parts, choice))?.outcome === 'passes') {
        return { ...first, others: others.flatMap(({ proven }) => proven) };
      }
    }
    const [first] = this.found;
    return first
      ? { ...first, causes: this.found.flatMap(({ causes }) => causes), others: [], mayHoldInnocent: true }
      : null;
  }

  private tryWithout(parts: readonly Part[], found: Narrowed<Part>[]): Promise<Tried<Part> | null> {
    return this.startNarrowing(parts).tryWithout(found.flatMap(({ proven }) => proven));
  }

  private startNarrowing(parts: readonly Part[]): Narrowing<Part> {
    return new Narrowing({ ...this.problem, parts }, (some) => this.attempt(some, this.runsPerTry));
  }

  private async narrow(parts: readonly Part[]): Promise<Narrowed<Part> | null> {
    let rate = await this.failAgain(parts, FIRST_FAILURES);
    while (rate) {
      this.runsPerTry = Math.max(this.runsPerTry, isSteady(rate) ? 1 : runsToShow(rate, MISSED_IN_A_STEP));
      this.narrowing = this.startNarrowing(parts);
      const narrowed = await this.narrowing.run();
      if (narrowed.smallest.length === 0) return narrowed;
      rate = await this.failAgain(narrowed.smallest, CONFIRMING_RUNS);
      if (!rate) break;
      const runs = isSteady(rate) ? CONFIRMING_RUNS : runsToShow(rate, MISSED_IN_AN_ANSWER);
      if (await this.passAll(narrowed.passing, runs)) return narrowed;
      // A try had passed by chance. It now counts as failing, so the next search ends elsewhere.
      this.runsPerTry = Math.min(this.runsPerTry * 2, MOST_RUNS);
    }
    return null;
  }

  private async passAll(tries: Part[][], runs: number): Promise<boolean> {
    for (const parts of tries) if ((await this.attempt(parts, runs)) === 'fails') return false;
    return true;
  }

  private async attempt(parts: readonly Part[], runs: number): Promise<Outcome<Part>> {
    const { failed, without } = await this.sampleUntil(parts, 1, runs, Math.ceil(runs / BATCHES_PER_TRY));
    return failed > 0 ? 'fails' : (without ?? 'passes');
  }

  private async failAgain(parts: readonly Part[], failures: number): Promise<Tally | null> {
    const tally = await this.sampleUntil(parts, failures, MOST_RUNS, 1);
    return tally.failed < failures ? null : tally;
  }

  private async sampleUntil(
    parts: readonly Part[],
    failures: number,
    most: number,
    batch: number,
  ): Promise<Sampled<Part>> {
    let seen = await this.sample(parts, 0);
    while (seen.failed < failures && seen.runs < most && !seen.without) {
      const { runs, failed } = seen;
      seen = await this.sample(parts, Math.min(runs + Math.max(batch, failures - failed), most));
      if (seen.runs === runs) return { without: { related: [] }, ...seen };
    }
    return seen;
  }
}

function isSteady({ failed, runs }: Tally): boolean {
  return failed === runs;
}

/** The runs ended at a failure, which is left out of the rate. */
function runsToShow({ failed, runs }: Tally, chanceToMiss: number): number {
  return Math.ceil(Math.log(chanceToMiss) / Math.log(1 - (failed - 1) / runs));
}
