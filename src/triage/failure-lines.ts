const FILE_TYPES = 'go|json|ya?ml|txt|golden|sql|csv|toml|xml|html|md|log|pem|db|tmp|sock|proto|conf';
const DAY_OR_MONTH = 'Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec';
const FILE_SYSTEM_ROOTS = 'var|home|Users|root|private|usr|opt|mnt|run|srv|work|workspace|builds|go';

/** Applied in order to each word. */
const VARYING: readonly [RegExp, string][] = [
  // A short path such as /home or /private/admin is more likely a route.
  [
    new RegExp(`(?<![\\w/.])(?:/tmp(?![\\w-])|/(?:${FILE_SYSTEM_ROOTS})/[^/]+/|[A-Za-z]:\\\\)[^"':,;)\\]]*`, 'g'),
    '<path>',
  ],
  [new RegExp(`(?<![\\w./\\\\@+-])[\\w./\\\\@+-]+\\.(?:${FILE_TYPES})\\b(?![.\\w])`, 'g'), '<path>'],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b0x[\da-f]+\??|\b(?=[a-f]*\d)[\da-f]{6,}\b/gi, '#'],
  // Letters and digits that alternate, as in base 36 or 64.
  [/(?<![a-z\d])(?=[a-z\d]{8})[a-z]*(?:\d+[a-z]+){2,}\d*/gi, '#'],
  [/(?<![\d.])(?:[\d.]+(?:[nµum]?s|[hm]))+\b/g, '#'],
  [/[-+]?\d+(?:,\d{3}\b|\.\d+)*(?:e[-+]?\d+)?/g, '#'],
];

const DATE_WORD = new RegExp(`\\b(?:${DAY_OR_MONTH}),?(?= (?:(?:${DAY_OR_MONTH}) )?#)`, 'g');
const SHORTEST_ID = 6;

/** Longer words are data; matching patterns against them would take quadratic time. */
const LONGEST_PATTERNED_WORD = 512;

/** A failure's text without what differs between two runs of the same failure: one list of words a line. */
export function failureLines(text: string, roots: readonly string[]): string[] {
  // A root may hold spaces, so it goes before the text is split into words.
  const rootless = [...roots]
    .sort((a, b) => b.length - a.length)
    .reduce((rest, root) => rest.replaceAll(root, '/tmp'), text);
  return withoutStacks(rootless)
    .split('\n')
    .map((line) =>
      line
        .replace(/^\s*\S+\.go:\d+: ?/, '')
        .split(/\s+/)
        .filter(Boolean)
        .map(steadyWord)
        .join(' ')
        .replace(DATE_WORD, '#'),
    )
    .filter(Boolean);
}

/**
 * Masks the ids that no pattern knows. Where each attempt has another word of one length, so may any other text: the
 * mask covers the words of that length after the same word.
 */
export function idMask(attempts: readonly string[]): (text: string) => string {
  const [first = [], ...others] = attempts.map((text) => text.split(/\s+/));
  const slotOf = (word: string, previous: string = ''): string => `${word.length} ${steadyWord(previous)}`;
  const isId = (word: string, at: number): boolean => {
    const seen = new Set([word, ...others.map((words) => words[at] ?? '')]);
    return (
      word.length >= SHORTEST_ID &&
      seen.size === attempts.length &&
      [...seen].every((other) => other.length === word.length)
    );
  };
  const areAligned = others.length > 1 && others.every((words) => words.length === first.length);
  const slots = new Set(
    areAligned ? first.flatMap((word, at) => (isId(word, at) ? slotOf(word, first[at - 1]) : [])) : [],
  );
  if (slots.size === 0) return (text) => text;
  return (text) => {
    let previous = '';
    return text.replace(/\S+/g, (word) => {
      const isMasked = slots.has(slotOf(word, previous));
      previous = word;
      return isMasked ? '0' : word;
    });
  };
}

function steadyWord(word: string): string {
  if (word.length > LONGEST_PATTERNED_WORD) return word.replace(/\d+/g, '#');
  return VARYING.reduce((steady, [pattern, placeholder]) => steady.replace(pattern, placeholder), word);
}

/** A stack keeps its function names, which tell one nil dereference from another, and loses their arguments. */
function withoutStacks(text: string): string {
  return text.replace(/^([\w./*()[\]-]+)\([^()\n]*\)\n\t.*:\d+.*$/gm, '$1');
}
