import { tryGit } from '../../git/command.js';
import { findPackageDir } from '../../go/module.js';
import { isFullSha } from '../../shared/model/ci.js';
import type { History } from '../../shared/model/history.js';
import type { Finding } from '../../shared/model/report.js';
import { relativePath } from '../../shared/system/files.js';
import { messageOf } from '../../shared/util/errors.js';
import type { DraftReport } from '../../triage/conclude.js';
import { findingHistory, knownOnDefaultBranch } from '../known.js';
import type { EarlierRuns } from '../store/earlier-runs.js';
import { readOwners } from './owners.js';

export interface AnnotationSources {
  root: string | null;
  cwd: string;
  earlierRuns: EarlierRuns;
  signal: AbortSignal;
  warn: (text: string) => void;
}

/** Gives the findings their owners and what earlier runs knew of them. That changes words, and never a colour. */
export async function annotateFindings(report: DraftReport, sources: AnnotationSources): Promise<Finding[]> {
  if (report.findings.length === 0) return [];
  try {
    return await addHistory(addOwners(report, sources), report, sources);
  } catch (error) {
    sources.warn(`no owners or earlier runs are shown: ${messageOf(error)}`);
    return report.findings;
  }
}

function addOwners({ findings, packages }: DraftReport, { root, cwd, warn }: AnnotationSources): Finding[] {
  const ownersOf = readOwners(root, warn);
  if (!ownersOf || root === null) return findings;
  const dirs = new Map(packages.map((entry) => [entry.package, entry.dir]));
  return findings.map((finding) => {
    const { package: name, test } = finding;
    const dir = name && (dirs.get(name) ?? findPackageDir(root, relativePath(root, cwd), name));
    return dir ? { ...finding, owners: ownersOf(dir, test) } : finding;
  });
}

async function addHistory(findings: Finding[], report: DraftReport, sources: AnnotationSources): Promise<Finding[]> {
  const whole = findings.some(({ package: name, test }) => name && test) ? sources.earlierRuns.read() : null;
  if (!whole) return findings;
  const history = dropMergedRuns(report, whole);
  const known = findings.map(({ package: name, test }) =>
    name && test ? knownOnDefaultBranch(history, { package: name, test }) : null,
  );
  const ownCommits = known.some((one) => one?.flakes.length) ? await listOwnCommits(report, sources) : null;
  return findings.map((finding, at) =>
    known[at] && !finding.history ? { ...finding, history: findingHistory(known[at], finding, ownCommits) } : finding,
  );
}

/** The reports of a merge may have been recorded already, and are no earlier runs. */
function dropMergedRuns({ mergedFrom, head }: DraftReport, history: History): History {
  if (!mergedFrom) return history;
  const records = history.records.filter(
    ({ commit, startedAt }) => commit !== head?.sha || !mergedFrom.includes(startedAt),
  );
  return { ...history, records };
}

async function listOwnCommits(
  { base, head }: DraftReport,
  { root, signal }: AnnotationSources,
): Promise<Set<string> | null> {
  if (root === null || signal.aborted || !isFullSha(base?.sha) || !isFullSha(head?.sha)) return null;
  const listing = await tryGit({ root, signal }, 'rev-list', `${base.sha}..${head.sha}`, '--').catch(() => null);
  return listing === null ? null : new Set(listing.split('\n'));
}
