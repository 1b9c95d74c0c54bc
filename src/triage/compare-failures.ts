import { failureLines, idMask } from './failure-lines.js';

export interface Comparison {
  /** The head's failure that is being judged. */
  head: string;
  base: string;
  /** The head's other failures of the same test, which show what varies by itself. */
  otherAttempts: string[];
  roots: readonly string[];
}

/** Beyond this many differing lines two failures are plainly not the same, and pairing them up would be slow. */
const MOST_LINES_TO_PAIR = 1000;

/** The lines that the head reports and the base does not, or reports less often. Noise is left out. */
export function newOnHead(comparison: Comparison): string[] {
  const { head, base, otherAttempts, roots } = comparison;
  const fresh = newLines(comparison);
  if (fresh.length === 0) return fresh;
  const mask = idMask([head, ...otherAttempts]);
  return newLines({ head: mask(head), base: mask(base), otherAttempts: otherAttempts.map(mask), roots }).length > 0
    ? fresh
    : [];
}

function newLines({ head, base, otherAttempts, roots }: Comparison): string[] {
  const headLines = failureLines(head, roots);
  const baseLines = failureLines(base, roots);
  const fresh = without(headLines, baseLines);
  if (fresh.length === 0 || fresh.length > MOST_LINES_TO_PAIR) return fresh;
  const attempts = otherAttempts.map((text) => {
    const lines = failureLines(text, roots);
    return { missing: without(headLines, lines), extra: without(lines, headLines).slice(0, MOST_LINES_TO_PAIR) };
  });
  const unmatchedAtBase = without(baseLines, headLines).slice(0, MOST_LINES_TO_PAIR);
  return fresh.filter((line) => {
    const lacking = attempts.filter(({ missing }) => take(missing, (other) => other === line));
    if (lacking.length === 0) return true;
    // An attempt that says less, and nothing else, shows that the line comes and goes.
    if (lacking.some(({ extra }) => extra.length === 0) && fresh.length < headLines.length) return false;
    const variants = lacking.flatMap(({ extra }) => closest(line, extra));
    return !isRandom(line, variants, attempts.length) || !take(unmatchedAtBase, matcherFor(line, variants));
  });
}

/** Whether the other attempts, two or more, all report a line that the base does not. */
export function isNewInEvery({ head, base, otherAttempts, roots }: Comparison): boolean {
  const isNew = (mask: (text: string) => string): boolean => {
    const baseLines = failureLines(mask(base), roots);
    const fresh = otherAttempts.map((text) => without(failureLines(mask(text), roots), baseLines));
    return fresh.reduce((common, lines) => without(common, without(common, lines))).length > 0;
  };
  return otherAttempts.length > 1 && isNew((text) => text) && isNew(idMask([head, ...otherAttempts]));
}

/** Multiset difference. */
export function without(lines: readonly string[], removed: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of removed) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left <= 0;
  });
}

function take(lines: string[], matches: (line: string) => boolean): boolean {
  const index = lines.findIndex(matches);
  if (index >= 0) lines.splice(index, 1);
  return index >= 0;
}

/**
 * Re-runs that all agree with each other and differ from the first pass show a second failure, not noise:
 * the test fails one way in its package and another way alone.
 */
function isRandom(line: string, variants: string[], attempts: number): boolean {
  const [variant] = variants;
  if (variant === undefined) return false;
  if (new Set(variants).size > 1 || sortedWords(variant) === sortedWords(line)) return true;
  return (attempts === 1 || variants.length < attempts) && similarity(line, variant) >= 0.5;
}

/** Matches the lines that differ from this one only where its variants do. */
function matcherFor(line: string, variants: string[]): (other: string) => boolean {
  const words = wordsOf(line);
  const others = variants.map(wordsOf);
  if (variants.every((variant) => sortedWords(variant) === sortedWords(line))) {
    return (other) => sortedWords(other) === sortedWords(line);
  }
  if (others.every((variant) => variant.length === words.length)) {
    const varies = words.map((word, at) => others.some((variant) => variant[at] !== word));
    return (other) => {
      const found = wordsOf(other);
      return found.length === words.length && found.every((word, at) => varies[at] || word === words[at]);
    };
  }
  const start = Math.min(...others.map((variant) => sharedStart(words, variant)));
  const end = Math.min(...others.map((variant) => sharedStart(words.toReversed(), variant.toReversed())));
  return (other) =>
    sharedStart(words, wordsOf(other)) >= start && sharedStart(words.toReversed(), wordsOf(other).reverse()) >= end;
}

function closest(line: string, candidates: string[]): string[] {
  let best: { line: string; score: number } | undefined;
  for (const candidate of candidates) {
    const score = similarity(line, candidate);
    if (!best || score > best.score) best = { line: candidate, score };
  }
  return best ? [best.line] : [];
}

function similarity(left: string, right: string): number {
  const [leftWords, rightWords] = [wordsOf(left), wordsOf(right)];
  return (leftWords.length - without(leftWords, rightWords).length) / Math.max(leftWords.length, rightWords.length);
}

function sharedStart(left: string[], right: string[]): number {
  const differs = left.findIndex((word, at) => word !== right[at]);
  return differs < 0 ? left.length : differs;
}

function wordsOf(line: string): string[] {
  return line.split(/[\s[\]{}(),=:"]+/).filter(Boolean);
}

function sortedWords(line: string): string {
  return wordsOf(line).sort().join(' ');
}
