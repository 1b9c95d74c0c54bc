import type { Location } from '../../shared/model/results.js';
import { unique } from '../../shared/util/collections.js';
import { count, printable, shorten } from '../../shared/util/text.js';
import type { Complaint, Failure } from './complaint.js';
import { withoutNoise, withoutNumbers } from './noise.js';
import { ROOT } from './text.js';

const MOST_LINES = 30;
const LONGEST_LINE = 400;
/** Enough to tell causes apart, and a bound on the work. */
const MOST_OF_CAUSE = 4096;

/** The complaints that say most come first: a panic, then what has a site, then what was only printed. */
export function byWeight(complaints: readonly Complaint[]): Complaint[] {
  const rank = ({ isPanic, sites }: Complaint): number => (isPanic ? 0 : sites.length > 0 ? 1 : 2);
  return complaints.toSorted((a, b) => rank(a) - rank(b));
}

/** The user's own line that failed. A log is one only where t.Fail can follow it. */
export function locationOf({ complaints, lines }: Failure): Location | undefined {
  const own = complaints.flatMap(({ sites }) => sites.flatMap((site) => lines[site] ?? []));
  const line = own.find(({ call }) => call !== 'log') ?? own.findLast(({ mayFailSilently }) => mayFailSilently);
  return line && { file: line.file, line: line.line };
}

/** The complaints themselves. The first one's line is the finding's location, so only the others say where they are. */
export function excerptOf(failure: Failure): string {
  const first = locationOf(failure);
  const told = new Set<string>();
  for (const complaint of failure.complaints.slice(0, 10 * MOST_LINES)) {
    const place = locationOf({ ...failure, complaints: [complaint] });
    const isElsewhere = place && (place.file !== first?.file || place.line !== first.line);
    told.add(`${isElsewhere ? `${place.file}:${place.line}: ` : ''}${complaint.message.trim()}`);
  }
  const lines = [...told].flatMap((message) => message.split('\n')).filter((line) => line.trim() !== '');
  const shown = lines.length > MOST_LINES + 1 ? [...lines.slice(0, MOST_LINES), more(lines, failure)] : lines;
  return shown
    .map((line) => printable(shorten(line.replaceAll(`${ROOT}/`, '').replaceAll(ROOT, '.'), LONGEST_LINE)).trimEnd())
    .join('\n');
}

function more(lines: string[], { complaints }: Failure): string {
  return `(${count(lines.length - MOST_LINES + Math.max(0, complaints.length - 10 * MOST_LINES), 'more line')})`;
}

/** Shared by failures with one panic site, or with one message apart from its site and numbers. */
export function causeOf(failure: Failure, test: string | null): string | undefined {
  const [first] = failure.complaints;
  if (!first) return undefined;
  const site = first.isPanic && locationOf({ ...failure, complaints: [first] });
  if (site) return causeId(`panic ${site.file}:${site.line}`);
  // What was printed beside a complaint is often another test's.
  const said = failure.complaints.filter(({ sites }) => sites.length > 0 || first.sites.length === 0);
  const messages = said.slice(0, MOST_LINES).map(({ message }) => {
    const text = withoutNoise(message.slice(0, MOST_OF_CAUSE), failure.lines);
    const nameless = (test ? text.replaceAll(test, '') : text).replace(/[\w$./-]+/g, (word) =>
      word.endsWith('.go') ? '' : word,
    );
    return withoutNumbers(nameless).replace(/\s+/g, ' ');
  });
  return messages.join('').trim() === '' ? undefined : causeId(unique(messages).sort().join('\n'));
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
