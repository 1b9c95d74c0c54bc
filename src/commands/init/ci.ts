import path from 'node:path';
import type { Settings } from '../../shared/model/settings.js';
import { listFolder } from '../../shared/system/files.js';
import { unique } from '../../shared/util/collections.js';
import { listOf } from '../../shared/util/text.js';
import { type Loss, type ReadFile, type RepositoryFacts, type TestCommand, testSteps } from './model.js';
import type { PackageSource } from './package-source.js';
import { readWorkflows } from './read/github.js';
import { GITLAB_FILE, type GitLabReading, readGitLab } from './read/gitlab.js';
import { readLocalJob } from './read/local.js';
import { describeGitLabJob, describeJob, describeLosses } from './summary.js';
import { spellGitLabJobs } from './write/gitlab.js';
import { reusePins } from './write/pins.js';
import { spellWorkflow } from './write/workflows.js';

export const WORKFLOWS = '.github/workflows';
export const GITLAB_JOBS = '.gitlab/gotriage.yml';

interface CiRequest extends RepositoryFacts {
  root: string;
  readFile: ReadFile;
  source: PackageSource;
  settings: Settings;
}

/** The file that adds gotriage to the team's CI. */
export interface CiFile {
  /** From the root. */
  file: string;
  text: string;
  /** Paragraphs that say what was found, and what was not carried over. */
  summary: string[][];
  commands: TestCommand[];
  /** The old CI does something that this file does not. */
  hasLosses: boolean;
  nextStep: string;
  /** Some job takes a committed tarball from the base branch. */
  installsFromBase: boolean;
}

const UNREAD_CI = [
  '.circleci/config.yml',
  '.buildkite/pipeline.yml',
  'Jenkinsfile',
  '.travis.yml',
  '.drone.yml',
  'azure-pipelines.yml',
  '.cirrus.yml',
  '.woodpecker.yml',
  'bitbucket-pipelines.yml',
];

/** A GitHub workflow, unless only GitLab runs the tests. */
export function planCi(request: CiRequest): CiFile {
  const { root, readFile, source, defaultBranch, versionFile, settings } = request;
  const files = listFolder(path.join(root, WORKFLOWS))
    .filter((name) => /\.ya?ml$/.test(name))
    .sort()
    .map((name) => `${WORKFLOWS}/${name}`);
  const github = readWorkflows(files, readFile, request);
  const gitlab = readFile(GITLAB_FILE) === null ? null : readGitLab(readFile);
  const unread = UNREAD_CI.filter((file) => readFile(file) !== null).map((origin) => ({
    origin,
    what: 'all of it: init does not read this system',
  }));
  // A flag replaces the configuration's list, so it has to repeat that.
  const pushFlags = `--fail-on=${unique([...settings.options['fail-on'], 'inherited']).join()} --blame`;
  if (github.jobs.length === 0 && gitlab && (files.length === 0 || gitlab.jobs.some(({ name }) => name !== null))) {
    return planGitLab(gitlab, [...github.losses, ...unread], source, pushFlags);
  }

  const local = github.jobs.length === 0 ? readLocalJob(readFile, versionFile) : { jobs: [], losses: [] };
  const jobs = [...github.jobs, ...local.jobs];
  const onGitLab = gitlab ? [{ origin: GITLAB_FILE, what: 'all of it: the new workflow is for GitHub' }] : [];
  const all = [...github.losses, ...local.losses, ...onGitLab, ...unread];
  const losses = describeLosses(all, github.otherJobs);
  const { options, sources, rules } = settings;
  const hasLegs = sources.legs !== undefined || rules.legs.length > 0;
  const legs = hasLegs
    ? { count: Math.max(options.legs, rules.legs.length), isInConfig: (sources.legs ?? 'file') === 'file' }
    : null;
  const workflow = spellWorkflow({ source, defaultBranch, jobs, pushFlags, legs });
  const { text, unpinned } = reusePins(
    workflow,
    files.map((file) => readFile(file) ?? ''),
  );
  const pinning =
    unpinned.length > 0 ? [`Your workflows pin actions by commit. Left to pin: ${listOf(unpinned)}.`] : [];
  return {
    file: `${WORKFLOWS}/gotriage.yml`,
    text: spellHeader(['Require the check "gotriage" in the branch\'s protection rules.', ...losses]) + text,
    summary: [...jobs.map(describeJob), losses, pinning],
    commands: jobs.flatMap(testSteps).map(({ command }) => command),
    hasLosses: all.length > 0,
    nextStep: 'On GitHub, require the check named gotriage.',
    installsFromBase: text.includes('path: gotriage-package'),
  };
}

function planGitLab(
  { jobs, losses, otherJobs }: GitLabReading,
  more: Loss[],
  source: PackageSource,
  pushFlags: string,
): CiFile {
  const lost = describeLosses([...losses, ...more], otherJobs);
  const nextStep = `Add "include: [{ local: ${GITLAB_JOBS} }]" to ${GITLAB_FILE}. The jobs' image needs Node 20 or later.`;
  return {
    file: GITLAB_JOBS,
    text: spellHeader([nextStep, ...lost]) + spellGitLabJobs(jobs, source, pushFlags),
    summary: [...jobs.map(describeGitLabJob), lost],
    commands: jobs.flatMap(({ parts }) => parts.flatMap((part) => (part.kind === 'test' ? part.command : []))),
    hasLosses: losses.length + more.length > 0,
    nextStep,
    installsFromBase: false,
  };
}

/** The reviewer of the file never sees init's output, so what was lost is said there too. */
function spellHeader(lines: string[]): string {
  return lines.map((line) => `# ${line}\n`).join('');
}
