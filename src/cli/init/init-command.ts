import fs from 'node:fs';
import path from 'node:path';
import { CONFIG_NAMES } from '../../config/settings.js';
import { listFiles } from '../../git/changes.js';
import { tryGit } from '../../git/repository.js';
import { UserError } from '../../model/errors.js';
import { nameOf } from '../../model/posix-path.js';
import { shellCommand } from '../../model/text.js';
import { isHiddenFromGo } from '../../select/file-kinds.js';
import { causeOf, displayPath, listFolder, readText, relativePath, statOf } from '../../system/files.js';
import { makeFolders } from '../../system/output-file.js';
import type { Invocation } from '../command-line.js';
import { setUp, type Tools } from '../setup.js';
import { type PackageSource, packageSource } from './package-source.js';
import { type WorkflowFacts, workflowText } from './workflow.js';

const CONFIG = `# Any option --a-b of gotriage can stand here as a-b; see gotriage --help.

# rerun-failed: 2      # re-runs of a failing test
# fail-on: [flaky]     # green verdicts to treat as red

# A changed file that no package claims selects its whole module. To narrow that:
# inputs:              # the files that a package's tests read
#   ./db/...: ["migrations/**"]
# ignore: ["docs/**"]  # the files that no test reads

# legs:                # parallel CI jobs: a number, or named ones
#   db: { packages: [./db/...], flags: -p 2 }
#   rest: {}
`;

/** In the order in which make looks for them. */
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const MAX_MAKEFILE_MEGABYTES = 16;
const HAS_TARGET = /^(?:[^#\t:=\n]* )?test-touched(?: [^:=\n]*)?\s*:(?!=)/m;

export async function initCommand(invocation: Invocation, tools: Tools): Promise<number> {
  if (invocation.words.length > 0) throw new UserError(`init takes no argument, but was given ${invocation.words[0]}`);
  const { terminal, settings, cwd, root: repository, lifetime } = await setUp(invocation, tools);
  const root = repository ?? cwd;
  const source = packageSource(settings.options.package, root);
  const facts = { source, ...(await describeRepository({ root, signal: lifetime.signal })) };
  const workflows = path.join(root, '.github', 'workflows');
  let wrote = false;
  for (const step of [
    () => create(root, CONFIG_NAMES, CONFIG),
    () => addMakeTarget(root, source),
    () => create(workflows, ['gotriage.yml', 'gotriage.yaml'], workflowText(facts)),
  ]) {
    const [action, file, remark] = step();
    wrote ||= action !== 'kept';
    terminal.write(`${action.padEnd(8)} ${relativePath(cwd, file)}${remark}\n`);
  }
  if (!wrote) return 0;
  terminal.write('\nTry make test-touched. On GitHub, require the check named gotriage.\n');
  if (source.remark) terminal.warn(source.remark);
  return 0;
}

type Done = [action: 'created' | 'extended' | 'kept', file: string, remark: string];

function create(dir: string, names: string[], text: string): Done {
  const files = names.map((name) => path.join(dir, name));
  const [file = dir] = files;
  const present = files.find(statOf);
  if (present) return ['kept', present, ', which exists'];
  write(file, text, 'wx');
  return ['created', file, ''];
}

function addMakeTarget(root: string, { spec, chosen }: PackageSource): Done {
  const name = MAKEFILES.find((candidate) => listFolder(root).includes(candidate));
  const file = path.join(root, name ?? 'Makefile');
  const text = name ? readText(file, MAX_MAKEFILE_MEGABYTES) : '';
  if (HAS_TARGET.test(text)) return ['kept', file, ', which has test-touched'];
  const npx = shellCommand(['npx', '--yes', `--package=${spec}`, 'gotriage']).replaceAll('#', '\\#');
  const target = `GOTRIAGE ?= ${chosen ? npx : `$(if $(shell command -v gotriage 2>/dev/null),gotriage,${npx})`}

# Tests what the change reaches. More flags: make test-touched ARGS=-race
.PHONY: test-touched
test-touched:
\t$(GOTRIAGE) --touched $(ARGS)
`;
  write(file, (text === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n') + target, 'a');
  return [name ? 'extended' : 'created', file, ' with the target test-touched'];
}

function write(file: string, text: string, flag: 'wx' | 'a'): void {
  try {
    makeFolders(path.dirname(file));
    fs.writeFileSync(file, text, { flag });
  } catch (error) {
    throw new UserError(`cannot write ${displayPath(file)}: ${causeOf(error)}`);
  }
}

async function describeRepository(repository: {
  root: string;
  signal: AbortSignal;
}): Promise<Omit<WorkflowFacts, 'source'>> {
  const [remoteHead, branches, { files }] = await Promise.all([
    tryGit(repository, 'symbolic-ref', '--short', 'refs/remotes/origin/HEAD'),
    tryGit(repository, 'for-each-ref', '--format=%(refname:short)', 'refs/heads/main', 'refs/heads/master'),
    listFiles(repository).catch(() => ({ files: [] as string[] })),
  ]);
  const modFiles = files
    .filter((file) => nameOf(file) === 'go.mod' && !isHiddenFromGo(file))
    .sort((a, b) => a.length - b.length);
  return {
    defaultBranch: remoteHead?.replace(/^origin\//, '') || branches?.split('\n')[0] || 'main',
    versionFile: files.includes('go.work') ? 'go.work' : (modFiles[0] ?? 'go.mod'),
  };
}
