import { groupBy } from '../../shared/util/collections.js';
import { type Declaration, parseDeclarations } from './declarations.js';
import { isTestFunction } from './test-functions.js';

type Declared = Declaration & { file: string };

/**
 * Takes a package's test files with their text, and finds the one that declares a test. A suite, as in testify, runs its
 * methods as subtests: `TestShop/TestPay` is in the file of `func (s *Shop) TestPay()`.
 */
export function testFileFinder(sources: ReadonlyMap<string, string>): (test: string) => string | null {
  const all = [...sources].flatMap(([file, source]): Declared[] => {
    const declarations = parseDeclarations(source);
    return declarations === 'unknown' ? [] : declarations.map((declaration) => ({ ...declaration, file }));
  });
  const byName = groupBy(all, ({ names }) => names[0]);
  return (test) => {
    const [top, ...subtests] = test.split('/');
    const start = byName.get(top)?.find(isTestFunction);
    if (!start) return null;
    for (const name of subtests.filter((level) => level.startsWith('Test'))) {
      // Go numbers the subtests of a suite that is run twice.
      const methods = (byName.get(name.replace(/#\d+$/, '')) ?? []).filter(({ kind }) => kind === 'method');
      const method = methods.length > 0 && nearestMethod(start, methods, byName);
      if (method) return method.file;
    }
    return start.file;
  };
}

/** Two suites can have a method of one name. The test names its own, or a function or a type that leads to it. */
function nearestMethod(
  start: Declared,
  methods: Declared[],
  byName: ReadonlyMap<string | undefined, Declared[]>,
): Declared | undefined {
  const reached = new Set([start]);
  // A Set visits what is added while it is walked.
  for (const { identifiers } of reached) {
    const method = methods.find(({ receiver = '' }) => identifiers.has(receiver));
    if (method) return method;
    for (const name of identifiers) {
      for (const used of byName.get(name) ?? []) if (used.kind !== 'method') reached.add(used);
    }
  }
  return undefined;
}
