import { allFlags } from '../go/command-line.js';
import { flagThatTestsNothing, type GoFlag, isOn } from '../go/flags.js';
import type { Job } from '../go/arguments.js';
import { type JobListing, listJob, processLimit } from '../go/packages.js';
import type { Problem } from '../shared/model/results.js';
import { memoised, sum } from '../shared/util/collections.js';

/** Which packages the jobs of the first pass hold, and which of them have yet to end. */
export class JobProgress {
  readonly listingOf: (job: Job) => Promise<JobListing> = memoised(async (job: Job) => {
    const listing = await listJob(job, this.signal);
    this.listings.set(job, listing);
    return listing;
  });
  private readonly listings = new Map<Job, JobListing>();

  /** `ended` holds the packages of each job whose first pass is over, and grows as it goes on. */
  constructor(
    private readonly jobs: readonly Job[],
    private readonly ended: ReadonlyMap<Job, ReadonlySet<string>>,
    private readonly signal: AbortSignal,
  ) {}

  mostProcesses(): number {
    return Math.min(...[...this.listings].map(([job, { go }]) => processLimit(job, go)));
  }

  /** Infinite while a job has not been listed. */
  packagesLeft(): number {
    const sizeOf = (job: Job): number => job.targets?.length ?? (this.listings.get(job)?.dirs.size || Infinity);
    return sum(this.jobs.map((job) => Math.max(sizeOf(job) - (this.ended.get(job)?.size ?? 0), 0)));
  }

  mayStillRun(importPath: string): boolean {
    return this.jobs.some(
      (job) =>
        !this.ended.get(job)?.has(importPath) && (job.targets?.some((target) => target.package === importPath) ?? true),
    );
  }

  /** The absolute directory of each listed package. */
  dirs(): Map<string, string> {
    return new Map([...this.listings.values()].flatMap(({ dirs }) => [...dirs]));
  }

  /** The packages that -failfast kept from starting. */
  unstarted(): [importPath: string, job: Job][] {
    return [...this.listings]
      .filter(([job]) => isOn(this.flagsOf(job), 'failfast'))
      .flatMap(([job, { dirs }]) => [...dirs.keys()].map((name): [string, Job] => [name, job]))
      .filter(([name, job]) => !this.ended.get(job)?.has(name));
  }

  /** The first job that Go's flags told to test nothing. */
  idleJob(): [Problem, Job] | null {
    for (const job of this.listings.keys()) {
      const flag = flagThatTestsNothing(this.flagsOf(job));
      const reason = `${flag} tells go test to run no test; take it out of the flags, or of GOFLAGS`;
      if (flag) return [{ verdict: 'unverified', package: null, reason, output: '' }, job];
    }
    return null;
  }

  private flagsOf(job: Job): GoFlag[] {
    return allFlags({ inherited: this.listings.get(job)?.go.flags ?? [], args: job.args });
  }
}
