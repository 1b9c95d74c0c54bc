import type { HistoryForIssue } from '../../history/annotate/table.js';
import { newsBetween, nextState } from '../../history/issue-table.js';
import { keyOf } from '../../history/known.js';
import { observationsOf } from '../../history/observations.js';
import { recordIdOf } from '../../history/store/write.js';
import type { TroubledTest } from '../../shared/model/history.js';
import type { Report } from '../../shared/model/report.js';
import { wasExcused } from '../../shared/model/verdict.js';
import { digest } from '../../shared/system/digest.js';
import { lazy } from '../../shared/util/collections.js';
import { listOf, shorten } from '../../shared/util/text.js';
import { code } from '../formats/escape.js';
import { testTitle } from '../formats/history-wording.js';
import { issueComment } from '../formats/markdown.js';
import type { GitHubAccess } from './context.js';
import { formatBody, parseState } from './issue-body.js';
import { type IssueEdit, updateIssue } from './standing-issue.js';

const MOST_NAMED = 15;
const LONGEST_NAME = 120;

/** Returns where the issue is; null if there is none, and this run gives no reason to open one. */
export async function updateStandingIssue(
  { title, report, readHistory }: { title: string; report: Report; readHistory: () => Promise<HistoryForIssue> },
  access: GitHubAccess,
  signal: AbortSignal,
): Promise<string | null> {
  const run = { ...observationsOf(report), id: recordIdOf(report), startedAt: report.startedAt };
  const readMemory = lazy(readHistory);
  const edit = async (old: string): Promise<IssueEdit> => {
    const memory = await readMemory();
    const stored = parseState(old);
    const state = { ...stored, tests: stored.tests.map((test) => memory.maskSecrets(test)) };
    const next = nextState(state, run, memory.history);
    const { body, shown } = formatBody(old, { ...next, tests: memory.markQuarantines(next.tests) });
    const { fresh, recovered } = newsBetween(state.tests, shown);
    // A run that touched none of the tests leaves the issue alone.
    const isSame = JSON.stringify(parseState(body).tests) === JSON.stringify(stored.tests);
    const text = commentOn(fresh, recovered, report, access.runUrl);
    // The jobs of one matrix share a mark, and may all have the same news.
    const key = digest(
      JSON.stringify([access.runMark || run.id, fresh.map(keyOf).sort(), recovered.map(keyOf).sort()]),
    );
    return { body: isSame ? old : body, comment: text === '' ? null : { key, text } };
  };
  return updateIssue(
    { title, mayOpen: run.failures.some(wasExcused), startedAt: report.startedAt, edit },
    access,
    signal,
  );
}

function commentOn(fresh: TroubledTest[], recovered: TroubledTest[], report: Report, runUrl: string | null): string {
  const names = (tests: TroubledTest[]): string =>
    listOf(
      tests.map((test) => code(shorten(testTitle(test), LONGEST_NAME))),
      MOST_NAMED,
    );
  const isFresh = new Set(fresh.map(keyOf));
  const findings = report.findings.filter(({ package: name, test }) => isFresh.has(`${name} ${test}`));
  return [
    recovered.length > 0 && `Recovered: ${names(recovered)}.`,
    fresh.length > 0 && `New in the table: ${names(fresh)}.`,
    findings.length > 0 && issueComment(report, findings, runUrl),
  ]
    .filter(Boolean)
    .join('\n\n');
}
