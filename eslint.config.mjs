import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** What each folder of src/ may import besides itself. docs/architecture.md gives the reasons. */
const LAYERS = {
  model: { pure: true, folders: [] },
  triage: { pure: true, folders: ['model'] },
  testjson: { pure: true, folders: ['model'] },
  select: { pure: true, folders: ['model'] },
  report: { pure: true, folders: ['model'] },
  system: { folders: ['model'], owns: ['execa'] },
  go: { folders: ['model', 'testjson', 'system'] },
  git: { folders: ['model', 'system'], owns: ['simple-git'] },
  config: { folders: ['model', 'system'], owns: ['yaml'] },
  run: { folders: ['model', 'triage', 'testjson', 'select', 'go', 'git', 'system'] },
  github: { folders: ['model', 'report', 'system'], owns: ['@octokit/rest'] },
};
LAYERS.cli = { folders: Object.keys(LAYERS), owns: ['commander'] };

function importRules(name, { pure, folders, owns = [] }) {
  const closed = Object.keys(LAYERS).filter((folder) => folder !== name && !folders.includes(folder));
  const foreign = Object.values(LAYERS)
    .flatMap((layer) => layer.owns ?? [])
    .filter((library) => !owns.includes(library));
  const sources = [...closed.map((folder) => `(\\.\\./)+${folder}/`), ...foreign, ...(pure ? ['node:'] : [])];
  const [regex, message] = [`^(${sources.join('|')})`, `src/${name} may not import this; see docs/architecture.md.`];
  const dynamic = `ImportExpression[source.value=/${regex.replaceAll('/', '\\x2f')}/]`;
  return {
    files: [`src/${name}/**/*.ts`],
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ regex, message }] }],
      'no-restricted-syntax': ['error', { selector: dynamic, message }],
      'no-restricted-globals': ['error', ...(pure ? ['process', 'fetch', 'setTimeout', 'setInterval'] : [])],
    },
  };
}

export default defineConfig(
  { ignores: ['dist', '.tools'] },
  tseslint.configs.recommended,
  { rules: { curly: ['error', 'multi-line'] } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ['bin/*'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  Object.entries(LAYERS).map(([name, layer]) => importRules(name, layer)),
);
