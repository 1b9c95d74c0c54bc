import { expect, test } from 'vitest';
import { describeFailure } from '../../../src/triage/describe.js';
import { readFailure } from '../../../src/triage/failure/read.js';

const entry = (message) => `    a_test.go:7: ${message.replaceAll('\n', '\n        ')}\n`;
const told = (text) => describeFailure(readFailure(text, { roots: ['/repo'], lines: {} }), 'TestA');
const unified = (context, ...changed) =>
  `${context} differs\n--- Expected\n+++ Actual\n@@ -1,2 +1,2 @@\n ${context}\n${changed.join('\n')}\n ${context}\nsee ${context}.golden`;
const cmp = (context, ...changed) => `${context} (-want +got):\n  T{\n  \t${context}: 1,\n${changed.join('\n')}\n  }`;

test.each([
  ['other lines around it', unified('deb', '-Size: 1', '+size: 1'), unified('ipk', '-Size: 2', '+size: 2'), true],
  ['other values after it', unified('deb', '-Arch: all', '+Ach: all'), unified('deb', '-Arch: arm', '+Ach: arm'), true],
  [
    "go-cmp's other rows",
    cmp('A', '- \tOn: true,', '+ \tOn: false,'),
    cmp('B', '-\u00a0\tOn: true,', '+\u00a0\tOn: false,'),
    true,
  ],
  ['another field', cmp('A', '- \tOn: true,', '+ \tOn: false,'), cmp('A', '- \tUp: true,', '+ \tUp: false,'), false],
  ['a further change', unified('deb', '-a', '+b'), unified('deb', '-a', '+b', ' x', '+c'), false],
  ['a second diff', unified('deb', '-a', '+b'), `${unified('deb', '-a', '+b')}\n${unified('deb', '-c')}`, false],
  ['only numbers', cmp('Sum', '- \t1,', '+ \t2,'), cmp('Product', '- \t3,', '+ \t4,'), false],
  ['a list that is no diff', 'missing:\n- a\n+ b', 'extra:\n- a\n+ b', false],
])('whether two diffs are one cause: %s', (_, one, other, isOne) => {
  expect(told(entry(one)).cause === told(entry(other)).cause).toBe(isOne);
});

test.each([
  ['through t.Error', entry],
  ['directly', (text) => `${text}\n`],
])('an excerpt keeps a diff that comes after a long text, printed %s', (_, print) => {
  const rows = Array.from({ length: 40 }, (_, at) => `row ${at}\n`).join('');
  const diff = '--- golden\n+++ run\n@@ -41 +41 @@\n-square\n+round';
  expect(told(print(`expected:\n${rows}${diff}`)).excerpt).toBe(`expected:\n(40 lines before the diff)\n${diff}`);
});
