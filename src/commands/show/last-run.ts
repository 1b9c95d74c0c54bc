import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { findGitDir, findRoot } from '../../git/git-dir.js';
import { findModuleDir } from '../../go/module.js';
import type { Report } from '../../shared/model/report.js';
import { causeOf, displayPath, exists, makeFolders, readStart } from '../../shared/system/files.js';
import { sum } from '../../shared/util/collections.js';
import { count } from '../../shared/util/text.js';

// One file per checkout holds the last run's report for `gotriage show`, or says why there is none.

/** In place of a report: a run has started and has no verdict yet, or its report was too large. */
type Placeholder = { startedBy: number } | { tooLarge: true };

const MAX_MEGABYTES = 64;
/** Writing more would slow down a cached run. */
const MOST_TESTS = 50_000;
export const PLACEHOLDER_BYTES = 64;

/** In the worktree's own git directory. Outside a repository it is in the user's cache, under the module's path. */
export function lastRunFile(cwd: string): string {
  const root = findRoot(cwd);
  // A test may look for .git to find the root. A new file directly in it would change its time, and void Go's cached pass.
  if (root !== null) return path.join(findGitDir(root), 'gotriage-last-run', 'report.json');
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
  return path.join(cache, 'gotriage', (findModuleDir(cwd) ?? cwd).replace(':', ''), 'last-run.json');
}

/** Before any work: however the run then ends, even by SIGKILL, an earlier one cannot pass for it. */
export function forgetLastRun(cwd: string): void {
  try {
    replace(lastRunFile(cwd), placeholder({ startedBy: process.pid }));
  } catch {
    // `keepLastRun` fails in the same way, and says so.
  }
}

export function keepLastRun(cwd: string, report: Report, warn: (text: string) => void): void {
  let file: string | undefined;
  try {
    file = lastRunFile(cwd);
    // A run that started later may have been killed, and this green must not stand for it.
    const starter = /^\{"startedBy":(\d+)/.exec(readStart(file, PLACEHOLDER_BYTES))?.[1];
    if (report.verdict === 'green' && starter !== undefined && Number(starter) !== process.pid) return;
    const text = JSON.stringify(limitTests(report));
    replace(file, Buffer.byteLength(text) > MAX_MEGABYTES * 2 ** 20 ? placeholder({ tooLarge: true }) : text);
  } catch (error) {
    // A read-only checkout is common in CI, where there is no earlier run to mistake for this one.
    if (file === undefined || !exists(file)) return;
    warn(`gotriage show will not know of this run: cannot write ${displayPath(file)}: ${causeOf(error)}`);
  }
}

function limitTests(report: Report): Report {
  if (sum(report.packages.map(({ tests }) => tests.length)) <= MOST_TESTS) return report;
  const packages = report.packages.map((entry) => ({
    ...entry,
    tests: entry.tests.filter(({ outcome }) => outcome === 'fail' || outcome === 'unfinished'),
  }));
  const warning = `the run had more than ${count(MOST_TESTS, 'test')}, so only those that failed were kept`;
  return { ...report, packages, warnings: [...report.warnings, warning] };
}

function placeholder(content: Placeholder): string {
  return JSON.stringify(content);
}

/** The old file goes first, so that a full disk leaves none. The new one is the user's alone, whatever the old mode. */
function replace(file: string, text: string): void {
  if (!exists(path.dirname(file))) makeFolders(path.dirname(file));
  if (exists(file)) fs.unlinkSync(file);
  fs.writeFileSync(file, text, { mode: 0o600 });
}
