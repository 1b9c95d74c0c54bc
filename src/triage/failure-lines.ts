const FILE_TYPES = 'go|json|ya?ml|txt|golden|sql|csv|toml|xml|html|md|log|pem|db|tmp|sock|proto|conf';
const DAY_OR_MONTH = 'Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec';
const FILE_SYSTEM_ROOTS = 'tmp|var|home|Users|root|private|usr|opt|mnt|run|srv|work|workspace|builds|go';

/** Applied in order to each word. */
const VARYING: readonly [RegExp, string][] = [
  [new RegExp(`(?<![\\w/.])(?:/(?:${FILE_SYSTEM_ROOTS})(?![\\w-])|[A-Za-z]:\\\\)[^"':,;)\\]]*`, 'g'), '<path>'],
  [new RegExp(`(?<![\\w./\\\\@+-])[\\w./\\\\@+-]+\\.(?:${FILE_TYPES})\\b(?![.\\w])`, 'g'), '<path>'],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b0x[\da-f]+\??|\b(?=[a-f]*\d)[\da-f]{6,}\b/gi, '#'],
  // Letters and digits that alternate, as in base 36 or 64.
  [/(?<![a-z\d])(?=[a-z\d]{8})[a-z]*(?:\d+[a-z]+){2,}\d*/gi, '#'],
  [/(?<![\d.])(?:[\d.]+(?:[nµum]?s|[hm]))+\b/g, '#'],
  [/[-+]?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?/g, '#'],
  [new RegExp(`^(?:${DAY_OR_MONTH}),?$`), '#'],
];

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
        .join(' '),
    )
    .filter(Boolean);
}

function steadyWord(word: string): string {
  if (word.length > LONGEST_PATTERNED_WORD) return word.replace(/\d+/g, '#');
  return VARYING.reduce((steady, [pattern, placeholder]) => steady.replace(pattern, placeholder), word);
}

/** A stack keeps its function names, which tell one nil dereference from another, and loses their arguments. */
function withoutStacks(text: string): string {
  return text.replace(/^([\w./*()[\]-]+)\([^()\n]*\)\n\t.*:\d+.*$/gm, '$1');
}
