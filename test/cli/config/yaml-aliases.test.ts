import { expect, test } from 'vitest';
import { parseConfig } from '../../../src/cli/config/config-file.js';
import { range } from '../../support/go-source.mjs';

const parse = (text) => parseConfig(text, 'c.yml');

test("merge keys work: a mapping's own keys win, then those merged first", () => {
  const { legs } = parse(`
x-slow: &slow { flags: -timeout=33m, shards: 2 }
x-race: &race { flags: -race, packages: ./r }
legs:
  a: &a { <<: *slow, packages: ./a, Shards: 3 }
  b: &b { <<: [*race, *slow] }
  c: { packages: ./c, <<: *b }
  d: { <<: *a }
`).rules;
  expect(legs.map(({ packages, flags, shards }) => `${packages} ${flags} ${shards}`)).toEqual([
    './a -timeout=33m 3',
    './r -race 2',
    './c -race 2',
    './a -timeout=33m 3',
  ]);
});

test('an alias stands for the last anchor of its name before it', () => {
  expect(parse('ignore: [&d a, *d, &d b, *d]').rules.ignore).toEqual(['a', 'a', 'b', 'b']);
});

test("an anchor can be used far more often than the library's default allows", () => {
  expect(parse(`ignore: [&d docs${', *d'.repeat(2000)}]`).rules.ignore).toHaveLength(2001);
});

const doubling = range(40).map((at) => `x-${at + 1}: &m${at + 1} { <<: [*m${at}, *m${at}] }\n`);
const nested = range(9).map((at) => `x-${at + 1}: &l${at + 1} [${range(9).map(() => `*l${at}`)}]\n`);
const LIMIT = 'more often than the limit of 10,000 times';

test.for([
  ['a merge of itself', 'legs: &a { <<: *a }', LIMIT],
  ['a merge of text', 'legs: { <<: text }', 'Merge sources must be maps'],
  ['a repeated key', 'inputs:\n  a: b\n  a: c', 'c.yml:3: this key is set twice'],
  ['merges that double', `x-0: &m0 { plain: true }\n${doubling.join('')}<<: *m40`, LIMIT],
  ['a repeated key in an anchor', 'x-a: &a\n  plain: on\n  plain: off\n<<: *a', 'c.yml:3: this key is set twice'],
  ['a key repeated in another case', 'plain: on\nPlain: off', 'c.yml:2: this key is set twice'],
  ['a bad value that is merged in', 'x-a: &a { shards: many }\nlegs:\n  rest: { <<: *a }', 'c.yml:3: shards must be'],
  ['aliases that multiply', `x-0: &l0 [a]\n${nested.join('')}ignore: *l9`, LIMIT],
])('%s is refused', ([, text, message]) => {
  expect(() => parse(text)).toThrow(message);
});
