import { fetchFrom, shallowBoundary } from '../../git/commits.js';
import { logFirstParents, type LoggedCommit } from '../../git/log.js';
import { orUnavailable, type Repository } from '../../git/repository.js';
import type { LineEnd } from './culprit.js';

const FIRST_PAGE = 500;
const FIRST_DEEPENING = 50;
const GROWTH = 4;

/** The first parents of the start, read as far back as the search has come to need. */
export class MainLine {
  commits: LoggedCommit[] = [];
  private most: number = FIRST_PAGE;

  /** `good` is a commit that is said not to fail. `mayFetch` lets it deepen a shallow clone. */
  constructor(
    private readonly repository: Repository,
    private readonly start: string,
    private readonly good: string | null,
    private readonly mayFetch: boolean,
  ) {}

  get end(): LineEnd {
    if (shallowBoundary(this.repository).includes(this.commits.at(-1)?.sha ?? '')) return 'shallow';
    return this.good === null ? 'root' : 'good';
  }

  async load(): Promise<void> {
    const { repository, start, good, most } = this;
    this.commits = await (good === null
      ? logFirstParents(repository, start, null, most)
      : logDownTo(repository, start, good));
  }

  /** False if there is no more to be had. */
  async extend(): Promise<boolean> {
    const { repository, start, commits } = this;
    if (this.end === 'shallow') {
      if (!this.mayFetch) return false;
      // With their trees, since the files of each commit are listed.
      const limits = [`--deepen=${Math.max(commits.length * GROWTH, FIRST_DEEPENING)}`, '--no-filter'];
      await fetchFrom(repository, [start], limits).catch(orUnavailable);
    } else if (this.good !== null || commits.length < this.most) {
      return false;
    }
    this.most = Math.max(this.most, commits.length * GROWTH);
    await this.load();
    return this.commits.length > commits.length;
  }
}

/** The first parents of `tip` that `stop` does not have, and then the first that it has. */
export async function logDownTo(repository: Repository, tip: string, stop: string): Promise<LoggedCommit[]> {
  const commits = await logFirstParents(repository, tip, stop, -1);
  const [fork] = commits.at(-1)?.parents ?? [tip];
  return fork ? [...commits, ...(await logFirstParents(repository, fork, null, 1))] : commits;
}
