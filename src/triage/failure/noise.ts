import type { SourceLines } from '../../shared/model/results.js';
import { nameOf } from '../../shared/util/posix-path.js';
import { siteKey } from './sites.js';

/** A line of source that a message names. */
export const MENTION = /(?<![\w$./@+-])[\w$./@+-]+\.(?:go|feature):\d+/g;

const DAY = '(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? ';
const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';
const DATE = String.raw`\d{2,4}[-/]\d\d[-/]\d\d[T ]|(?:${DAY})?(?:\d\d ${MONTH} \d{4}|${MONTH} {1,2}\d\d?) `;

/**
 * Only what can hold still through one side's attempts and yet be chance needs a pattern. Random ids need none, and a
 * checksum that looks like one is a value.
 */
const CHANCE = new RegExp(
  [
    // Addresses of code and of the heap. Eight or sixteen digits are more likely a checksum.
    String.raw`\b0x(?:[4-9a-e][\da-f]{5}|[\da-f]{7}|[\da-f]{9,12})\b\??`,
    String.raw`:(?<=(?:localhost|\d\.\d{1,3}|\]):)[3-6]\d{4}\b`,
    String.raw`\b[Gg]oroutine \d+|\.func\d+(?:\.\d+)*| m=[-+][\d.]+`,
  ].join('|'),
  'g',
);
/** Most lines hold none of it, and this is far quicker to try. */
const MAY_HOLD_CHANCE = /:\d{5}|0x|oroutine |\.func| m=/;

/** What a clock may have shown: a time, with its date, or a count of seconds or their fractions. */
const CLOCK = [
  String.raw`\b(?:${DATE})?(?<![\d:])\d\d:\d\d:\d\d(?:[.,]\d+)?(?!:\d)`,
  String.raw`\btime\.Date\(\d+, time\.\w+, \d+, \d+, \d+, \d+, \d+,`,
  String.raw`(?<![\w-])\d{10,19}(?![\w-])`,
].join('|');
const DURATION = String.raw`\b(?<!\.)(?:\d+h)?(?:\d+m)?\d+(?:\.\d+)?(?:[nµum]?s| seconds)\b`;
const TIME = new RegExp(`(${CLOCK})|${DURATION}`, 'g');
/** The part that holds still while the clock moves, and so shows that a change has put the time a day or a year out. */
const DAY_OF_CLOCK = new RegExp(String.raw`^(?:${DATE}|time\.Date\(\d+, time\.\w+, \d+|[12]\d{4}(?=\d{5}(?:\d{3})*$))`);
const MAY_HOLD_TIME = /\d(?::\d\d|\d{9}|[nµum]?s| seconds)|\.Date/;
const TEMPORARY = /(?<![\w/.])(?:\/private)?(?:\/tmp|\/var\/folders|\/var\/tmp)\/[^\s"':,;)\]]*/g;
const FRAME = /^(.*)\([^(\n]*\)\n[ \t]+(?:[A-Za-z]:)?[^\s:][^:\n]*\.(?:go|s):\d+(?: \+0x.*)?$/gm;
const FRAME_LINE = /^\t\S[^:\n]*\.(?:go|s):\d+(?: \+0x.*)?$/gm;

/** A date or a duration in a message. */
export interface Time {
  text: string;
  isClock: boolean;
}

/**
 * A message without what differs between two runs of one failure, and with the lines that it names as on the head. Its
 * times are taken out, and handed to `onTime`, since only several runs show whether they are values.
 */
export function withoutNoise(message: string, lines: SourceLines, onTime?: (time: Time) => void): string {
  let text = message.trimEnd();
  // go-cmp varies its spaces with the binary, on purpose.
  if (text.includes('\u00a0')) text = text.replaceAll('\u00a0', ' ');
  if (text.includes('.go:') || text.includes('.feature:')) text = withSteadyLines(text, lines);
  if (text.includes('/')) text = text.replace(TEMPORARY, maskPath);
  if (MAY_HOLD_CHANCE.test(text)) text = text.replace(CHANCE, '#');
  if (!MAY_HOLD_TIME.test(text)) return text;
  return text.replace(TIME, (time, clock?: string) => {
    onTime?.({ text: time, isClock: clock !== undefined });
    const day = clock && DAY_OF_CLOCK.exec(clock)?.[0];
    if (day) onTime?.({ text: day, isClock: true });
    return '#';
  });
}

/** For telling texts apart roughly: each number, and each id with a digit in it, becomes "#". */
export function withoutNumbers(text: string): string {
  return text
    .replace(/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '#')
    .replace(/\w+/g, (word) => (/\d/.test(word) ? '#' : word))
    .replace(/-?#(?:\.#)*/g, '#');
}

function maskPath(path: string): string {
  return `$TMP/${nameOf(path).replace(/\d+/g, '#')}`;
}

function withSteadyLines(text: string, lines: SourceLines): string {
  return text
    .replace(FRAME, '$1')
    .replace(FRAME_LINE, '')
    .replace(MENTION, (site) => siteKey(site, lines) ?? nameOf(site).replace(/:\d+$/, ''));
}
