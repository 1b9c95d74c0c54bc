import * as v from 'valibot';
import type { IssueState } from '../../history/issue-table.js';
import { ISSUE_MARKER } from './standing-issue.js';
import { RECENT_RUNS, TEST_STATES, type TroubledTest } from '../../shared/model/history.js';
import { fittingRows, testsTable } from '../formats/history-markdown.js';
import { timeSpan } from '../formats/history-wording.js';
import { amount, text } from '../report-schema.js';
import { sum } from '../../shared/util/collections.js';
import { count } from '../../shared/util/text.js';

/** GitHub refuses a body above 65,536 characters. */
const ROOM = 62_000;
const END = '<!-- end of gotriage standing issue -->';
const STATE = /<!-- gotriage state ([\w+/=]*) -->/;
/** All that release 0.1.0 wrote after the marker. */
const OLD_TEXT = /^\s*gotriage excused the failures in the comments below:[^]*?opens a new one\./;

const time = v.pipe(text, v.regex(/^\d{4}-\d\d-\d\dT[\d:]{8}Z$/));

/** Whoever can edit the issue can edit this. */
const stateSchema: v.GenericSchema<unknown, IssueState> = v.object({
  version: v.literal(1),
  counted: v.array(text),
  tests: v.array(
    v.object({
      package: text,
      test: text,
      dir: v.exactOptional(text),
      state: v.picklist(TEST_STATES),
      runs: v.pipe(amount, v.minValue(1)),
      failures: amount,
      flakes: amount,
      excused: amount,
      verdicts: v.exactOptional(v.record(text, amount)),
      mixedCommits: v.exactOptional(amount),
      passesInARow: v.exactOptional(amount),
      firstSeen: time,
      lastSeen: time,
      timeLost: v.pipe(v.number(), v.minValue(0), v.maxValue(1e12)),
      owners: v.array(text),
      recent: v.pipe(text, v.regex(/^[PFX]*$/), v.maxLength(RECENT_RUNS)),
      labels: v.exactOptional(v.array(text)),
      since: v.exactOptional(v.object({ sha: text, subject: text })),
    }),
  ),
});

/** Empty for a body that has none, as one of release 0.1.0, or whose own was spoilt. */
export function parseState(body: string): IssueState {
  try {
    const [, encoded = ''] =
      STATE.exec(
        ownPart(body)
          .own.split('\n')
          .findLast((line) => line.startsWith('<!-- gotriage state')) ?? '',
      ) ?? [];
    return v.parse(stateSchema, JSON.parse(Buffer.from(encoded, 'base64').toString()));
  } catch {
    return { counted: [], tests: [] };
  }
}

/** The body with the table in it, and the tests that it has room for. What people wrote around the table stays. */
export function formatBody(body: string, { counted, tests }: IssueState): { body: string; shown: TroubledTest[] } {
  const { before, after } = ownPart(body);
  const storedSize = (test: TroubledTest): number => (Buffer.byteLength(JSON.stringify(test)) * 4) / 3 + 2;
  const shown = tests.slice(0, fittingRows(tests, ROOM - before.length - after.length, storedSize));
  const troubled = tests.filter(({ state }) => state !== 'recovered');
  const lost = timeSpan(sum(troubled.map(({ timeLost }) => timeLost)));
  const stored = { version: 1, counted, tests: shown.map((test) => ({ ...test, quarantine: undefined })) };
  const parts = [
    ISSUE_MARKER,
    troubled.length > 0
      ? `gotriage has excused failures of ${count(troubled.length, 'test')}, at a cost of ${lost} so far: they were flaky, already failing at the base, or quarantined.`
      : 'Every test whose failures gotriage excused has recovered.',
    tests.length > 0 && testsTable(tests, shown.length),
    `Runs keep this table up to date, and comment only when a test is new to it or has recovered. Close this issue when the tests are fixed; the next excused failure opens a new one.`,
    `<!-- gotriage state ${Buffer.from(JSON.stringify(stored)).toString('base64')} -->\n${END}`,
  ];
  return { body: before + parts.filter(Boolean).join('\n\n') + after, shown };
}

/** A marker counts only at the start of a line, where no test's name can stand. */
function ownPart(body: string): Record<'before' | 'own' | 'after', string> {
  const start = `\n${body}`.indexOf(`\n${ISSUE_MARKER}`);
  if (start < 0) return { before: body.trim() === '' ? '' : `${body}\n\n`, own: '', after: '' };
  const before = body.slice(0, start);
  const rest = body.slice(start + ISSUE_MARKER.length);
  const end = rest.indexOf(`\n${END}`);
  if (end >= 0) return { before, own: rest.slice(0, end), after: rest.slice(end + 1 + END.length) };
  const after = rest.replace(OLD_TEXT, '').trim();
  return { before, own: rest, after: after && `\n\n${after}` };
}
