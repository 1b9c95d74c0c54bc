import { setTimeout as sleep } from 'node:timers/promises';
import type { Budget, Evidence, PackageEvidence, Policy, Run } from '../shared/model/evidence.js';
import { afterRunningFor, childController } from '../shared/system/lifetime.js';
import { type Assignment, nextSteps } from '../triage/next-steps.js';
import { withFirstNames } from '../triage/positional-names.js';

/** What the scheduler needs of the world. */
export interface SchedulerHost {
  /** How many processes triage may have, beside those that the first pass may still start. */
  slots(): number;
  /** The first pass may yet start a process of this package, as when it is split over several commands. */
  isInFirstPass(importPath: string): boolean;
  /** One Run for each process that ended before the signal. */
  take(assignment: Assignment, signal: AbortSignal): Promise<Run[]>;
  /** Offers a free slot for getting ready while a package waits. It returns null to decline. */
  prepare(subject: PackageEvidence): Promise<void> | null;
}

/** Starts each package's next step as soon as there is a slot for it, and appends what comes back to the evidence. */
export class Scheduler {
  /** Settles when the first pass has ended and the policy wants nothing more, or after the signal. */
  readonly done: Promise<void>;
  /** By import path. Two processes of one package could fight over a port or a file, and fail each other. */
  private readonly busy = new Set<string>();
  private readonly clocks: Record<Budget, BudgetClock>;
  private preparing: number = 0;
  private isDue: boolean = false;
  private finish: () => void = () => {};
  private fail: (error: unknown) => void = () => {};

  constructor(
    private readonly evidence: Evidence,
    private readonly policy: Policy,
    private readonly host: SchedulerHost,
    budgetSeconds: Record<Budget, number>,
    private readonly signal: AbortSignal,
  ) {
    this.done = new Promise((resolve, reject) => ([this.finish, this.fail] = [resolve, reject]));
    // An error can come before anyone waits for the end.
    this.done.catch(() => {});
    const clock = (budget: Budget): BudgetClock =>
      new BudgetClock(budgetSeconds[budget], signal, () => evidence.spentBudgets.push(budget));
    this.clocks = { thorough: clock('thorough'), base: clock('base') };
  }

  /** To be called whenever the evidence or the slots have changed. Calls that come together are served once. */
  update(): void {
    if (this.isDue) return;
    this.isDue = true;
    Promise.resolve()
      .then(() => this.dispatch())
      .catch(this.fail);
  }

  private dispatch(): void {
    const { evidence, host, busy } = this;
    this.isDue = false;
    const wanted = this.signal.aborted ? [] : nextSteps(evidence, this.policy);
    for (const assignment of wanted) {
      const { subject, waits } = assignment;
      if (busy.size >= host.slots()) break;
      if (!waits && !busy.has(subject.package) && !host.isInFirstPass(subject.package)) this.start(assignment);
    }
    for (const { subject } of wanted) {
      if (busy.size + this.preparing >= host.slots()) break;
      this.prepare(subject);
    }
    if (evidence.firstPassEnded && busy.size === 0) this.finish();
  }

  private start(assignment: Assignment): void {
    const { subject, budget } = assignment;
    const take = async (signal: AbortSignal): Promise<Run[]> => {
      const { delay } = assignment.step;
      if (delay && (await sleep(delay * 1000, false, { signal }).catch(() => true))) return [];
      return this.host.take(assignment, signal);
    };
    this.busy.add(subject.package);
    (budget ? this.clocks[budget].spend(take) : take(this.signal))
      .then((runs) => {
        for (const run of runs) subject.runs.push(withFirstNames(run, subject.runs));
        this.busy.delete(subject.package);
        this.update();
      })
      .catch(this.fail);
  }

  private prepare(subject: PackageEvidence): void {
    const preparation = this.host.prepare(subject);
    if (!preparation) return;
    this.preparing++;
    preparation
      .then(() => {
        this.preparing--;
        this.update();
      })
      .catch(this.fail);
  }
}

/** Counts the time during which any step of one budget runs, and stops those steps when it is spent. */
class BudgetClock {
  private readonly controller: AbortController;
  private running: number = 0;
  private pause: () => number = () => 0;

  constructor(
    private secondsLeft: number,
    signal: AbortSignal,
    private readonly onSpent: () => void,
  ) {
    this.controller = childController(signal);
    if (secondsLeft <= 0) this.end();
  }

  async spend<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    if (this.running++ === 0) this.pause = afterRunningFor(this.secondsLeft, () => this.end());
    try {
      return await work(this.controller.signal);
    } finally {
      if (--this.running === 0) {
        this.secondsLeft = this.pause();
        if (this.secondsLeft <= 0) this.end();
      }
    }
  }

  private end(): void {
    if (!this.controller.signal.aborted) this.onSpent();
    this.controller.abort();
  }
}
