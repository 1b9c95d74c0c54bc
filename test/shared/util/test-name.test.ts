import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allAncestorsOf, ancestorFinder, ancestorLister, ancestorsOf } from '../../../src/shared/util/test-name.js';

const names = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', '/', '/') }), { size: 'medium' });

test('the quick ways to ancestors agree with the plain one', () => {
  fc.assert(
    fc.property(names, names, (known, asked) => {
      const values = new Map(known.map((name) => [name, name]));
      const [nearest, list] = [ancestorFinder(values), ancestorLister(values)];
      for (const name of asked) {
        const wanted = ancestorsOf(name).filter((ancestor) => values.has(ancestor));
        expect([nearest(name), list(name)]).toEqual([wanted.at(-1), wanted.toReversed()]);
      }
      expect([...allAncestorsOf(asked)]).toEqual([...new Set(asked.flatMap(ancestorsOf))]);
    }),
  );
});
