import { expect, test } from 'vitest';
import { compilePattern, goRegex } from '../../src/go/regex.js';

test.each([
  ['(?i)RESET', '', 'connection reset', true],
  ['a(?i:B)c', '', 'abc', true],
  ['^b$', 'm', 'a\nb\nc', true],
  ['^b$', '', 'a\nb\nc', false],
  [String.raw`\A[[:alpha:]]\pL\Q.*\E\z`, '', 'aé.*', true],
  [String.raw`upload(.|\s)*connection reset`, 'm', `connection reset, upload${' word'.repeat(5000)}`, false],
  ['^(a+)+$', '', `${'a'.repeat(5000)}!`, false],
])('%s with flags "%s" means what it does in Go', (source, flags, text, matches) => {
  expect(goRegex(source, flags).test(text)).toBe(matches);
});

test.each([
  ['reset(?! by peer)', 'no lookahead or lookbehind'],
  ['(?<=a)b', 'no lookahead or lookbehind'],
  [String.raw`(a)\1`, 'no backreferences'],
  [String.raw`\u00fc`, String.raw`as \x{e9}`],
  ['(', 'is not a regular expression (missing closing )'],
])('%s is refused with the reason', (source, why) => {
  expect(() => compilePattern(source)).toThrow(why);
});
