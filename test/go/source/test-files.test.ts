import { expect, test } from 'vitest';
import { testFileFinder } from '../../../src/go/source/test-files.js';

const FILES = {
  suites: `type Shop struct{ Common }
type Bank struct{}
type Common struct{}
func newBank() *Bank { return &Bank{} }
func TestShop(t *testing.T) { suite.Run(t, new(Shop)) }
func TestBank(t *testing.T) { suite.Run(t, newBank()) }
func TestPlain(t *testing.T) { t.Run("TestPay", nil) }`,
  bank: 'func (b *Bank) TestPay() {}',
  shop: 'func (s *Shop) TestPay() {}',
  common: 'func (c Common) TestPing() {}',
};
const fileOf = testFileFinder(new Map(Object.entries(FILES).map(([file, text]) => [file, `package a\n${text}\n`])));

test.each([
  ['TestShop', 'suites'],
  ['TestShop/TestPay', 'shop'],
  ['TestShop/TestPay#01', 'shop'],
  ['TestShop/postgres/TestPay/by_card', 'shop'],
  ['TestShop/TestPing', 'common'],
  ['TestBank/TestPay', 'bank'],
  ['TestPlain/TestPay', 'suites'],
  ['TestGone', null],
])('%s is declared in %s', (name, file) => {
  expect(fileOf(name)).toBe(file);
});
