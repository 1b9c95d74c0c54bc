import path from 'node:path';
import { inTestdata, isGoInput, isWorkspaceFile } from '../go/file-kinds.js';
import type { Environment } from '../shared/model/settings.js';
import { pathInside, realPath } from '../shared/system/files.js';
import { isWithin, nameOf } from '../shared/util/posix-path.js';

/** What a file in the checkout is to a run. All kinds but `output` and `tracked` are of files that git does not track. */
export type FileKind =
  /** This run writes it, such as a report. */
  | 'output'
  /** Go or gotriage works there: builds, caches, the temporary folder, and Go's -artifacts. */
  | 'scratch'
  /** An editor's swap file or backup. */
  | 'editor'
  | 'tracked'
  /** Go builds it, or takes dependencies from it. */
  | 'source'
  /** Test data or a go.work. The change may add it, but it may also be a test's own work, or private. */
  | 'testdata'
  | 'log'
  | 'note';

/** A file from the root; a folder is classified like a file. */
export type Classify = (file: string, isTracked?: boolean) => FileKind;

/** No test reads these, so they are neither part of the change nor an edit during the run. */
export const NEVER_READ: readonly FileKind[] = ['output', 'scratch', 'editor'];
/** These set the head apart from a commit. A stray note does not. */
export const UNDER_TEST: readonly FileKind[] = ['tracked', 'source', 'testdata'];

const GO_FOLDER = /(^|\/)(go-build\d+|_artifacts)(\/|$)/;
const EDITORS_FILE = /~$|\.sw[a-p]$|^\.#|^#.*#$|^\.DS_Store$/;
const LOG = /\.log$|^nohup\.out$/;

/** `outputs` are the absolute paths of the files and folders that the run writes. */
export function createClassifier(root: string, outputs: readonly string[], env: Environment): Classify {
  const keepInside = (places: readonly (string | undefined)[]): string[] =>
    places.flatMap((place) => (place && pathInside(root, place)) || []);
  const written = keepInside(outputs);
  // GitLab can cache only what lies in the checkout, so these are often put there.
  const folders = [env.TMPDIR, env.TEMP, env.GOCACHE, env.GOMODCACHE, env.GOPATH && path.join(env.GOPATH, 'pkg')];
  const scratch = keepInside(folders.map((folder) => folder && realPath(folder))).filter((folder) => folder !== '.');
  // A report is first written under a temporary name. An output folder may be one of the repository's own, so Go's
  // inputs count wherever they lie.
  const isOutput = (file: string): boolean =>
    written.some(
      (output) => output === file.replace(/\.\d+\.tmp$/, '') || (isWithin(file, output) && !isGoInput(file)),
    );
  return (file, isTracked = false) => {
    if (isOutput(file)) return 'output';
    if (isTracked) return 'tracked';
    if (GO_FOLDER.test(file) || scratch.some((folder) => isWithin(file, folder))) return 'scratch';
    if (EDITORS_FILE.test(nameOf(file))) return 'editor';
    if (inTestdata(file) || isWorkspaceFile(file)) return 'testdata';
    if (isGoInput(file)) return 'source';
    return LOG.test(nameOf(file)) ? 'log' : 'note';
  };
}
