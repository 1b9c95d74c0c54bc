import path from 'node:path';
import { findModuleDir } from '../go/module.js';
import type { Target } from '../shared/model/selection.js';
import type { Rules, Settings } from '../shared/model/settings.js';
import { pathInside, realPath, relativePath } from '../shared/system/files.js';
import { UserError } from '../shared/util/errors.js';
import { asPackageArgument, dirOf } from '../shared/util/posix-path.js';
import { packageMatcher } from './rules/patterns.js';

/** The tree that packages are chosen from, and the configuration's rules for it. */
export interface Project {
  /** The repository's root, or outside a repository the module's. */
  top: string;
  isRepository: boolean;
  /** From the top; null if there is none, or it lies outside. */
  configFile: string | null;
  /** The folder that the rules' patterns start from. */
  rulesDir: string;
  rules: Rules;
}

export function locateProject(root: string | null, cwd: string, { configFile: file, rules }: Settings): Project {
  const top = root ?? findModuleDir(cwd) ?? cwd;
  const configFile = file && pathInside(top, realPath(file));
  return { top, isRepository: root !== null, configFile, rulesDir: dirOf(configFile ?? ''), rules };
}

/** For a pattern from the command line, which may be an absolute path. */
export function matcherFor(pattern: string, top: string, cwd: string): (target: Target) => boolean {
  const relative = path.isAbsolute(pattern) ? asPackageArgument(relativePath(cwd, realPath(pattern))) : pattern;
  return packageMatcher(relative, relativePath(top, cwd));
}

/** Those that the user's patterns name; with no pattern, all. */
export function filterByPatterns(patterns: string[], targets: Target[], top: string, cwd: string): Target[] {
  const matchers = patterns.map((pattern) => {
    const matches = matcherFor(pattern, top, cwd);
    // Nothing is known of the packages in a module that Go cannot list, so its error has to show.
    const found = targets.some(matches) ? matches : (target: Target): boolean => target.package.endsWith('/...');
    if (!targets.some(found)) {
      const hint = pattern.endsWith('.go') ? '; name its folder, since only whole packages are selected' : '';
      throw new UserError(`${pattern} matches no package in this repository${hint}`);
    }
    return found;
  });
  return matchers.length === 0 ? targets : targets.filter((target) => matchers.some((matches) => matches(target)));
}
