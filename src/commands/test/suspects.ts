import path from 'node:path';
import type { Change } from '../../git/change.js';
import { orUnavailable } from '../../git/command.js';
import { listHunksSince } from '../../git/hunks.js';
import type { GoCommand } from '../../go/arguments.js';
import { isProse, isSource } from '../../go/file-kinds.js';
import { readSource } from '../../run/sources.js';
import { loadDistances } from '../../select/find-reaching.js';
import type { Project } from '../../select/project.js';
import type { Finding, Hunk } from '../../shared/model/report.js';
import { listFolder } from '../../shared/system/files.js';
import { unique } from '../../shared/util/collections.js';
import { dirOf, joinPath } from '../../shared/util/posix-path.js';
import { mayHaveSuspects, Suspects } from '../../triage/suspects.js';

export interface SuspectSources {
  project: Project;
  command: GoCommand;
  change: Change;
  signal: AbortSignal;
}

// A guess must not hold up the verdict, so of a huge change only the nearest part is read.
const MOST_FILES = 200;
const MOST_HUNKS = 2000;
const MOST_SOURCE = 2 * 1024 * 1024;

/** `dirs` are the packages' folders in the repository. Without git's answer there is no guess. */
export async function addSuspects(
  findings: Finding[],
  dirs: ReadonlyMap<string, string | null>,
  sources: SuspectSources,
): Promise<Finding[]> {
  const dirOfFinding = (finding: Finding): string | null => {
    if (!mayHaveSuspects(finding)) return null;
    // A package that does not build is at fault in the file that the compiler names.
    return dirs.get(finding.package ?? '') ?? (finding.location ? dirOf(finding.location.file) : null);
  };
  const failing = unique(findings.flatMap((finding) => dirOfFinding(finding) ?? []));
  const ranking = failing.length > 0 ? await readChange(failing, sources).catch(orUnavailable) : null;
  if (ranking === null || ranking instanceof Error) return findings;
  return findings.map((finding) => {
    const dir = dirOfFinding(finding);
    const suspects = dir === null ? [] : ranking.suspects.rank(finding, dir, (file) => ranking.measure(file, dir));
    return suspects.length > 0 ? { ...finding, suspects } : finding;
  });
}

async function readChange(
  failing: string[],
  { project, command, change, signal }: SuspectSources,
): Promise<{ suspects: Suspects; measure: (file: string, dir: string) => number | null } | null> {
  const [repository, { sha }] = await Promise.all([change.repository, change.base()]);
  const changed = await change.readableFiles(sha);
  // The usual change at a desk edits the package that fails, and needs no `go list`.
  const isLocal =
    failing.length === 1 && changed.every((file) => isProse(file) || (isSource(file) && dirOf(file) === failing[0]));
  const measure = isLocal
    ? (file: string): number | null => (isProse(file) ? null : 0)
    : await loadDistances(project, command, signal);
  const files = changed
    .map((file) => ({ file, distance: Math.min(...failing.map((dir) => measure(file, dir) ?? Infinity)) }))
    .filter(({ distance }) => distance < Infinity)
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MOST_FILES)
    .map(({ file }) => file);
  if (files.length === 0) return null;
  const edited = await listHunksSince(repository, sha, files);
  const texts = readGoFiles(repository.root, files, failing);
  const { files: saved } = await change.snapshot();
  const hasHunks = new Set(edited.map(({ file }) => file));
  const whole = files
    .filter((file) => !hasHunks.has(file))
    .map((file): Hunk => {
      const isNew = saved.get(file)?.state === 'untracked';
      return { file, line: 1, lines: (isNew && texts.get(file)?.split('\n').length) || 0 };
    });
  return { suspects: new Suspects([...edited, ...whole].slice(0, MOST_HUNKS), texts), measure };
}

/** The changed files first, then those of the failing packages, then the others beside a changed one. */
export function readGoFiles(root: string, changed: string[], failing: string[]): Map<string, string> {
  const beside = unique([...failing, ...changed.map(dirOf)]).flatMap((dir) =>
    listFolder(path.join(root, dir))
      .filter((name) => failing.includes(dir) || !name.endsWith('_test.go'))
      .map((name) => joinPath(dir, name)),
  );
  const texts = new Map<string, string>();
  let room = MOST_SOURCE;
  for (const file of unique([...changed, ...beside]).filter((one) => one.endsWith('.go'))) {
    const text = room > 0 ? readSource(path.join(root, file)) : null;
    if (text === null) continue;
    if (text.length <= room) texts.set(file, text);
    room -= Math.min(text.length, MOST_SOURCE / 4);
  }
  return texts;
}
