import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Tools } from '../../cli/setup.js';
import { tryDriveGit } from '../../git/command.js';
import { exists, pathInside, readIfPresent, realPath } from '../../shared/system/files.js';
import { UserError } from '../../shared/util/errors.js';

/** Where the generated files get gotriage from. */
export interface PackageSource {
  /** As npm takes it, from the repository root. Null leaves it to the repository variable GOTRIAGE_PACKAGE. */
  spec: string | null;
  /** "OWNER/REPO@REF", where the same can be had as a GitHub action. */
  action: string | null;
  /** The path of a tarball that lies in the repository. */
  committed: string | null;
  remark: string | null;
}

/** These would be read by YAML, GitHub's expressions or make before any shell could quote them. */
const UNSAFE = /[\0-\x1f$\\]|^-/;
const FORMS = 'github:OWNER/REPO#REF, a git URL or a tarball';

export const UNKNOWN_SOURCE: PackageSource = {
  spec: null,
  action: null,
  committed: null,
  remark: `the workflow does not know where to get gotriage: set the repository variable GOTRIAGE_PACKAGE to ${FORMS}, or remove the workflow and run init again with --package`,
};

/** With no --package. gotriage is not on npm, so the name alone would fetch whatever someone else puts there. */
export async function findSource(root: string, { terminal, lifetime }: Tools): Promise<PackageSource> {
  // The bundle's files lie in dist/.
  const origin = await findOrigin(path.dirname(__dirname), lifetime.signal);
  if (origin && !UNSAFE.test(origin.spec)) {
    const spec = preferHttps(origin.spec);
    const advice = [
      spec !== origin.spec && '; that is over https, since CI has no key for ssh',
      origin.isUnpushed && '; push that commit, or CI will not find it',
    ];
    terminal.note(`CI will get gotriage from where this copy came from, ${spec}${advice.filter(Boolean).join('')}`);
    return packageSource(spec, root);
  }
  if (!process.stdin.isTTY || !process.stdout.isTTY) return UNKNOWN_SOURCE;
  terminal.write(`Where should CI get gotriage? Give ${FORMS}, or nothing to decide later.\n`);
  await terminal.flush();
  let answer = '';
  for await (const line of createInterface({ input: process.stdin, terminal: false, signal: lifetime.signal })) {
    answer = line.trim();
    break;
  }
  process.stdin.destroy();
  lifetime.signal.throwIfAborted();
  return answer === '' ? UNKNOWN_SOURCE : packageSource(answer, root);
}

export function packageSource(given: string, root: string): PackageSource {
  if (UNSAFE.test(given)) throw new UserError('--package cannot start with "-", or hold "$", "\\" or a line break');
  const source = { action: null, committed: null, remark: null };
  const isVersion = /^([v^~]?\d+(\.[\dx]+){0,2}(-[\w.]+)?|latest|next)$/.test(given);
  if (isVersion || /^gotriage(@[^:]*)?$/.test(given)) {
    const remark = 'gotriage is not on npm, so that name is safe only in a registry where you have published it';
    return { ...source, spec: isVersion ? `gotriage@${given}` : given, remark };
  }
  // OWNER/REPO@REF is how a workflow names an action. npm takes only "#" before the ref.
  const [, repository, ref] = /^(?:github:)?(\w[\w.-]*\/[\w.-]+)[#@]([\w./-]+)$/.exec(gitSpec(given) ?? given) ?? [];
  const isFile = /^(?![a-z+]{2,}:).*\.(tgz|tar\.gz)$/.test(given);
  if (repository && !isFile) {
    // After `uses:` GitHub refuses a short commit id, which npm takes.
    const action = /^[\da-f]{7,39}$/i.test(ref ?? '') ? null : `${repository}@${ref}`;
    return { ...source, spec: `github:${repository}#${ref}`, action };
  }
  if (/^(git\+)?ssh:|^[\w.-]+@[\w.-]+:/.test(given) && !isFile) {
    return {
      ...source,
      spec: given,
      remark: 'CI needs a key to fetch gotriage over ssh; give it one, or use an https URL',
    };
  }
  if (!isFile) return { ...source, spec: given };
  if (!exists(given)) throw new UserError(`--package: there is no file ${given}`);
  const file = realPath(path.resolve(given));
  const committed = pathInside(root, file);
  if (committed === null) {
    return { ...source, spec: file, remark: `${file} lies outside the repository, where CI will not find it` };
  }
  return { ...source, spec: `./${committed}`, committed };
}

/** Where this copy of gotriage came from, as npm takes it. */
interface Origin {
  spec: string;
  /** The commit of a clone that none of its remote's branches holds. */
  isUnpushed: boolean;
}

/** `home` holds the package.json. Null if nothing says, or only this machine could reach the place. */
async function findOrigin(home: string, signal: AbortSignal): Promise<Origin | null> {
  if (exists(path.join(home, '.git'))) {
    const [url, commit, holders] = await Promise.all([
      tryDriveGit({ root: home, signal }, 'config', 'remote.origin.url'),
      tryDriveGit({ root: home, signal }, 'rev-parse', 'HEAD'),
      tryDriveGit(
        { root: home, signal },
        'for-each-ref',
        '--count=1',
        '--contains=HEAD',
        'refs/remotes/origin',
        'refs/tags',
      ),
    ]);
    const spec = url && commit && gitSpec(`${url}#${commit}`);
    return spec ? { spec, isUnpushed: !holders } : null;
  }
  // npm keeps no record of a global install, so bin/prepare.mjs leaves one in the package.
  const spec = readInstallSource(home) ?? gitSpec(readIfPresent(path.join(home, 'dist', 'origin.txt'))?.trim() ?? '');
  return spec === null ? null : { spec, isUnpushed: false };
}

/** A git remote and a ref after "#", without the password that a clone's URL can hold. Null for a folder. */
export function gitSpec(remote: string): string | null {
  const url = /^(?:git\+)?(https?|ssh|git):\/\/(?:([^/]*)@)?([\w.-]+(?::\d+)?)[/:](.+)#([^#]+)$/.exec(remote);
  const [, scheme, user, host, place = '', ref] =
    url ?? /^()(?:([\w.-]+)@)?([\w-]+\.[\w.-]+):(?!\/\/)(.+)#([^#]+)$/.exec(remote) ?? [];
  if (host === undefined) return /^github:[\w.-]+\/[\w.-]+#[^#]+$/.test(remote) ? remote : null;
  if (host === 'github.com') return `github:${place.replace(/(\.git)?\/?$/, '')}#${ref}`;
  const login = user && (scheme === 'ssh' || !scheme) ? `${user.replace(/:.*/, '')}@` : '';
  return `${scheme === 'git' ? '' : 'git+'}${scheme || 'ssh'}://${login}${host}${scheme ? '/' : ':'}${place}#${ref}`;
}

/** The login and the port belong to ssh. */
export function preferHttps(spec: string): string {
  return spec.replace(/^git\+ssh:\/\/(?:[^@/]*@)?([\w.-]+)(?::\d+\/|[:/]\/?)/, 'git+https://$1/');
}

/** What npm noted when it installed the package into a project, or for npx. */
function readInstallSource(home: string): string | null {
  let resolved: unknown;
  try {
    const lock = JSON.parse(readIfPresent(path.join(home, '..', '.package-lock.json')) ?? '') as {
      packages: Record<string, { resolved?: unknown } | undefined>;
    };
    resolved = lock.packages[`node_modules/${path.basename(home)}`]?.resolved;
  } catch {
    return null;
  }
  if (typeof resolved !== 'string') return null;
  const isPlainTarball = /^https:\/\/[^@?#]+\.(tgz|tar\.gz)$/.test(resolved);
  return isPlainTarball ? resolved : gitSpec(resolved);
}
