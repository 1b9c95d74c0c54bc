import path from 'node:path';
import type { Change } from '../git/change.js';
import { readCommittedFile } from '../git/changes.js';
import { GitUnavailable, orUnavailable } from '../git/command.js';
import { type GoCommand, parseGoArguments } from '../go/arguments.js';
import { moduleSetBy } from '../go/file-kinds.js';
import type { Base } from '../shared/model/evidence.js';
import type { Listener } from '../shared/model/results.js';
import type { LegRule, Reach, Selection } from '../shared/model/selection.js';
import { exists } from '../shared/system/files.js';
import { dirOf } from '../shared/util/posix-path.js';
import { count, listOf, shortSha } from '../shared/util/text.js';
import type { findDependencyChanges } from './dependency-changes.js';
import type { GreenDelta, PullRequestAccess } from './green-delta.js';
import { type LoadedRepository, loadRepository } from './load-repository.js';
import { filterByPatterns, type Project } from './project.js';
import { packageMatcher } from './rules/patterns.js';
import { findReached, type Reached, testablePackages, UNTESTED } from './rules/reach.js';
import { isCiFile } from './rules/tool-files.js';

interface Diff {
  since: Base;
  files: string[];
}

export interface SelectionRequest {
  project: Project;
  command: GoCommand;
  change: Change;
  /** False takes every package. */
  reach: Reach | false;
  /** The packages will run in the configuration's legs, with those legs' flags. */
  inLegs: boolean;
  /** What --since-green needs from GitHub, or why it cannot apply; null without that option. */
  sinceGreen: PullRequestAccess | string | null;
  signal: AbortSignal;
}

/** The packages that the change reaches, among those that the user's patterns name. */
export async function choosePackages(request: SelectionRequest): Promise<Selection> {
  const { project, command, change, reach, sinceGreen, signal } = request;
  const legs = request.inLegs ? project.rules.legs : [];
  const [loaded, diff] = await Promise.all([
    loadRepository(project, command, signal, legs, reach !== false),
    reach && findDiff(change),
  ]);
  const { graph } = loaded;
  const candidates = filterByPatterns(command.args.packages, testablePackages(graph), project.top, command.cwd);
  const idleRules = idlePatterns(loaded, legs);
  const common = {
    totalPackages: candidates.length,
    standalone: graph.modules.filter((module) => module.standsAlone).map(({ dir }) => dir),
  };
  const everything = (cause: string | null): Selection => ({
    ...common,
    mode: 'all',
    since: null,
    summary: `all ${count(candidates.length, 'package')}${cause ? `, since ${cause}` : ''}`,
    notes: idleRules,
    changedFiles: 0,
    packages: candidates.map((target) => ({ ...target, file: null, why: cause ?? 'everything is tested', chain: [] })),
    idleFiles: [],
  });
  const broken = graph.modules.find(({ error }) => error);
  if (broken && reach) return everything(`in ${broken.path}, ${broken.error}`);
  if (!reach || !diff) return everything(null);
  if (typeof diff === 'string') return everything(`there is no base: ${diff}`);

  const wanted = new Set(candidates.map(({ dir }) => dir));
  const select: Select = async (from, changed) => {
    const bumps = await loadDependencyChanges(request, legs, loaded, from, changed);
    const ciTexts = await addEarlierCiTexts(change, loaded, from, changed);
    const reached = findReached(changed, graph, reach, { ...loaded.facts, ciTexts, dependencyChanges: bumps.byModule });
    const packages = reached.packages.filter(({ dir }) => wanted.has(dir));
    return { ...reached, packages, notes: [...bumps.notes, ...reached.notes] };
  };
  const whole = {
    ...diff,
    ...(await select(diff.since.sha, diff.files)),
    origin: `${count(diff.files.length, 'file')} changed since ${shortSha(diff.since.sha)} (${diff.since.source})`,
  };
  const { since, files, origin, packages, notes, idleFiles } =
    sinceGreen === null
      ? whole
      : await narrowToDelta(
          whole,
          select,
          await (await import('./green-delta.js')).findDeltaSinceGreen(sinceGreen, project, change, signal),
        );
  return {
    ...common,
    mode: reach,
    since,
    summary: `${packages.length} of ${count(candidates.length, 'package')}; ${origin}`,
    notes: [...notes, ...noteUntested(idleFiles, project.top), ...idleRules],
    changedFiles: files.length,
    packages,
    idleFiles,
  };
}

type Choice = Diff & Reached & { origin: string };

type Select = (since: string, files: string[]) => Promise<Reached>;

async function loadDependencyChanges(
  { change, command }: SelectionRequest,
  legs: LegRule[],
  { graph, facts }: LoadedRepository,
  since: string,
  changed: string[],
): ReturnType<typeof findDependencyChanges> {
  if (!changed.some(moduleSetBy)) return { byModule: new Map(), notes: [] };
  const legFlags = legs.flatMap(({ flags }) => parseGoArguments(flags).flags);
  const request = { repository: await change.repository, command, legFlags, graph, facts };
  return (await import('./dependency-changes.js')).findDependencyChanges(request, since, changed);
}

/** A CI file that has stopped running the tests counts as well. One whose earlier text cannot be read is left unknown. */
async function addEarlierCiTexts(
  change: Change,
  { facts }: LoadedRepository,
  since: string,
  changed: string[],
): Promise<Map<string, string[]>> {
  const texts = new Map<string, string[]>();
  for (const file of changed.filter(isCiFile)) {
    const before = await readCommittedFile(await change.repository, since, file).catch(orUnavailable);
    if (!(before instanceof Error)) texts.set(file, [before ?? '', ...(facts.ciTexts.get(file) ?? [])]);
  }
  return texts;
}

async function narrowToDelta(whole: Choice, select: Select, delta: GreenDelta | string): Promise<Choice> {
  const keepWhole = (reason: string): Choice => ({
    ...whole,
    notes: [`--since-green uses the whole diff: ${reason}`, ...whole.notes],
  });
  if (typeof delta === 'string') return keepWhole(delta);
  const reached = await select(delta.green, delta.files);
  const more = reached.packages.length;
  const fewer = whole.packages.length;
  if (more > fewer) {
    return keepWhole(
      `the delta since green head ${shortSha(delta.green)} reaches ${count(more, 'package')}, and the diff only ${fewer}`,
    );
  }
  return {
    ...reached,
    since: { sha: delta.green, source: "the pull request's last green head" },
    files: delta.files,
    origin: `delta since green head ${shortSha(delta.green)}: ${count(delta.files.length, 'file')} (pull request diff: ${count(whole.files.length, 'file')})`,
  };
}

/** The change, or why there is no base to take it from. */
async function findDiff(change: Change): Promise<Diff | string> {
  try {
    const { sha, source } = await change.base();
    return { since: { sha, source }, files: await change.files(sha) };
  } catch (error) {
    if (error instanceof GitUnavailable) return error.message;
    throw error;
  }
}

function noteUntested(idleFiles: Reached['idleFiles'], root: string): string[] {
  const files = idleFiles
    .filter(({ file, why }) => why === UNTESTED && exists(path.join(root, file)))
    .map(({ file }) => file);
  return files.length > 0 ? [`untested: ${listOf(files, 3)}, in no package that Go builds with these tags`] : [];
}

function idlePatterns({ graph, facts }: LoadedRepository, legs: LegRule[]): string[] {
  const named = [
    ...facts.rules.inputs.map(({ packages }) => ({ owner: 'inputs', pattern: packages })),
    ...legs.flatMap(({ name, packages }) => (packages ?? []).map((pattern) => ({ owner: `leg ${name}`, pattern }))),
  ];
  return named
    .filter(({ pattern }) => !graph.packages.some(packageMatcher(pattern, dirOf(facts.configFile ?? ''))))
    .map(({ owner, pattern }) => `${owner} names ${pattern}, which matches no package`);
}

export function describeSelection({ summary, notes }: Selection, listener: Listener): void {
  for (const text of [`selected ${summary}`, ...notes]) listener({ type: 'noted', text });
}
