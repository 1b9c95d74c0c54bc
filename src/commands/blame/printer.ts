import type { CommitSummary } from '../../git/log.js';
import { inert } from '../../report/formats/escape.js';
import { shortComplaint } from '../../report/formats/excerpt.js';
import { hunkLines } from '../../report/formats/terminal/hunks.js';
import { type Paint, type Screen, wrap } from '../../report/formats/terminal/screen.js';
import { groupBy, sum, unique } from '../../shared/util/collections.js';
import { labelByDir } from '../../shared/util/posix-path.js';
import { count, duration, listOf, oneLine, shellCommand, shorten, shortSha } from '../../shared/util/text.js';
import type { BlameReport, Culprit } from './culprit.js';

type Page = Pick<Screen, 'paint' | 'columns'>;

const UNCOMMITTED = 'the uncommitted changes';
const INDENT = '  ';
const MOST_TESTS = 5;
const MOST_FILES = 5;
const EXCERPT_LINES = 4;
const LONGEST_SUBJECT = 200;

/** One block for each commit and set of hunks, with the failures that began there, and a last line. */
export function blameText(report: BlameReport, page: Page): string {
  const groups = groupBy(report.culprits, (one) =>
    JSON.stringify(isTraced(one) ? [one.commit, one.hunks, one.hunksNotNarrowed] : [one.reason, one.candidates]),
  );
  const blocks = [...groups.values()].flatMap(([first, ...others]) => (first ? block(first, others, page) : []));
  return `${blocks.length > 0 ? '\n' : ''}${[...blocks, lastLine(report, page.paint)].join('\n\n')}\n`;
}

export function isAllTraced({ culprits, interrupted }: BlameReport): boolean {
  return interrupted === null && culprits.every(isTraced);
}

function isTraced({ commit, uncommitted }: Culprit): boolean {
  return commit !== null || uncommitted === true;
}

function block(first: Culprit, others: Culprit[], { paint, columns }: Page): string {
  const { commit, commits, candidates, mergedBy, reason, location, earlierExcerpt, failingSince, hunks } = first;
  const files = unique(hunks?.map(({ file }) => file) ?? [first, ...others].flatMap((culprit) => culprit.files));
  const changes =
    files.length > 0 ? `changes ${listOf(files, MOST_FILES)}` : 'changes no file that is known to reach the package';
  const paths = files.length > 0 && files.length <= MOST_FILES ? ['--', ...files.map((file) => `:/${file}`)] : [];
  const prose = (text: string): string[] => wrap(oneLine(text), columns - INDENT.length).map(inert);
  const excerpt = (text: string): string[] => shortComplaint(text, EXCERPT_LINES).map(inert);
  const place = location ? `${location.file}:${location.line}: ` : '';
  const brief = (one: CommitSummary): string =>
    `${paint.yellow(shortSha(one.sha))} ${subjectOf(one)} ${paint.dim(`(${signature(one)})`)}`;
  const listed = commits.map(brief);
  const lines = [
    ...excerpt(place + first.excerpt),
    '',
    ...(isTraced(first)
      ? [
          ...(commits[0]
            ? [
                `first fails at ${paint.bold(paint.yellow(shortSha(commits[0].sha)))} ${paint.bold(subjectOf(commits[0]))}`,
                `by ${signature(commits[0])}`,
              ]
            : [`first fails with ${paint.bold(paint.yellow(UNCOMMITTED))}`]),
          ...(mergedBy ? [`merged by ${shortSha(mergedBy.sha)} ${subjectOf(mergedBy)}`] : []),
          ...(hunks ? hunkLines({ ...first, hunks }, paint, columns - INDENT.length) : prose(changes)),
          ...prose(reason).map(paint.dim),
          ...(earlierExcerpt ? excerpt(earlierExcerpt).map((line) => paint.dim(INDENT + line)) : []),
          ...(failingSince ? [`fails in some way since ${brief(failingSince)}`] : []),
          ...(commit ? [paint.cyan(inert(shellCommand(['git', 'show', shortSha(commit), ...paths])))] : []),
        ]
      : [
          ...prose(reason),
          ...listed,
          ...(candidates.length > listed.length ? [`and ${candidates.length - listed.length} more`] : []),
        ]),
  ];
  const names = [first, ...others].map((one, at, all) => nameOfFailure(one, all[at - 1]));
  const title = wrap(oneLine(listOf(names, MOST_TESTS)), columns).map((line) => paint.bold(inert(line)));
  return [...title, ...lines.map((line) => line && INDENT + line)].join('\n');
}

function lastLine(report: BlameReport, paint: Paint): string {
  const { culprits, head, tests, elapsed } = report;
  const traced = culprits.filter(isTraced);
  const commits = unique(traced.map(({ commit }) => (commit ? shortSha(commit) : UNCOMMITTED)));
  if (culprits.length === 0) {
    const hint = tests > 0 ? 'for a flaky test, add -count=50' : 'no test ran, so check the packages and -run';
    return `Nothing fails at ${shortSha(head.sha)}${head.uncommitted ? ` with ${UNCOMMITTED}` : ''}; ${hint}${paint.dim(` · ${count(tests, 'test')} in ${duration(elapsed)}`)}`;
  }
  const parts = [
    traced.length > 0 &&
      `${count(traced.length, 'failure')} began ${commits[0] === UNCOMMITTED ? 'with' : 'at'} ${listOf(commits, 3)}`,
    traced.length < culprits.length && `no one commit for ${count(culprits.length - traced.length, 'failure')}`,
  ];
  const word = isAllTraced(report) ? paint.green('FOUND') : paint.red('NOT FOUND');
  const runs = sum(
    [...groupBy(culprits, ({ package: name }) => name).values()].map((own) => Math.max(...own.map((one) => one.runs))),
  );
  return `${paint.bold(word)}  ${parts.filter(Boolean).join('; ')}${paint.dim(` · ${count(runs, 'run')} in ${duration(elapsed)}`)}`;
}

function nameOfFailure({ package: name, dir, test, spec }: Culprit, previous?: Culprit): string {
  const repeatsPackage = test !== null && name === previous?.package;
  return [!repeatsPackage && labelByDir(name, dir), test, spec && `[${spec}]`].filter(Boolean).join(' ');
}

function subjectOf({ subject }: CommitSummary): string {
  return inert(shorten(subject, LONGEST_SUBJECT));
}

function signature({ author, date }: CommitSummary): string {
  return inert(`${author}, ${date.slice(0, 10)}`);
}
