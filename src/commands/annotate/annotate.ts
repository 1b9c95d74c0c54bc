import type { Setup } from '../../cli/setup.js';
import { tryGit } from '../../git/repository.js';
import { dirOfPackage } from '../../go/module.js';
import { findingHistory, knownOnDefaultBranch } from '../../history/known.js';
import { isFullSha } from '../../shared/model/ci.js';
import type { History } from '../../shared/model/history.js';
import type { Finding, Report } from '../../shared/model/report.js';
import { relativePath } from '../../shared/system/files.js';
import { unique } from '../../shared/util/collections.js';
import { conclude } from '../../triage/conclude.js';
import { earlierRuns } from './known.js';
import { readOwners } from './owners.js';

/** Gives the findings their owners and what earlier runs knew of them. That changes words, and never a colour. */
export async function annotate(report: Report, setup: Setup): Promise<Report> {
  const findings = await withHistory(withOwners(report, setup), report, setup);
  const { reason, excused } = conclude(findings, { ...report, idleReason: null });
  return { ...report, findings, reason, ...(excused !== undefined && { excused }) };
}

function withOwners({ findings, packages }: Report, { root, cwd, warn }: Setup): Finding[] {
  const ownersOf = readOwners(root, warn);
  if (!ownersOf || root === null) return findings;
  const dirs = new Map(packages.map((entry) => [entry.package, entry.dir]));
  return findings.map((finding) => {
    const { package: name, test } = finding;
    const dir = name && (dirs.get(name) ?? dirOfPackage(root, relativePath(root, cwd), name));
    return dir ? { ...finding, owners: ownersOf(dir, test) } : finding;
  });
}

async function withHistory(findings: Finding[], report: Report, setup: Setup): Promise<Finding[]> {
  const packages = unique(findings.flatMap(({ package: name, test }) => (name && test ? name : [])));
  const whole = packages.length > 0 ? earlierRuns(setup, packages) : null;
  if (!whole) return findings;
  const history = without(report, whole);
  const known = findings.map(({ package: name, test }) =>
    name && test ? knownOnDefaultBranch(history, { package: name, test }) : null,
  );
  const ownCommits = known.some((one) => one?.flakes.length) ? await commitsOfChange(report, setup) : null;
  return findings.map((finding, at) =>
    known[at] && !finding.history ? { ...finding, history: findingHistory(known[at], finding, ownCommits) } : finding,
  );
}

/** The reports of a merge may have been recorded already, and are no earlier runs. */
function without({ mergedFrom, head }: Report, history: History): History {
  if (!mergedFrom) return history;
  const records = history.records.filter(
    ({ commit, startedAt }) => commit !== head?.sha || !mergedFrom.includes(startedAt),
  );
  return { ...history, records };
}

async function commitsOfChange({ base, head }: Report, { root, lifetime }: Setup): Promise<Set<string> | null> {
  const { signal } = lifetime;
  if (root === null || signal.aborted || !isFullSha(base?.sha) || !isFullSha(head?.sha)) return null;
  const listing = await tryGit({ root, signal }, 'rev-list', `${base.sha}..${head.sha}`, '--').catch(() => null);
  return listing === null ? null : new Set(listing.split('\n'));
}
