import fs from 'node:fs';
import path from 'node:path';
import { OUTPUT_FLAGS, spell } from '../../go/flags.js';
import {
  causeOf,
  displayPath,
  listFolder,
  makeFolders,
  readIfPresent,
  readText,
  tryStat,
} from '../../shared/system/files.js';
import { expandGlob } from '../../shared/system/glob.js';
import { UserError } from '../../shared/util/errors.js';
import { shellCommand } from '../../shared/util/text.js';
import type { Part, ReadFile, TestCommand } from './model.js';
import type { PackageSource } from './package-source.js';
import { readLocalTests } from './read/local.js';
import { MAKEFILES } from './read/makefile.js';
import { hasExpansion } from './read/shell.js';
import { TASKFILES } from './read/taskfile.js';
import { parseWords } from './read/test-command.js';
import { allowSource } from './write/steps.js';

/** What init does to one file. Nothing is written until every one is known. */
export interface FileChange {
  action: 'create' | 'extend' | 'keep';
  file: string;
  /** What is written, or appended. */
  text: string;
  remark: string;
}

const CONFIG = `# Any option --a-b of gotriage can stand here as a-b; see gotriage --help.

# rerun-failed: 2      # re-runs of a failing test
# fail-on: [flaky]     # green verdicts to treat as red; add them to the --fail-on of CI's pushes too

# A changed file that no package claims selects its whole module. To narrow that:
# inputs:              # the files that a package reads
#   ./db/...: ["migrations/**"]
# ignore: IGNORED  # the files that no test reads

# legs:                # parallel CI jobs, in the workflow of init --legs
#   db: { packages: [./db/...], flags: -p 2 }
#   rest: {}
`;

const OTHER_RUNNERS = [
  ...TASKFILES,
  'justfile',
  'Justfile',
  '.justfile',
  'magefile.go',
  'magefiles',
  'mise.toml',
  'Earthfile',
  'MODULE.bazel',
];
const MAX_MAKEFILE_MEGABYTES = 16;
const HAS_TARGET = /^(?:[^#\t:=\n]* )?test-touched(?: [^:=\n]*)?\s*:(?!=)/m;

/** The proposed globs stay in a comment: only the team knows that no test reads those files. */
export function spellConfig(ignored: string[]): string {
  return CONFIG.replace('IGNORED', () => spellList(ignored.length > 0 ? ignored : ['docs/**']));
}

export function spellList(globs: string[]): string {
  return `[${globs.map((glob) => JSON.stringify(glob)).join(', ')}]`;
}

/** The file has the first name, unless it is there under any. */
export function planFile(dir: string, names: string[], text: string): FileChange {
  const files = names.map((name) => path.join(dir, name));
  const present = files.find(tryStat);
  if (present) return { action: 'keep', file: present, text: '', remark: ', which exists' };
  return { action: 'create', file: files[0] ?? dir, text, remark: '' };
}

interface TargetRequest {
  source: PackageSource;
  /** --package named the source. */
  isChosen: boolean;
  inCi: TestCommand[];
}

export function planMakeTarget(
  root: string,
  readFile: ReadFile,
  { source, isChosen, inCi }: TargetRequest,
): FileChange {
  const { spec } = source;
  const names = listFolder(root);
  const name = MAKEFILES.find((candidate) => names.includes(candidate));
  const runner = OTHER_RUNNERS.find((candidate) => names.includes(candidate));
  if (!name && runner) {
    const command = spellLocalCommand(readLocalTests('task', readFile), inCi, 'gotriage');
    return {
      action: 'keep',
      file: path.join(root, runner),
      text: '',
      remark: `, and made no Makefile; give it a task that runs ${command}`,
    };
  }
  const file = path.join(root, name ?? 'Makefile');
  const text = name ? readText(file, MAX_MAKEFILE_MEGABYTES) : '';
  const included = [...text.matchAll(/^-?include (.*)/gm)].flatMap(([, words = '']) => words.trim().split(/\s+/));
  const texts = [
    text,
    ...included.flatMap((word) => expandGlob(path.resolve(root, word))).map((other) => readIfPresent(other) ?? ''),
  ];
  if (texts.some((makefile) => HAS_TARGET.test(makefile))) {
    return { action: 'keep', file, text: '', remark: ', which has test-touched' };
  }
  const npx =
    spec && escapeForMake(shellCommand(['npx', '--yes', ...allowSource(spec), `--package=${spec}`, 'gotriage']));
  const command = npx && !isChosen ? `$(if $(shell command -v gotriage 2>/dev/null),gotriage,${npx})` : npx;
  const parts = readLocalTests('make', readFile);
  const recipe = spellLocalCommand(parts, inCi, '$(GOTRIAGE)', '$(GOTRIAGE_FLAGS)').replace(
    /\$(?!\(GOTRIAGE)/g,
    '$$$$',
  );
  const target = `GOTRIAGE ?= ${command ?? 'gotriage'}

# Tests what the change reaches. More flags: make test-touched GOTRIAGE_FLAGS=-race
.PHONY: test-touched
${['test-touched:', ...listPrerequisites(parts)].join(' ')}
\t${recipe}
`;
  const gap = text === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n';
  return { action: name ? 'extend' : 'create', file, text: gap + target, remark: ' with the target test-touched' };
}

/** The targets that make runs before the first test. */
function listPrerequisites(parts: Part[]): string[] {
  const firstTest = parts.findIndex(({ kind }) => kind === 'test');
  return parts
    .filter((_, at) => at < firstTest)
    .flatMap((part) => (part.kind === 'setup' && /(?:^|\n)make ([\w./-]+)$/.exec(part.script)?.[1]) || []);
}

function escapeForMake(text: string): string {
  return text.replaceAll('#', '\\#');
}

/**
 * With the variables, Go flags and packages of the target `test`, or else the flags of CI. Flags that write files or that
 * only a shell can work out are left.
 */
function spellLocalCommand(parts: Part[], inCi: TestCommand[], program: string, ...moreFlags: string[]): string {
  const local = parts.flatMap((part) => (part.kind === 'test' ? part.command : []));
  const args = parseWords([...local, ...inCi][0]?.words ?? []);
  const flags = (args?.flags ?? [])
    .filter(({ name }) => !OUTPUT_FLAGS.has(name) && name !== 'json')
    .map(spell)
    .filter((flag) => !hasExpansion(flag))
    .map((flag) => shellCommand([flag]));
  // The packages of one command among several, read or not, or of one in another folder, are not all that are tested.
  const isWhole =
    local.length === 1 &&
    !parts.some(({ kind }) => kind === 'unread') &&
    !local[0]?.before.some((line) => /^(cd|pushd) /.test(line));
  const packages = (isWhole ? (args?.packages ?? []) : []).filter((word) =>
    /^(\.\/(?!\.\.\.$)|\$\(go list )/.test(word),
  );
  const isAll = packages.length === args?.packages.length;
  const words = [program, '--touched', ...flags, ...moreFlags, ...(isAll ? packages : [])];
  return [...(local[0]?.variables ?? []), ...words].join(' ');
}

export function applyChange({ action, file, text }: FileChange): void {
  if (action === 'keep') return;
  try {
    makeFolders(path.dirname(file));
    fs.writeFileSync(file, text, { flag: action === 'create' ? 'wx' : 'a' });
  } catch (error) {
    throw new UserError(`cannot write ${displayPath(file)}: ${causeOf(error)}`);
  }
}
