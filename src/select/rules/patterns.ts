import type { Target } from '../../shared/model/selection.js';
import { joinPath } from '../../shared/util/posix-path.js';
import { escapeRegex } from '../../shared/util/text.js';

/**
 * Matches a Go package pattern, given from the directory `from`. Unlike Go's, a relative one reaches into nested
 * modules, and "store/..." may name a directory as well as an import path.
 */
export function packageMatcher(pattern: string, from: string): (target: Target) => boolean {
  if (pattern === 'all' || pattern === 'work') return () => true;
  const slashed = pattern.replaceAll('\\', '/');
  const byDir = wildcard(joinPath(from, slashed));
  const byName = /^\.\.?(\/|$)/.test(slashed) ? null : wildcard(slashed.replace(/\/$/, ''));
  return (target) => byDir.test(target.dir) || (byName?.test(target.package) ?? false);
}

function wildcard(pattern: string): RegExp {
  const source = pattern
    .replace(/\/\.\.\.$/, '')
    .split('...')
    .map(escapeRegex)
    .join('.*');
  return new RegExp(`^${source}${pattern.endsWith('/...') ? '(/.*)?' : ''}$`, 's');
}
