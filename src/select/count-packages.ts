import type { Job } from '../go/job.js';
import type { Listener } from '../shared/model/events.js';
import type { Lifetime } from '../shared/system/lifetime.js';
import { sum } from '../shared/util/collections.js';

/** A run that is over by then needs no total, and pays nothing for one. */
const PATIENCE_MS = 500;

/** Tells the live line how many packages there are. Where Go expands the patterns, that takes a `go list`. */
export function countPackages(jobs: Job[], listener: Listener, lifetime: Lifetime): void {
  const tell = async (): Promise<void> => {
    const { listJob } = await import('../go/packages.js');
    const sizeOf = async (job: Job): Promise<number> =>
      job.targets?.length ?? (await listJob(job, lifetime.signal)).dirs.size;
    listener({ type: 'packagesCounted', total: sum(await Promise.all(jobs.map(sizeOf))) });
  };
  // The line does without a total, and the run itself reports whatever keeps Go from listing.
  const timer = setTimeout(() => void tell().catch(() => {}), jobs.every(({ targets }) => targets) ? 0 : PATIENCE_MS);
  lifetime.onCleanUp(() => clearTimeout(timer));
}
