import type * as Re2 from 're2js';
import { messageOf, UserError } from '../shared/util/errors.js';
import { shorten } from '../shared/util/text.js';

/** A user's regular expression. It has Go's syntax, and matches in linear time. */
export interface GoRegex {
  test(text: string): boolean;
}

/** What JavaScript has and Go lacks. Go's own error would not say that there is no way to spell it. */
const NOT_IN_GO: readonly [RegExp, string][] = [
  [/`\(\?<?[=!]/, "Go's syntax has no lookahead or lookbehind"],
  [/`\\[1-9k]`/, "Go's syntax has no backreferences"],
  [/`\\u`/, String.raw`Go's syntax writes \u00e9 as \x{e9}`],
];

/** `flags` are Go's, such as "m". If the source is invalid, the error's message is the reason alone. */
export function goRegex(source: string, flags: string = ''): GoRegex {
  // Callers cannot wait for an import(). The bundle keeps this library in a file of its own.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { RE2JS } = require('re2js') as typeof Re2;
  try {
    return RE2JS.compile(flags === '' ? source : `(?${flags})${source}`);
  } catch (error) {
    const why = messageOf(error).replace('error parsing regexp: ', '');
    throw new Error(NOT_IN_GO.find(([sign]) => sign.test(why))?.[1] ?? shorten(why, 120), { cause: error });
  }
}

/** The PATTERN of a command such as `history`. */
export function compilePattern(pattern: string): GoRegex {
  try {
    return goRegex(pattern);
  } catch (error) {
    throw new UserError(`the pattern "${shorten(pattern, 80)}" is not a regular expression (${messageOf(error)})`);
  }
}
