import { shellCommand } from '../../../shared/util/text.js';

// As much of a POSIX shell as it takes to find one command in a list of them. Words keep their quotes and expansions,
// so that a shell can read them again.

export interface ShellCommand {
  /** Up to the first pipe, redirection, `||` or `&`. */
  words: string[];
  /** From there to its end. */
  tail: string;
  /** All of it. */
  text: string;
}

/** What make or Task would work out and init cannot stands between these. */
const UNKNOWN = /«[^»]*»/;

const CONTROL = /^(if|then|else|elif|fi|for|while|until|do|done|case|esac|function|select|exit|return|[{}!]|\[\[)$/;
const CLOSERS: Record<string, string> = { '(': ')', '{': '}', '"': '"', "'": "'", '`': '`', '«': '»' };

export function markUnknown(text: string): string {
  return `«${text.replace(/[«»]/g, '')}»`;
}

export function findUnknown(text: string): string | undefined {
  return UNKNOWN.exec(text)?.[0].slice(1, -1);
}

export function unmark(text: string): string {
  return text.replace(/[«»]/g, '');
}

/** The commands that `;`, `&&` and line breaks join. Null for a script with a loop, a condition or a subshell. */
export function splitScript(script: string): ShellCommand[] | null {
  const text = script.replace(/\r\n/g, '\n').replace(/\\\n/g, '');
  const commands: ShellCommand[] = [];
  let tokens: string[] = [];
  let tailStart = -1;
  let start = 0;
  const endCommand = (end: number): void => {
    const tail = tailStart < 0 ? '' : text.slice(tailStart, end).trim();
    if (tokens.length > 0) commands.push({ words: tokens, tail, text: text.slice(start, end).trim() });
    tokens = [];
    tailStart = -1;
  };
  const pattern = /([ \t]+)|(#.*|\n|;|&&)|(<<|[()])|(\|[|&]?\s*|\d*[<>]+&?|&>*)/y;
  for (let at = 0; at < text.length;) {
    pattern.lastIndex = at;
    const [token, , separator, nesting, operator] = pattern.exec(text) ?? [];
    const end = token === undefined ? findWordEnd(text, at) : at + token.length;
    const isCondition = separator === '&&' && /^(\[|test)$/.test(tokens[0] ?? '');
    if (nesting !== undefined || end < 0 || isCondition) return null;
    if (tokens.length === 0) start = at;
    if (separator !== undefined) endCommand(at);
    else if (operator !== undefined && tailStart < 0) tailStart = at;
    else if (token === undefined && tailStart < 0) tokens.push(text.slice(at, end));
    if (operator === '&') endCommand(end);
    if (tokens.length === 1 && CONTROL.test(tokens[0] ?? '')) return null;
    at = end;
  }
  endCommand(text.length);
  return commands;
}

/** Negative if a quote or a bracket is never closed. */
function findWordEnd(text: string, start: number): number {
  const open: string[] = [];
  let at = start;
  for (; at < text.length; at++) {
    const char = text.charAt(at);
    const closer = open.at(-1);
    if (closer === undefined && /[ \t\n;&|<>()]/.test(char)) break;
    if (text.startsWith('${{', at) && text.includes('}}', at)) at = text.indexOf('}}', at) + 1;
    else if (char === closer) open.pop();
    else if (closer === "'" || closer === '»') continue;
    else if (char === '\\') at++;
    else if (char === '$' && /[({]/.test(text.charAt(at + 1))) open.push(CLOSERS[text.charAt(++at)] ?? '');
    else if (closer === '"' ? /[`«]/.test(char) : /["'`«(]/.test(char)) open.push(CLOSERS[char] ?? '');
  }
  return open.length > 0 ? -1 : at;
}

/** The word without its quotes. Expansions stay as they are. */
export function unquote(word: string): string {
  return word.replace(
    /\$\{\{.*?\}\}|"([^"]*)"|'([^']*)'/gs,
    (whole, double?: string, single?: string) => double ?? single ?? whole,
  );
}

/** Its value is not known before it runs. */
export function hasExpansion(word: string): boolean {
  return (
    /\$\{\{|«/.test(word) ||
    /`|\$[\w({@*]/.test(word.replace(/"[^"]*"|('[^']*')/g, (whole, single) => (single ? '' : whole)))
  );
}

export function isAssignment(word: string): boolean {
  return /^[A-Za-z_]\w*=/.test(word);
}

/** As one word, in which expansions still happen. */
export function quoteValue(value: string): string {
  return hasExpansion(value) ? `"${value}"` : shellCommand([value]);
}
