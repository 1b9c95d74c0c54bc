import { setTimeout as sleep } from 'node:timers/promises';
import type { Evidence, PackageEvidence, Policy, Run, Side } from '../shared/model/evidence.js';
import { afterRunningFor, childController } from '../shared/system/lifetime.js';
import { type Assignment, nextSteps } from '../triage/next-steps.js';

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
  /** No step of the package on this side is in sight. */
  removeBinary?(subject: PackageEvidence, side: Side): void;
}

/** Starts each package's next step as soon as there is a slot for it, and appends what comes back to the evidence. */
export class Scheduler {
  /** Settles when the first pass has ended and the policy wants nothing more, or after the signal. */
  readonly done: Promise<void>;
  /** By import path. Two processes of one package could fight over a port or a file, and fail each other. */
  private readonly busy = new Set<string>();
  private running: number = 0;
  private preparing: number = 0;
  private isDue: boolean = false;
  private finish: () => void = () => {};
  private fail: (error: unknown) => void = () => {};

  constructor(
    private readonly evidence: Evidence,
    private readonly policy: Policy,
    private readonly host: SchedulerHost,
    private readonly signal: AbortSignal,
  ) {
    this.done = new Promise((resolve, reject) => ([this.finish, this.fail] = [resolve, reject]));
    // An error can come before anyone waits for the end.
    this.done.catch(() => {});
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
      if (this.running >= host.slots()) break;
      const isFree = packagesOf(assignment).every((name) => !busy.has(name) && !host.isInFirstPass(name));
      if (!assignment.waits && isFree) this.start(assignment);
    }
    for (const { subject } of wanted) {
      if (this.running + this.preparing >= host.slots()) break;
      this.prepare(subject);
    }
    this.removeBinaries(wanted);
    if (evidence.firstPassEnded && this.running === 0) this.finish();
  }

  /** As Go does when a package ends. What only runs at the base to show whose it is never comes back to the head. */
  private removeBinaries(wanted: Assignment[]): void {
    const purposes = new Map(wanted.map(({ subject, step }) => [subject, step.purpose]));
    for (const subject of this.evidence.packages.filter((one) => !this.busy.has(one.package))) {
      const purpose = purposes.get(subject);
      if (!purpose || purpose === 'baseline') this.host.removeBinary?.(subject, 'head');
      if (!purpose) this.host.removeBinary?.(subject, 'base');
    }
  }

  private start(assignment: Assignment): void {
    const packages = packagesOf(assignment);
    for (const name of packages) this.busy.add(name);
    this.running++;
    this.take(assignment)
      .then((runs) => {
        assignment.subject.runs.push(...runs);
        for (const name of packages) this.busy.delete(name);
        this.running--;
        this.update();
      })
      .catch(this.fail);
  }

  private async take(assignment: Assignment): Promise<Run[]> {
    const { step, limit } = assignment;
    const { signal } = this;
    if (step.delay && (await sleep(step.delay * 1000, false, { signal }).catch(() => true))) return [];
    if (!limit) return this.host.take(assignment, signal);
    const controller = childController(signal);
    const cancel = afterRunningFor(limit.seconds, () => {
      this.evidence.spentBudgets.push(limit.budget);
      controller.abort();
    });
    return this.host.take(assignment, controller.signal).finally(() => {
      cancel();
      controller.release();
    });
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

function packagesOf({ subject, step }: Assignment): string[] {
  return [subject.package, ...(step.after ?? []).map((other) => other.package)];
}
