import { moduleDirAt } from '../go/module.js';
import type { Rules, Settings } from '../shared/model/settings.js';
import { pathInside, realPath } from '../shared/system/files.js';
import { dirOf } from '../shared/util/posix-path.js';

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

export function projectAt(root: string | null, cwd: string, { configFile: file, rules }: Settings): Project {
  const top = root ?? moduleDirAt(cwd) ?? cwd;
  const configFile = file && pathInside(top, realPath(file));
  return { top, isRepository: root !== null, configFile, rulesDir: dirOf(configFile ?? ''), rules };
}
