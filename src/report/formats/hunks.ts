import type { Finding, Hunk } from '../../shared/model/report.js';
import { unique } from '../../shared/util/collections.js';
import { count, listOf, oneLine, printable, shorten } from '../../shared/util/text.js';
import type { Cause } from './causes.js';

// The lines of the change behind a cause: hunks that were shown to cause it, or else suspects, which are a guess.

/** Hunks, and why the search stopped before they were the fewest. With `areApart` each test needs only some of them. */
export type ProvenHunks = Required<Pick<Finding, 'hunks'>> & Pick<Finding, 'hunksNotNarrowed'> & { areApart?: boolean };

const MOST_HUNKS = 5;
const MOST_SUSPECTS = 3;
const MOST_DIFF_LINES = 8;
const LONGEST_LINE = 160;

/** The same typo in two packages is one cause, with a hunk in each. */
export function provenHunks({ findings }: Cause): ProvenHunks | null {
  const searched = findings.filter((finding): finding is Finding & ProvenHunks => Boolean(finding.hunks?.length));
  const narrowed = searched.filter(({ hunksNotNarrowed }) => hunksNotNarrowed === undefined);
  const all = narrowed.flatMap(({ hunks }) => hunks);
  const hunks = [...new Map(all.map((hunk) => [placeOf(hunk), hunk])).values()];
  if (hunks.length === 0) return searched[0] ?? null;
  return { hunks, areApart: narrowed.some((finding) => finding.hunks.length < hunks.length) };
}

/** "suspects (a guess): cart/total.go:12, cart/tax.go:3". Null where hunks give the answer. `quote` is applied to each place. */
export function suspectsPhrase(cause: Cause, quote: (place: string) => string = (place) => place): string | null {
  // Each test's likeliest line comes before any test's second.
  const ranked = Array.from({ length: MOST_SUSPECTS }, (_, rank) =>
    cause.findings.flatMap(({ suspects }) => suspects?.[rank] ?? []),
  );
  const places = unique(ranked.flat().map(({ file, line }) => `${oneLine(file)}:${line}`)).slice(0, MOST_SUSPECTS);
  if (places.length === 0 || provenHunks(cause)) return null;
  return `suspect${places.length > 1 ? 's' : ''} (a guess): ${places.map((place) => quote(place)).join(', ')}`;
}

/** "caused by this hunk". */
export function hunksHeading({ hunks, hunksNotNarrowed, areApart }: ProvenHunks): string {
  const these = hunks.length === 1 ? 'this hunk' : `these ${count(hunks.length, 'hunk')}`;
  if (areApart) return `caused by ${these}, in different tests`;
  if (hunksNotNarrowed === undefined) return `caused by ${these}${hunks.length > 1 ? ' together' : ''}`;
  return `caused by ${hunks.length > 1 ? 'some of ' : ''}${these} (${oneLine(hunksNotNarrowed)})`;
}

/** Each hunk's place, and under it its "-" and "+" lines. Many hunks are only named. */
export function hunksAsDiff(hunks: readonly Hunk[]): string[] {
  if (hunks.length > MOST_HUNKS) return [listOf(hunks.map(placeOf), MOST_HUNKS)];
  return hunks.flatMap((hunk) => [placeOf(hunk), ...diffLines(hunk)]);
}

/** "cart/total.go:12", or "cart/total.go:12-14". */
export function placeOf({ file, line, lines }: Hunk): string {
  // A file may be named "-x", which must not read as a removed line.
  return `${oneLine(file).replace(/^[-+]/, './$&')}:${line}${lines > 1 ? `-${line + lines - 1}` : ''}`;
}

/** A long hunk keeps the start of both what it removes and what it adds. */
function diffLines({ diff = '' }: Hunk): string[] {
  const lines = printable(diff).split('\n').filter(Boolean);
  const removed = lines.filter((line) => line.startsWith('-'));
  const others = lines.filter((line) => !line.startsWith('-'));
  const first = removed.slice(0, Math.max(MOST_DIFF_LINES / 2, MOST_DIFF_LINES - others.length));
  const kept =
    lines.length > MOST_DIFF_LINES + 1 ? [...first, ...others.slice(0, MOST_DIFF_LINES - first.length)] : lines;
  const shown = kept.map((line) => shorten(line.replaceAll('\t', '  ').trimEnd(), LONGEST_LINE));
  return kept.length < lines.length ? [...shown, `(${count(lines.length - kept.length, 'more line')})`] : shown;
}
