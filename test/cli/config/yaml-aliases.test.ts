import { expect, test } from 'vitest';
import { parseConfig } from '../../../src/cli/config/config-file.js';
import { range } from '../../support/go-source.mjs';

const parse = (text) => parseConfig(text, 'c.yml');

test("merge keys work: a mapping's own keys win, then those merged first", () => {
  const { legs } = parse(`
x-slow: &slow { flags: -timeout=33m, shards: 2 }
x-race: &race { flags: -race, packages: ./r }
legs:
  a: { <<: *slow, packages: ./a, Shards: 3 }
  b: &b { <<: [*race, *slow] }
  c: { packages: ./c, <<: *b }
`).rules;
  expect(legs.map(({ packages, flags, shards }) => `${packages} ${flags} ${shards}`)).toEqual([
    './a -timeout=33m 3',
    './r -race 2',
    './c -race 2',
  ]);
});

test('an alias stands for the last anchor of its name before it', () => {
  expect(parse('ignore: [&d a, *d, &d b, *d]').rules.ignore).toEqual(['a', 'a', 'b', 'b']);
});

const doubling = range(40).map((at) => `x-${at + 1}: &m${at + 1} { <<: [*m${at}, *m${at}] }\n`);
const square = range(3000).map((at) => `  p${at}: *all\n`);

test.for([
  ['a merge of itself', 'legs: &a { <<: *a }', 'c.yml:1: "<<" merges a mapping into itself'],
  ['a merge of text', 'legs: { <<: text }', 'c.yml:1: what "<<" merges must be lines of "key: value"'],
  ['a repeated key', 'inputs:\n  a: b\n  a: c', 'c.yml:3: this key is set twice'],
  ['merges that double', `x-0: &m0 { plain: true }\n${doubling.join('')}<<: *m40`, 'the limit of 4 MB'],
  ['aliases that multiply', `ignore: &all [${range(3000)}]\ninputs:\n${square.join('')}`, 'the limit of 4 MB'],
])('%s is refused', ([, text, message]) => {
  expect(() => parse(text)).toThrow(message);
});
