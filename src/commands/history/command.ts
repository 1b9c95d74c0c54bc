import type { Invocation } from '../../cli/command-line.js';
import { setUp, type Setup, type Tools } from '../../cli/setup.js';
import { VERSION } from '../../cli/version.js';
import { listRemotes } from '../../git/remotes.js';
import { GitUnavailable } from '../../git/command.js';
import { compilePattern } from '../../go/regex.js';
import { buildHistoryTable } from '../../history/annotate/table.js';
import { maskHistory } from '../../history/mask.js';
import { historyDir, isCurrent, listHistoryFiles, RECORDS, timeOfRecord } from '../../history/store/folder.js';
import { pruneIfDue, readHistory } from '../../history/store/read.js';
import { inertJson } from '../../report/formats/escape.js';
import { historyMarkdown } from '../../report/formats/history-markdown.js';
import { maskReport } from '../../report/formats/mask-report.js';
import { chooseChart } from '../../report/formats/history-wording.js';
import { writeResults } from '../../report/report-files.js';
import { DAY_MS, KEPT_DAYS } from '../../shared/model/history.js';
import { displayPath, tryStat } from '../../shared/system/files.js';
import { expandGlob } from '../../shared/system/glob.js';
import { UserError } from '../../shared/util/errors.js';
import { count } from '../../shared/util/text.js';
import { historyText } from './printer.js';

const DIRECTIONS = { push: 'to', pull: 'from', purge: 'from' };

export async function historyCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const setup = await setUp(invocation, tools);
  const { options, origins } = setup.settings;
  const words = invocation.words.filter((word) => word !== '--');
  const goFlag = !invocation.words.includes('--') && words.find((word) => word.startsWith('-'));
  if (goFlag) throw new UserError(`history runs no tests, so it has no use for ${goFlag}`);
  if (options['no-history']) {
    throw new UserError(`${origins['no-history']} turns the history off; --history=DIR names one`);
  }
  const dir = historyDir(options, setup.root);
  if (dir === null) throw new UserError('this is not a git repository, so it has no history; --history=DIR names one');
  if (tryStat(dir)?.isFile()) throw new UserError(`${displayPath(dir)} is a file, and a history is a folder`);
  const [action, ...rest] = words;
  if (action === 'add') return add(rest, dir, setup);
  if (action === 'push' || action === 'pull') return share(action, rest, dir, setup);
  // Alone, the word is a pattern, and must not delete anything.
  if (action === 'purge' && rest.length > 0) return share(action, rest, dir, setup);
  if (rest.length > 0) {
    throw new UserError('history takes one pattern, or add, push, pull or purge; see gotriage history --help');
  }
  return show(action ?? null, dir, setup);
}

async function show(pattern: string | null, dir: string, setup: Setup): Promise<number> {
  const { terminal, settings, project, cwd, startedAt, masker, warn } = setup;
  const { since } = settings.options;
  const regex = pattern === null ? null : compilePattern(pattern);
  const whole = maskHistory(readHistory(dir, warn, startedAt), masker);
  const ahead = listHistoryFiles(dir, RECORDS).filter((file) => (timeOfRecord(file) ?? 0) > startedAt + DAY_MS).length;
  if (ahead > 0) {
    warn(`left out ${count(ahead, 'run')} from the future: this machine's clock is behind, or another's was ahead`);
  }
  const records = whole.records.filter((record) => since === null || record.startedAt >= startedAt - since * 1000);
  const sources = { project, cwd, now: startedAt, gotriageVersion: VERSION, warn };
  const { table, daysOf } = buildHistoryTable({ ...whole, records }, sources, regex);
  const view = { now: startedAt, isFiltered: regex !== null, hasOlderRuns: records.length < whole.records.length };
  const chart = chooseChart(table, startedAt, daysOf);
  terminal.write(
    historyText(table, view, { columns: process.stdout.columns || Infinity, paint: terminal.paint }, chart),
  );
  const page = async (): Promise<Iterable<string>> => (await import('./page.js')).historyPage(table, view, daysOf);
  const json = (): string => `${inertJson(JSON.stringify(table, null, 2))}\n`;
  await writeResults({ report: json, markdownfile: () => historyMarkdown(table, view, chart), htmlfile: page }, setup);
  return 0;
}

/** One report that cannot be read does not keep the others out. */
async function add(patterns: string[], dir: string, { terminal, masker, startedAt: now }: Setup): Promise<number> {
  if (patterns.length === 0) throw new UserError('name the JSON reports, as in: gotriage history add reports/*.json');
  const [{ readReport }, { recordingOf, writeRecording }] = await Promise.all([
    import('../../report/stored-files.js'),
    import('../../history/store/write.js'),
  ]);
  const tally = { added: 0, known: 0, old: 0, idle: 0, cached: 0, unreadable: 0 };
  const addOne = (file: string): keyof typeof tally => {
    try {
      const report = maskReport(readReport(file), masker);
      if (!isCurrent(report.startedAt, now)) return 'old';
      const recording = recordingOf(report);
      if (!recording) return 'idle';
      if (!writeRecording(dir, recording)) return 'known';
      return recording.record.packages === '' && recording.record.cached ? 'cached' : 'added';
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      terminal.error(error.message);
      return 'unreadable';
    }
  };
  for (const pattern of patterns) {
    const files = expandGlob(pattern);
    for (const file of files.length > 0 ? files : [pattern]) tally[addOne(file)]++;
  }
  pruneIfDue(dir, now);
  const remarks = [
    tally.known > 0 && `${count(tally.known, 'was', 'were')} there already`,
    tally.old > 0 && `${count(tally.old, 'is', 'are')} not from the last ${KEPT_DAYS} days`,
    tally.idle > 0 && `${count(tally.idle, 'was', 'were')} interrupted, or ran no test`,
    tally.cached > 0 && `${tally.cached} had only cached passes, which are no samples`,
  ];
  terminal.note([`recorded ${count(tally.added, 'run')}`, ...remarks].filter(Boolean).join('; '));
  return tally.unreadable > 0 ? 2 : 0;
}

async function share(action: keyof typeof DIRECTIONS, words: string[], dir: string, setup: Setup): Promise<number> {
  const { root, terminal, lifetime, startedAt: now, masker, warn } = setup;
  if (words.length > 1) {
    throw new UserError(`history ${action} takes one remote, as in: gotriage history ${action} origin`);
  }
  if (root === null) throw new UserError(`history ${action} needs a git repository`);
  const { HISTORY_REF, ...actions } = await import('../../history/store/share.js');
  const clone = { root, signal: lifetime.signal };
  const remotes = await listRemotes(clone);
  const remote = words[0] ?? (remotes.includes('origin') ? 'origin' : remotes[0]);
  if (remote === undefined) {
    throw new UserError(`this repository has no remote; name one: gotriage history ${action} URL`);
  }
  // A URL may hold a token.
  const name = remote.replace(/\/\/[^/]*@/, '//');
  const place = `${DIRECTIONS[action]} ${name}`;
  const moved = await actions[action]({ clone, remote, dir, now, masker, warn }).catch((error: unknown) => {
    if (!(error instanceof GitUnavailable)) throw error;
    throw new UserError(`cannot ${action} ${HISTORY_REF} ${place}: ${error.message}`);
  });
  pruneIfDue(dir, now);
  if (moved === null) terminal.note(`${name} has no history yet; gotriage history push starts one`);
  else if (action === 'purge') terminal.note(`purged ${count(moved, 'run')} ${place}, and every run of this clone`);
  else terminal.note(`${action}ed ${count(moved, 'new run')} ${place}`);
  return 0;
}
