import fs from 'node:fs';
import path from 'node:path';
import { defineConfig } from 'eslint/config';
import ts from 'typescript';
import tseslint from 'typescript-eslint';

/** The folders of src/. Each imports only from those after it. */
const FOLDERS = ['commands', 'cli', 'report', 'history', 'select', 'run', 'triage', 'git', 'go', 'shared'];

/** Code that decides or formats. It has no I/O, no timers and no environment. */
const PURE = [
  'src/commands/blame/{commit-result,culprit,next-move,odds,trace}.ts',
  'src/commands/init/{read/*,write/*,model,summary}.ts',
  'src/commands/merge/{labels,merge-reports}.ts',
  'src/report/formats/**/*.ts',
  'src/history/*.ts',
  'src/select/rules/**',
  'src/triage/**',
  'src/go/{testjson,source}/**',
  'src/shared/{model,util}/**',
];

const SOURCE = path.join(import.meta.dirname, 'src');
const rankOf = (file) => FOLDERS.indexOf(path.relative(SOURCE, file).split(path.sep)[0]);

/** The source files that a text imports: for values, for types alone, or dynamically. */
function findImports(file, text) {
  return ts
    .preProcessFile(text)
    .importedFiles.map(({ fileName, pos }) => ({
      target: path.resolve(file, '..', fileName.replace(/js$/, 'ts')),
      pos,
    }))
    .filter(({ target }) => target.endsWith('.ts') && fs.existsSync(target));
}

const importsByFile = new Map();

/** A chain of imports from one file to another, or null. */
function findChain(from, to, seen = new Set()) {
  if (from === to) return [to];
  if (seen.has(from) || rankOf(from) !== rankOf(to)) return null;
  seen.add(from);
  if (!importsByFile.has(from)) importsByFile.set(from, findImports(from, fs.readFileSync(from, 'utf8')));
  for (const { target } of importsByFile.get(from)) {
    const chain = findChain(target, to, seen);
    if (chain) return [from, ...chain];
  }
  return null;
}

/** The usual plugin passes over `import type` when it looks for cycles. */
const importsPointDown = {
  create: ({ filename, sourceCode, report }) => ({
    Program() {
      for (const { target, pos } of findImports(filename, sourceCode.text)) {
        const loc = sourceCode.getLocFromIndex(pos);
        const cycle = findChain(target, filename)?.map((file) => path.relative(SOURCE, file));
        if (cycle) report({ loc, message: `Import cycle: ${cycle.join(' > ')}` });
        if (rankOf(target) < rankOf(filename)) {
          report({ loc, message: `A folder imports only from those after it: ${FOLDERS.join(', ')}` });
        }
      }
    },
  }),
};

export default defineConfig(
  { ignores: ['dist', '.tools'] },
  tseslint.configs.recommended,
  {
    rules: {
      curly: ['error', 'multi-line'],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { local: { rules: { 'imports-point-down': importsPointDown } } },
    rules: {
      'local/imports-point-down': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: PURE,
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^node:(?!path/(posix|win32)$)|/(system|store|git)/',
              message: 'This file is pure.',
              allowTypeImports: true,
            },
          ],
        },
      ],
      'no-restricted-globals': ['error', 'process', 'fetch', 'setTimeout', 'setInterval'],
    },
  },
  { files: ['bin/*.js'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
);
