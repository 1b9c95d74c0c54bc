import { expect, test } from 'vitest';
import { fileMatcher } from '../../../src/select/rules/globs.js';

test.for([
  [['*.{png,svg}'], 'm/a/b.svg', 'm/a/b.PNG'],
  [['@(a|b).sql'], 'm/x/a.sql', 'm/c.sql'],
  [['./x'], 'm/x/y', 'm/a/x'],
  [['../x'], 'x/y', 'm/x/y'],
  [['lib/**'], 'm/lib', 'lib/a'],
  [['#x/'], 'm/#x', 'm/x'],
  [['docs', '!docs/keep'], 'm/docs/a', 'm/docs/keep/a'],
])('in the folder m, %j matches %s and not %s', ([globs, inside, outside]) => {
  expect([inside, outside].map(fileMatcher(globs, 'm'))).toEqual([true, false]);
});
