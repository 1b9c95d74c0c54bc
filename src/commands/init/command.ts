import fs from 'node:fs';
import path from 'node:path';
import type { Invocation } from '../../cli/command-line.js';
import { CONFIG_NAMES } from '../../cli/config/settings.js';
import { setUp, type Tools } from '../../cli/setup.js';
import { listFiles } from '../../git/changes.js';
import { tryDriveGit } from '../../git/command.js';
import { isHiddenFromGo } from '../../go/file-kinds.js';
import { findDirective } from '../../go/go-mod.js';
import { isTooOld } from '../../go/version.js';
import {
  causeOf,
  displayPath,
  listFolder,
  makeFolders,
  readIfPresent,
  readText,
  relativePath,
  tryStat,
} from '../../shared/system/files.js';
import { expandGlob } from '../../shared/system/glob.js';
import { UserError } from '../../shared/util/errors.js';
import { nameOf } from '../../shared/util/posix-path.js';
import { shellCommand } from '../../shared/util/text.js';
import { findSource, packageSource, type PackageSource, UNKNOWN_SOURCE } from './package-source.js';
import { legsWorkflow, shortWorkflow, type WorkflowFacts } from './workflows.js';

const CONFIG = `# Any option --a-b of gotriage can stand here as a-b; see gotriage --help.

# rerun-failed: 2      # re-runs of a failing test
# fail-on: [flaky]     # green verdicts to treat as red

# A changed file that no package claims selects its whole module. To narrow that:
# inputs:              # the files that a package reads
#   ./db/...: ["migrations/**"]
# ignore: ["docs/**"]  # the files that no test reads

# legs:                # parallel CI jobs, in the workflow of init --legs
#   db: { packages: [./db/...], flags: -p 2 }
#   rest: {}
`;

/** In the order in which make looks for them. */
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const WORKFLOWS = ['gotriage.yml', 'gotriage.yaml'];
const MAX_MAKEFILE_MEGABYTES = 16;
const HAS_TARGET = /^(?:[^#\t:=\n]* )?test-touched(?: [^:=\n]*)?\s*:(?!=)/m;

export async function initCommand(invocation: Invocation, tools: Tools): Promise<number> {
  if (invocation.words.length > 0) throw new UserError(`init takes no argument, but was given ${invocation.words[0]}`);
  const { terminal, settings, cwd, root: repository, lifetime } = await setUp(invocation, tools);
  const root = repository ?? cwd;
  const { options, sources, rules } = settings;
  const workflows = path.join(root, '.github', 'workflows');
  const hasWorkflow = WORKFLOWS.some((name) => tryStat(path.join(workflows, name)));
  const source =
    options.package !== null
      ? packageSource(options.package, root)
      : hasWorkflow
        ? UNKNOWN_SOURCE
        : await findSource(root, tools);
  const facts = { source, ...(await describeRepository({ root, signal: lifetime.signal })) };
  const hasLegs = sources.legs !== undefined || rules.legs.length > 0;
  const workflow = hasLegs
    ? legsWorkflow(facts, sources.legs && sources.legs !== 'file' ? options.legs : null)
    : shortWorkflow(facts);
  // One at the root would hide this one from the workflow without a word.
  const nested =
    settings.configFile !== null && path.dirname(settings.configFile) !== root ? settings.configFile : null;
  const actions = [
    () => create(nested ? path.dirname(nested) : root, CONFIG_NAMES, CONFIG),
    () => addMakeTarget(root, source, options.package !== null),
    () => create(workflows, WORKFLOWS, workflow),
  ].map((step) => {
    const [action, file, remark] = step();
    terminal.write(`${action.padEnd(8)} ${relativePath(cwd, file)}${remark}\n`);
    return action;
  });
  const wroteAny = actions.some((action) => action !== 'kept');
  if (wroteAny) terminal.write('\nTry make test-touched. On GitHub, require the check named gotriage.\n');
  if (!hasWorkflow && source.remark) terminal.warn(source.remark);
  if (!hasWorkflow && hasLegs && source.committed) {
    terminal.warn(
      `merge ${source.committed} before the workflow: CI takes it from the base, so that no pull request can replace it`,
    );
  }
  if (hasWorkflow && sources.legs === 'flag') {
    terminal.warn('--legs changes no workflow that was kept; remove it and run init again');
  }
  if (options.package !== null && actions.slice(1).includes('kept')) {
    terminal.warn(
      '--package changes no file that was kept, only those created; edit a kept one, or remove it and run init again',
    );
  }
  if (nested) {
    terminal.warn(`the workflow and make run at the root, so they will not read ${displayPath(nested)}; move it there`);
  }
  return 0;
}

type Done = [action: 'created' | 'extended' | 'kept', file: string, remark: string];

function create(dir: string, names: string[], text: string): Done {
  const files = names.map((name) => path.join(dir, name));
  const [file = dir] = files;
  const present = files.find(tryStat);
  if (present) return ['kept', present, ', which exists'];
  write(file, text, 'wx');
  return ['created', file, ''];
}

function addMakeTarget(root: string, { spec }: PackageSource, isChosen: boolean): Done {
  const name = MAKEFILES.find((candidate) => listFolder(root).includes(candidate));
  const file = path.join(root, name ?? 'Makefile');
  const text = name ? readText(file, MAX_MAKEFILE_MEGABYTES) : '';
  const included = [...text.matchAll(/^-?include (.*)/gm)].flatMap(([, words = '']) => words.trim().split(/\s+/));
  const texts = [
    text,
    ...included.flatMap((word) => expandGlob(path.resolve(root, word))).map((other) => readIfPresent(other) ?? ''),
  ];
  if (texts.some((makefile) => HAS_TARGET.test(makefile))) return ['kept', file, ', which has test-touched'];
  const npx = spec && shellCommand(['npx', '--yes', `--package=${spec}`, 'gotriage']).replaceAll('#', '\\#');
  const command = npx && !isChosen ? `$(if $(shell command -v gotriage 2>/dev/null),gotriage,${npx})` : npx;
  const target = `GOTRIAGE ?= ${command ?? 'gotriage'}

# Tests what the change reaches. More flags: make test-touched GOTRIAGE_FLAGS=-race
.PHONY: test-touched
test-touched:
\t$(GOTRIAGE) --touched $(GOTRIAGE_FLAGS)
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
  const [remoteHead, branches, current, { files }] = await Promise.all([
    tryDriveGit(repository, 'symbolic-ref', '--short', 'refs/remotes/origin/HEAD'),
    tryDriveGit(repository, 'for-each-ref', '--format=%(refname:short)', 'refs/heads/main', 'refs/heads/master'),
    tryDriveGit(repository, 'symbolic-ref', '--short', 'HEAD'),
    listFiles(repository).catch(() => ({ files: [] as string[] })),
  ]);
  // setup-go stops Go from fetching a newer toolchain, so it has to install the newest that any module needs.
  const versionOf = (file: string): string =>
    findDirective(readIfPresent(path.join(repository.root, file)) ?? '', 'go') ?? '';
  const [newest = 'go.mod'] = files
    .filter((file) => ['go.mod', 'go.work'].includes(nameOf(file)) && !isHiddenFromGo(file))
    .sort((a, b) => versionOf(b).localeCompare(versionOf(a), 'en', { numeric: true }) || a.length - b.length);
  return {
    defaultBranch: remoteHead?.replace(/^origin\//, '') || branches?.split('\n')[0] || current || 'main',
    versionFile: versionOf(newest) === '' || isTooOld(versionOf(newest)) ? null : newest,
  };
}
