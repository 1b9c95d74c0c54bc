import { expect, test } from 'vitest';
import { suggest } from '../../../src/shared/util/errors.js';

test.for([
  ['paln', 'plan'],
  ['RERUN_FIALD', 'rerun-failed'],
  ['rerun', 'rerun-failed'],
  ['pan', undefined],
  ['prune', undefined],
])('%s suggests %s', ([word, wanted]) => expect(suggest(word, ['plain', 'plan', 'rerun-failed'])).toBe(wanted));
