import { statementsOf, textOf, type Token, tokenize } from './tokens.js';

/** What the source says of one line that a test's output names. */
export interface LineFacts {
  /** Left out unless the line plainly does one or the other. */
  call?: 'log' | 'error';
  /** What is logged here may be a complaint, since t.Fail or t.FailNow can follow. */
  mayFailSilently?: boolean;
  /** The names of the Convey blocks around it, the outermost first. */
  blocks?: string[];
  /** In a fuzz test: the arguments of each f.Add, if the source lists them one by one. */
  fuzz?: { name: string; seeds: string[] };
}

export interface LineReader {
  factsAt(line: number): LineFacts;
  /** The source of the top-level declaration that holds a line, and the line at which it starts. */
  declarationAt(line: number): { text: string; line: number } | null;
}

const LOGS = /^Logf?$/;
const ERRORS = /^(?:Error|Fatal)f?$/;

export function readLines(source: string): LineReader | 'unknown' {
  const scanned = tokenize(source);
  if (scanned === 'unknown') return 'unknown';
  const starts = [0, ...Array.from(source.matchAll(/\n/g), ({ index }) => index + 1)];
  const rangeOf = (line: number): Range => ({ from: starts[line - 1] ?? Infinity, to: starts[line] ?? Infinity });
  const declarations = statementsOf(scanned.tokens, 0);
  const holding = ({ from, to }: Range): Token[] =>
    declarations.find((tokens) => (tokens[0]?.start ?? 0) < to && (tokens.at(-1)?.start ?? 0) >= from) ?? [];
  const fileFailsSilently = failsSilently(scanned.tokens);
  return {
    factsAt(line) {
      const range = rangeOf(line);
      const tokens = holding(range);
      const call = callIn(tokens, range);
      const blocks = blocksAround(tokens, range);
      // A helper that marks itself as one is reported at its caller's line, and may be anywhere in the file.
      const mayFailSilently = call === 'log' ? failsSilently(tokens) : !call && fileFailsSilently;
      const fuzz = seedsIn(tokens);
      return {
        ...(call && { call }),
        ...(mayFailSilently && { mayFailSilently }),
        ...(blocks[0] && { blocks }),
        ...(fuzz && { fuzz }),
      };
    },
    declarationAt(line) {
      const tokens = holding(rangeOf(line));
      const first = tokens[0];
      const last = tokens.at(-1);
      if (!first || !last) return null;
      const text = source.slice(first.start, last.start + last.text.length);
      return { text, line: starts.findLastIndex((start) => start <= first.start) + 1 };
    },
  };
}

interface Range {
  from: number;
  to: number;
}

/** Go names the line of a call's opening bracket. Calls in the arguments of a log only make its text. */
function callIn(tokens: Token[], { from, to }: Range): LineFacts['call'] {
  const kinds = new Set<LineFacts['call']>();
  let logDepth = Infinity;
  for (const [at, { text, start, depth }] of tokens.entries()) {
    if (depth <= logDepth) logDepth = Infinity;
    if (text !== '(' || start < from || start >= to || depth > logDepth) continue;
    const name = tokens[at - 1];
    const before = tokens[at - 2]?.text;
    if (name?.kind !== 'word' || name.text === 'func' || before === 'func') continue;
    // As in s.T().Log.
    if (name.text === 'T' && tokens[at + 2]?.text === '.') continue;
    const isLog = before === '.' && LOGS.test(name.text);
    const isError = before === '.' && ERRORS.test(name.text) && isOnTest(tokens, at - 3);
    if (isLog) logDepth = depth;
    kinds.add(isLog ? 'log' : isError ? 'error' : undefined);
  }
  return kinds.has('error') ? 'error' : kinds.size === 1 && kinds.has('log') ? 'log' : undefined;
}

/** Errors and loggers have methods of the same names. */
function isOnTest(tokens: Token[], at: number): boolean {
  return /^(?:[tbf]|tb|tt|T|TB)$/.test(tokens[tokens[at]?.text === ')' ? at - 2 : at]?.text ?? '');
}

function failsSilently(tokens: Token[]): boolean {
  return tokens.some(
    ({ text }, at) => /^Fail(?:Now)?$/.test(text) && tokens[at - 1]?.text === '.' && tokens[at + 2]?.text === ')',
  );
}

function blocksAround(tokens: Token[], { from, to }: Range): string[] {
  const open: { name: string; depth: number }[] = [];
  for (const [at, { text, start, depth }] of tokens.entries()) {
    if (start >= to) break;
    if (text === ')' && start < from && open.at(-1)?.depth === depth) open.pop();
    const name = text === '(' && /^(?:Focus)?Convey$/.test(tokens[at - 1]?.text ?? '') ? tokens[at + 1] : undefined;
    if (name) open.push({ name: name.kind === 'literal' ? name.text.slice(1, -1) : '…', depth });
  }
  return open.map(({ name }) => name);
}

/** Any other use of `f`, as in a loop or a helper, may add seeds that cannot be counted. */
function seedsIn(tokens: Token[]): LineFacts['fuzz'] {
  const [keyword, name = '', , f] = tokens.slice(0, 4).map(({ text }) => text);
  if (keyword !== 'func' || !name.startsWith('Fuzz')) return undefined;
  const body = tokens.slice(tokens.findIndex(({ text }) => text === '{') + 1, -1);
  const uses = statementsOf(body, 1)
    .filter((statement) => statement.some(({ text }) => text === f))
    .map(textOf)
    .filter((text) => !text.startsWith(`${f} . Fuzz (`));
  return uses.every((text) => text.startsWith(`${f} . Add (`)) ? { name, seeds: uses } : undefined;
}
