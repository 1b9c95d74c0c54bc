import { expect, test } from 'vitest';
import { sides } from '../../../../src/report/formats/html/logs.js';
import { makeFinding } from '../../../support/reports.js';

test('a log of one line is shown whole, and a longer one is folded under its complaint', () => {
  const shown = (output) => sides(makeFinding('regression', { output, excerpt: 'got 90' }));
  expect(shown('    a_test.go:7: got 90\n')).toBe('<pre tabindex="0">a_test.go:7: got 90</pre>');
  expect(shown('    a_test.go:3: open\n    a_test.go:7: got 90\n')).toMatch(/>got 90<.*Whole log, 2 lines/);
});
