import path from 'node:path';
import type { Target } from '../shared/model/selection.js';
import { packageMatcher } from './rules/patterns.js';
import { realPath, relativePath } from '../shared/system/files.js';
import { UserError } from '../shared/util/errors.js';
import { asPackageArgument } from '../shared/util/posix-path.js';

/** For a pattern from the command line, which may be an absolute path. */
export function matcherFor(pattern: string, top: string, cwd: string): (target: Target) => boolean {
  const relative = path.isAbsolute(pattern) ? asPackageArgument(relativePath(cwd, realPath(pattern))) : pattern;
  return packageMatcher(relative, relativePath(top, cwd));
}

/** Those that the user's patterns name; with no pattern, all. */
export function namedBy(patterns: string[], targets: Target[], top: string, cwd: string): Target[] {
  const matchers = patterns.map((pattern) => {
    const matches = matcherFor(pattern, top, cwd);
    // Nothing is known of the packages in a module that Go cannot list, so its error has to show.
    const found = targets.some(matches) ? matches : (target: Target): boolean => target.package.endsWith('/...');
    if (!targets.some(found)) throw new UserError(`${pattern} matches no package in this repository`);
    return found;
  });
  return matchers.length === 0 ? targets : targets.filter((target) => matchers.some((matches) => matches(target)));
}
