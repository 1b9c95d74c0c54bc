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
    // A time on the hour was written down, and not read from a clock.
    String.raw`\b(?:${DATE})?(?<![\d:])\d\d:(?!00:00(?!\.\d*[1-9]))\d\d:\d\d(?:[.,]\d+)?(?!:\d)`,
    String.raw`\btime\.Date\(\d+, time\.\w+, \d+, \d+, (?!0, 0, 0,)\d+, \d+, \d+,| m=[-+][\d.]+`,
    // Seconds since 1970, or since the year 1 as time.Time holds them, and their fractions. The range leaves out
    // numbers that people write, such as 1700000000 and the largest int32.
    String.raw`\b(?:(?:17[4-9]|1[89]\d|20\d)\d{7}(?<!00000)(?:\d{3}){0,3}|6[34]\d{9})\b`,
    // Addresses of code and of the heap. Eight or sixteen digits are more likely a checksum.
    String.raw`\b0x(?:[4-9a-e][\da-f]{5}|[\da-f]{7}|[\da-f]{9,12})\b\??`,
    String.raw`:(?<=(?:localhost|\d\.\d{1,3}|\]):)[3-6]\d{4}\b`,
    String.raw`\b[Gg]oroutine \d+|\.func\d+(?:\.\d+)*`,
  ].join('|'),
  'g',
);
/** Most lines hold none of it, and this is far quicker to try. */
const MAY_HOLD_CHANCE = /\d:\d\d|:\d{5}|\d{10}|0x|oroutine |\.func|\.Date| m=/;
const MAY_HOLD_DURATION = /\d(?:[nµum]?s| seconds)/;
const DURATION = /\b(?<!\.)(?:\d+h)?(?:\d+m)?\d+(?:\.\d+)?(?:[nµum]?s| seconds)\b/g;
/** A measured duration has a fraction, unless it was rounded. */
const WHOLE = /^(?:[\dhm]*\d(?:\.(?:5|25|75))?s|\d+ms|\d0*[nµu]s|\d+ seconds)$/;
const WANTS_A_DURATION = /\b(?:want|wanted|expected|equal)\W{1,6}\d[\dhm.]*(?:[nµum]?s| seconds)\b/i;
const VALUE = String.raw`\b(?:got|want|wanted|expected|actual|obtained|Duration|equal)\W{1,6}| = `;
const HOLDS_A_VALUE = new RegExp(VALUE, 'i');
const BEFORE_A_VALUE = new RegExp(`(?:${VALUE})$`, 'i');
/** No clock shows these years any more. */
const PAST_DATE = new RegExp(String.raw`^(?:time\.Date\(|(?:${DAY})?\d\d ${MONTH} )?(?:19\d\d|20[01]\d|202[0-4])\b`);
const TEMPORARY = /(?<![\w/.])(?:\/private)?(?:\/tmp|\/var\/folders|\/var\/tmp)\/[^\s"':,;)\]]*/g;
const FRAME = /^(.*)\([^(\n]*\)\n[ \t]+(?:[A-Za-z]:)?[^\s:][^:\n]*\.(?:go|s):\d+(?: \+0x.*)?$/gm;
const FRAME_LINE = /^\t\S[^:\n]*\.(?:go|s):\d+(?: \+0x.*)?$/gm;

/** A message without what differs between two runs of one failure, and with the lines that it names as on the head. */
export function withoutNoise(message: string, lines: SourceLines): string {
  let text = message.trimEnd();
  // go-cmp varies its spaces with the binary, on purpose.
  if (text.includes('\u00a0')) text = text.replaceAll('\u00a0', ' ');
  if (text.includes('.go:') || text.includes('.feature:')) text = withSteadyLines(text, lines);
  if (text.includes('/')) text = text.replace(TEMPORARY, maskPath);
  if (MAY_HOLD_CHANCE.test(text)) text = text.replace(CHANCE, maskChance);
  return MAY_HOLD_DURATION.test(text) ? withoutMeasuredDurations(text) : text;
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

function maskChance(match: string, at: number, text: string): string {
  return PAST_DATE.test(match) && isValue(text, at) ? match : '#';
}

/** In "got 5s" and in "the timeout is 5s, want 10s" nothing was measured. */
function withoutMeasuredDurations(text: string): string {
  if (!HOLDS_A_VALUE.test(text)) return text.replace(DURATION, '#');
  const wantsOne = WANTS_A_DURATION.test(text);
  return text.replace(DURATION, (duration: string, at: number) =>
    WHOLE.test(duration) && (wantsOne || isValue(text, at)) ? duration : '#',
  );
}

function isValue(text: string, at: number): boolean {
  return BEFORE_A_VALUE.test(text.slice(Math.max(0, at - 16), at));
}
