import type { Location } from '../../shared/model/results.js';
import { unique } from '../../shared/util/collections.js';
import { count, printable, shorten } from '../../shared/util/text.js';
import type { Complaint, Failure } from './complaint.js';
import { changedLines, findDiff, withoutEqualEnds } from './diffs.js';
import { withoutNoise, withoutNumbers } from './noise.js';
import { ROOT } from './text.js';

const MOST_LINES = 30;
const LONGEST_LINE = 400;
/** More than this before a diff is the expected and the actual text, which the diff sums up. */
const MOST_BEFORE_DIFF = { lines: 5, characters: 300 };
/** Enough to tell causes apart, and a bound on the work. */
const MOST_OF_CAUSE = 4096;

/** The complaints that say most come first: a panic, then what has a site, then what was only printed. */
export function byWeight(complaints: readonly Complaint[]): Complaint[] {
  const rank = ({ isPanic, sites }: Complaint): number => (isPanic ? 0 : sites.length > 0 ? 1 : 2);
  return complaints.toSorted((a, b) => rank(a) - rank(b));
}

/** A helper that logs looks like one that fails. Where there are too many such lines to show, t.Error's come first. */
function knownErrorsFirst({ complaints, lines }: Failure): Complaint[] {
  if (complaints.length <= MOST_LINES) return complaints;
  const isKnown = ({ kind, sites: [site = ''] }: Complaint): boolean =>
    kind === 'complaint' || lines[site]?.call === 'error';
  return [...complaints.filter(isKnown), ...complaints.filter((complaint) => !isKnown(complaint))];
}

/** The user's own line that failed. A log is one only where t.Fail can follow it. */
export function locationOf(failure: Failure): Location | undefined {
  const own = knownErrorsFirst(failure).flatMap(({ sites }) => sites.flatMap((site) => failure.lines[site] ?? []));
  const line = own.find(({ call }) => call !== 'log') ?? own.findLast(({ mayFailSilently }) => mayFailSilently);
  return line && { file: line.file, line: line.line };
}

/** The complaints themselves. The first one's line is the finding's location, so only the others say where they are. */
export function excerptOf(failure: Failure): string {
  const first = locationOf(failure);
  // The goroutines of a hang or a race are read side by side, so there each says where it is.
  const namesAll = failure.complaints.filter(({ isPanic }) => isPanic).length > 1;
  const told = new Set<string>();
  for (const complaint of knownErrorsFirst(failure).slice(0, 10 * MOST_LINES)) {
    const place = locationOf({ ...failure, complaints: [complaint] });
    const isElsewhere = place && (namesAll || place.file !== first?.file || place.line !== first.line);
    told.add(`${isElsewhere ? `${place.file}:${place.line}: ` : ''}${complaint.message.trim()}`);
  }
  const all = [...told].flatMap((message) => skipToDiff(message.split('\n').filter((line) => line.trim() !== '')));
  // A diff that was printed directly is a complaint per line.
  const lines = all.length > MOST_LINES && failure.complaints[0]?.kind === 'print' ? skipToDiff(all) : all;
  const shown = lines.length > MOST_LINES + 1 ? [...lines.slice(0, MOST_LINES), more(lines, failure)] : lines;
  return shown
    .map((line) => printable(shorten(line.replaceAll(`${ROOT}/`, '').replaceAll(ROOT, '.'), LONGEST_LINE)).trimEnd())
    .join('\n');
}

/** Keeps the first line, which says what was compared. */
function skipToDiff(lines: string[]): string[] {
  const start = findDiff(lines)?.start ?? 0;
  const before = lines.slice(1, start);
  const isLong = before.length > MOST_BEFORE_DIFF.lines || before.join('').length > MOST_BEFORE_DIFF.characters;
  return isLong ? [lines[0] ?? '', `(${count(before.length, 'line')} before the diff)`, ...lines.slice(start)] : lines;
}

function more(lines: string[], { complaints }: Failure): string {
  return `(${count(lines.length - MOST_LINES + Math.max(0, complaints.length - 10 * MOST_LINES), 'more line')})`;
}

/** Shared by failures with one panic site, or with one diff or message apart from its site and numbers. */
export function causeOf(failure: Failure, test: string | null): string | undefined {
  const [first] = failure.complaints;
  if (!first) return undefined;
  const site = first.isPanic && locationOf({ ...failure, complaints: [first] });
  if (site) return causeId(`panic ${site.file}:${site.line}`);
  // What was printed beside a complaint is often another test's.
  const said = knownErrorsFirst(failure).filter(({ sites }) => sites.length > 0 || first.sites.length === 0);
  const messages = said.slice(0, MOST_LINES).map(({ message }) => {
    const text = withoutNoise((diffIn(message) ?? message).slice(0, MOST_OF_CAUSE), failure.lines);
    const nameless = (test ? text.replaceAll(test, '') : text).replace(/[\w$./-]+/g, (word) =>
      word.endsWith('.go') ? '' : word,
    );
    return withoutNumbers(nameless).replace(/\s+/g, ' ');
  });
  return messages.join('').trim() === '' ? undefined : causeId(unique(messages).sort().join('\n'));
}

/** What a message's diffs change. One that holds only numbers says too little without the words around it. */
function diffIn(message: string): string | null {
  const changed = changedLines(message.split('\n')).slice(0, MOST_LINES);
  const text = unique(withoutEqualEnds(changed.map((line) => line.slice(0, MOST_OF_CAUSE)))).join('\n');
  return /\p{L}/u.test(withoutNumbers(text)) ? text : null;
}

/** Two rounds of FNV-1a. An id needs to be stable and short, and not to be secret. */
export function causeId(text: string): string {
  const hash = (seed: number): string => {
    let value = seed;
    for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
    return (value >>> 0).toString(16).padStart(8, '0').slice(0, 6);
  };
  return hash(0x811c9dc5) + hash(0x9e3779b9);
}
