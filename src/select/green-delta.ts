import type { Change } from '../git/change.js';
import { listChangesBetween, readCommittedFile } from '../git/changes.js';
import { isShallow, findMergeBase, readParents, readShallowBoundary } from '../git/commits.js';
import { listFirstParents } from '../git/log.js';
import { deepenHistory } from '../git/remotes.js';
import type { Repository } from '../git/repository.js';
import type { PullRequest, PullRequestHistory } from '../shared/model/ci.js';
import { runWithDeadline } from '../shared/system/lifetime.js';
import { unique } from '../shared/util/collections.js';
import { messageOf } from '../shared/util/errors.js';
import { dirOf } from '../shared/util/posix-path.js';
import { shortSha } from '../shared/util/text.js';
import type { Project } from './project.js';
import { fileMatcher, type FileMatcher } from './rules/globs.js';
import {
  type Commit,
  type CommitVerdict,
  findGreenHead,
  judgeCommit,
  LINE_LENGTH,
  listCandidates,
  requireNothingDropped,
  requireSamePolicy,
  WholeDiff,
} from './rules/since-green.js';

export interface PullRequestAccess extends PullRequest {
  openHistory(): Promise<PullRequestHistory>;
  /** The `policy-paths` in the text of a configuration file. */
  parsePolicyPaths(text: string, label: string): Promise<string[]>;
}

export interface GreenDelta {
  green: string;
  files: string[];
}

const DEADLINE_MS = 120_000;
const DEEP_HISTORY = 3000;

/** What differs from the pull request's last green head, or why its whole diff has to be used. It never throws. */
export async function findDeltaSinceGreen(
  pullRequest: PullRequestAccess | string,
  project: Project,
  change: Change,
  parent: AbortSignal,
): Promise<GreenDelta | string> {
  if (typeof pullRequest === 'string') return pullRequest;
  return runWithDeadline(parent, DEADLINE_MS, async (signal) => {
    try {
      const repository = { ...(await change.repository), signal };
      const { green, files } = await findDelta(project, pullRequest, repository, (await change.base()).sha);
      return { green, files: unique([...files, ...(await change.files(repository.head))]) };
    } catch (error) {
      return signal.aborted ? `it was not decided within ${DEADLINE_MS / 1000} seconds` : messageOf(error);
    }
  });
}

async function findDelta(
  project: Project,
  pullRequest: PullRequestAccess,
  repository: Repository,
  base: string,
): Promise<GreenDelta> {
  const { head: merge } = repository;
  const parents = await readParents(repository, merge);
  if (parents.length !== 2 || parents[1] !== pullRequest.headSha) {
    throw new WholeDiff("HEAD is not the merge of the pull request's head");
  }
  if (parents[0] !== base) throw new WholeDiff('the base is not the commit that the pull request was merged into');
  const own = await listChangesBetween(repository, base, merge);
  requireSamePolicy(own, await readPolicyPaths(project, pullRequest, repository, base));

  await deepenHistory(repository, [pullRequest.headSha], `--depth=${LINE_LENGTH + 1}`);
  const line = await listFirstParents(repository, pullRequest.headSha, LINE_LENGTH);
  const { green, merges } = await askGitHub(line, pullRequest, repository.signal);

  await deepenHistory(repository, [pullRequest.headSha, base], `--deepen=${DEEP_HISTORY}`);
  for (const {
    sha,
    parents: [, merged = ''],
  } of merges) {
    if ((await findMergeBase(repository, merged, base)) === merged) continue;
    throw new WholeDiff(
      `${shortSha(sha)} merges something other than ${pullRequest.baseRef}${isShallow(repository) ? ', or the history is too shallow' : ''}`,
    );
  }
  const fork = await findMergeBase(repository, green, base);
  if (!fork || readShallowBoundary(repository).includes(fork)) {
    throw new WholeDiff('the history is too shallow to show where the branch began');
  }
  const files = await listChangesBetween(repository, green, merge);
  requireNothingDropped(own, files, await listChangesBetween(repository, fork, green));
  return { green, files };
}

async function askGitHub(
  line: Commit[],
  pullRequest: PullRequestAccess,
  signal: AbortSignal,
): Promise<{ green: string; merges: Commit[] }> {
  // It throws for a plain new commit, which must cost no API call.
  listCandidates(line);
  const history = await pullRequest.openHistory();
  if (await history.wasRetargeted(signal)) throw new WholeDiff('the pull request has had another base branch');
  const verdicts = new Map<string, CommitVerdict>();
  for (;;) {
    const found = findGreenHead(line, verdicts);
    if ('green' in found) return found;
    verdicts.set(found.unknown, judgeCommit(found.unknown, await history.runsOn(found.unknown, signal), pullRequest));
  }
}

/** The base's list counts, so that a pull request cannot take itself off it, and so does one that is in no commit. */
async function readPolicyPaths(
  { configFile: own, rules }: Project,
  pullRequest: PullRequestAccess,
  repository: Repository,
  base: string,
): Promise<FileMatcher> {
  const matchers: FileMatcher[] = [(file) => file === own, fileMatcher(rules.policyPaths, dirOf(own ?? ''))];
  for (const file of unique(['.gotriage.yml', '.gotriage.yaml', ...(own ? [own] : [])])) {
    const text = await readCommittedFile(repository, base, file);
    if (text) matchers.push(fileMatcher(await pullRequest.parsePolicyPaths(text, `${file} at the base`), dirOf(file)));
  }
  return (file) => matchers.some((matches) => matches(file));
}
