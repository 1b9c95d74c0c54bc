import path from 'node:path';
import { Change } from '../git/change.js';
import { ciBaseHint } from '../git/ci-base.js';
import { REPOSITORY_VARIABLES } from '../git/git-dir.js';
import type { GoArguments, GoCommand } from '../go/arguments.js';
import { OUTPUT_FLAGS } from '../go/flags.js';
import type { Uploads } from '../report/destination.js';
import { missingAccess, readAccess, readActionsContext, RUNNER_VARIABLES } from '../report/github/context.js';
import type { PullRequestAccess } from '../select/green-delta.js';
import { type BaseHint, isFullSha } from '../shared/model/ci.js';
import type { FoundBase } from '../shared/model/evidence.js';
import type { Environment, Options } from '../shared/model/settings.js';
import { realPath } from '../shared/system/files.js';
import { linkChain } from '../shared/system/output-path.js';
import { normaliseNames } from '../shared/system/process.js';
import { OPTION_NAMES, OPTIONS } from './config/options.js';

// What the commands take from the environment, so that nothing further in has to read it.

export const NO_BASE: BaseHint = { kind: 'none', reason: '--no-base is set' };
const LOCAL_BASE: BaseHint = { kind: 'branch', branch: null, ifHead: 'parentUnlessChanged' };

/** The user's go command, in the environment that its tests may see. */
export function goCommand(cwd: string, args: GoArguments, uploads: Uploads): GoCommand {
  return { cwd, args, env: environmentForTests(uploads, args.chdir === null ? null : cwd) };
}

interface ChangeRequest {
  root: string | null;
  command: GoCommand;
  options: Options;
  signal: AbortSignal;
  isSelecting: boolean;
  /** In place of the base that the options choose. */
  base?: BaseHint | null;
  /** The base that a plan chose for all its legs. */
  plannedBase?: FoundBase | null | undefined;
  /** Earlier reports that the run reads. */
  timingFiles?: string[] | undefined;
}

export function openChange(request: ChangeRequest): Change {
  const { root, command, options, signal, isSelecting } = request;
  const { base = chosenBase(options), plannedBase, timingFiles = [] } = request;
  const fromCi = ciBaseHint(process.env, readActionsContext(process.env));
  const planned: BaseHint | null =
    plannedBase && isFullSha(plannedBase.sha) ? { kind: 'commit', ...plannedBase, otherwise: null } : null;
  return new Change({
    root,
    baseHint: base ?? planned ?? fromCi ?? LOCAL_BASE,
    inCi: isInCi(),
    outputs: [...ownFiles(options, command), ...timingFiles].flatMap(linkChain),
    isSelecting,
    signal,
  });
}

/** Only there may a missing commit be fetched. */
export function isInCi(): boolean {
  return (
    ciBaseHint(process.env, readActionsContext(process.env)) !== null || !/^(|0|false)$/i.test(process.env.CI ?? '')
  );
}

/** The checkout's root under the name by which the user's shell reached it, if that is a link. */
export function linkedRoots(root: string | null, { PWD }: Environment): string[] {
  const linked = root && PWD ? path.resolve(PWD, path.relative(realPath(PWD), root)) : null;
  return linked && linked !== root && realPath(linked) === root ? [linked] : [];
}

/** Null leaves it to a plan, to CI or to the default branch. */
export function chosenBase(options: Options): BaseHint | null {
  if (options['no-base']) return NO_BASE;
  return options.base === null ? null : { kind: 'explicit', ref: options.base };
}

function environmentForTests(uploads: Uploads, movedTo: string | null): Environment {
  const onActions = process.env.GITHUB_ACTIONS === 'true';
  const withheld = [
    ...REPOSITORY_VARIABLES,
    ...(onActions || uploads.issue !== false ? RUNNER_VARIABLES : []),
    ...(uploads['flakiness-upload'] ? ['FLAKINESS_ACCESS_TOKEN'] : []),
  ];
  const kept = Object.entries(normaliseNames(process.env, process.platform)).filter(
    ([name]) => !withheld.includes(name),
  );
  return { ...Object.fromEntries(kept), ...(movedTo && { PWD: movedTo }) };
}

/** A file that this run writes, or that its output is redirected to, is no part of the change. */
function ownFiles(options: Options, { args: { flags }, cwd }: GoCommand): string[] {
  const named = OPTION_NAMES.filter((name) => OPTIONS[name].isPath && name !== 'config').map((name) => options[name]);
  const fromGo = flags.flatMap(({ name, value }) =>
    value && OUTPUT_FLAGS.has(name) && name !== 'outputdir' ? path.resolve(cwd, value) : [],
  );
  return [...named.filter((file) => typeof file === 'string'), ...fromGo, '/dev/stdout', '/dev/stderr'];
}

/** What --since-green needs from GitHub, or why it cannot apply; null without that option. */
export function sinceGreen({
  'since-green': isWanted,
  'gate-job': gateJob,
}: Options): PullRequestAccess | string | null {
  if (!isWanted) return null;
  const actions = readActionsContext(process.env);
  const pullRequest = actions?.event === 'pull_request' ? actions.pullRequest : null;
  if (!pullRequest) {
    return actions
      ? `the event is ${actions.event}, not pull_request`
      : 'this is not a pull_request run of GitHub Actions';
  }
  if (!pullRequest.number || !pullRequest.headRef || !isFullSha(pullRequest.headSha)) {
    return "the event's payload does not name the pull request and its head";
  }
  if (pullRequest.fromFork) return 'the pull request is from a fork';
  const access = readAccess(process.env);
  return (
    missingAccess(access) ??
    (access.workflowFile === '' ? 'GITHUB_WORKFLOW_REF does not name the workflow' : null) ?? {
      ...pullRequest,
      openHistory: async () =>
        (await import('../report/github/pull-request-history.js')).pullRequestHistory(access, pullRequest, gateJob),
      parsePolicyPaths: async (text, label) =>
        (await import('./config/config-file.js')).parseConfig(text, label).rules.policyPaths,
    }
  );
}
