import path from 'node:path';
import { tryGit } from '../../git/command.js';
import { exists, readIfPresent } from '../../shared/system/files.js';

/** Where this copy of gotriage came from, as npm takes it. */
export interface Origin {
  spec: string;
  /** The commit of a clone that none of its remote's branches holds. */
  isUnpushed: boolean;
}

/** `home` holds the package.json. Null if nothing says, or only this machine could reach the place. */
export async function findOrigin(home: string, signal: AbortSignal): Promise<Origin | null> {
  if (exists(path.join(home, '.git'))) {
    const [url, commit, holders] = await Promise.all([
      tryGit({ root: home, signal }, 'config', 'remote.origin.url'),
      tryGit({ root: home, signal }, 'rev-parse', 'HEAD'),
      tryGit(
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
  const spec = installedFrom(home) ?? gitSpec(readIfPresent(path.join(home, 'dist', 'origin.txt'))?.trim() ?? '');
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

/** What npm noted when it installed the package into a project, or for npx. */
function installedFrom(home: string): string | null {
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
