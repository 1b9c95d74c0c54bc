import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findReached } from '../../../src/select/rules/reach.js';

const AROUND = {
  rules: { inputs: [], ignore: [] },
  configFile: null,
  links: [],
  files: [],
  sources: new Map(),
  scripts: new Map(),
  ciTexts: new Map(),
};
const SIZE = 12;

const edges = fc.array(fc.tuple(fc.nat(SIZE - 1), fc.nat(SIZE - 1)), { maxLength: 25 });
const changes = fc.array(
  fc.tuple(fc.nat(SIZE - 1), fc.constantFrom('code.go', 'code_test.go', 'testdata/x', 'README.md')),
  { maxLength: 4 },
);

test('the selection equals a brute-force answer, and each chain is a shortest one', () => {
  fc.assert(
    fc.property(edges, edges, changes, (imports, testImports, changed) => {
      const targetsOf = (list, at) => list.filter(([from]) => from === at).map(([, to]) => `p${to}`);
      const acyclic = imports.filter(([from, to]) => from > to);
      const packages = Array.from({ length: SIZE }, (_, at) => ({
        ...{
          package: `m/p${at}`,
          dir: `p${at}`,
          module: '.',
          testable: true,
          hasTests: true,
          embeds: [],
          testEmbeds: [],
        },
        imports: targetsOf(acyclic, at),
        testImports: targetsOf(testImports, at),
      }));
      const graph = { packages, modules: [{ dir: '.', path: 'm', workspace: null, standsAlone: false, error: null }] };
      const files = changed.map(([at, name]) => `p${at}/${name}`);
      const byDir = Object.fromEntries(packages.map((entry) => [entry.dir, entry]));
      const built = (dir) => (files.includes(`${dir}/code.go`) ? 1 : 1 + Math.min(...byDir[dir].imports.map(built)));
      const isOwn = (dir) => files.some((file) => file.startsWith(`${dir}/`) && !file.endsWith('.md'));
      const tested = ({ dir, testImports: used }) =>
        isOwn(dir) ? 1 : Math.min(built(dir), 1 + Math.min(...used.map(built)));
      const chains = (reach) =>
        Object.fromEntries(
          findReached(files, graph, reach, AROUND).packages.map(({ dir, chain }) => [dir, chain.length]),
        );
      const lengths = (list) => Object.fromEntries(list.map((entry) => [entry.dir, tested(entry)]));
      expect(chains('affected')).toEqual(lengths(packages.filter((entry) => tested(entry) < Infinity)));
      expect(chains('direct')).toEqual(lengths(packages.filter(({ dir }) => isOwn(dir))));
    }),
    { numRuns: 500 },
  );
});
