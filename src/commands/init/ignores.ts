import { goCommand } from '../../cli/environment.js';
import type { Setup } from '../../cli/setup.js';
import { GitUnavailable } from '../../git/command.js';
import { logFirstParents } from '../../git/log.js';
import { openRepository } from '../../git/repository.js';
import { parseGoArguments } from '../../go/arguments.js';
import { loadRepository } from '../../select/load-repository.js';
import { FileRules } from '../../select/rules/file-rules.js';
import { globForPath } from '../../select/rules/globs.js';
import { PackageIndex } from '../../select/rules/package-index.js';
import { groupBy, unique } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { dirOf, enclosingDirs } from '../../shared/util/posix-path.js';

export interface IgnoreProposal {
  /** For each glob, the commits that selected a whole module through it. */
  globs: { glob: string; commits: number }[];
  totalCommits: number;
}

const MOST_COMMITS = 100;
const MOST_GLOBS = 8;
const MODULE_FILE = /(^|\/)go\.(mod|sum|work|work\.sum)$/;

/** The files that made recent commits select a whole module, or why they are not known. `isUsed` spares those that CI needs. */
export async function proposeIgnores(
  setup: Setup,
  tags: string[],
  isUsed: (place: string) => boolean,
): Promise<IgnoreProposal | string> {
  const { root, project, settings, lifetime } = setup;
  try {
    const repository = await openRepository(root, lifetime.signal);
    // The oldest commit of a clone seems to add every file.
    const commits = (await logFirstParents(repository, repository.head, null, MOST_COMMITS)).filter(
      ({ parents }) => parents.length > 0,
    );
    if (commits.length === 0) return { globs: [], totalCommits: 0 };
    const command = goCommand(
      project.top,
      parseGoArguments(tags.length > 0 ? [`-tags=${tags.join()}`] : []),
      settings.options,
    );
    const { graph, facts } = await loadRepository(project, command, lifetime.signal, [], true);
    const broken = graph.modules.find(({ error }) => error);
    if (broken) return `in ${broken.path}, ${broken.error}`;
    const rules = new FileRules(new PackageIndex(graph, facts), facts);
    const present = new Set(facts.files);
    const goFolders = new Set(facts.files.filter((file) => file.endsWith('.go')).flatMap(enclosingDirs));
    const findPlace = (file: string): string =>
      enclosingDirs(file).findLast((dir) => dir !== '.' && dir !== '.github' && !goFolders.has(dir)) ?? file;
    // A module's own files decide what is built, even where no package of it is listed here.
    const isUnclaimed = (file: string): boolean =>
      present.has(file) && !MODULE_FILE.test(file) && rules.effectOf(file).widens?.cause === 'unclaimed';
    const places = commits.flatMap(({ files }) => unique(files.filter(isUnclaimed).map(findPlace)));
    const globs = [...groupBy(places, (place) => place)]
      .filter(([place]) => !isUsed(place))
      .map(([place, { length }]) => ({ glob: globForPath(place, dirOf(facts.configFile ?? '')), commits: length }))
      .sort((a, b) => b.commits - a.commits);
    return { globs: globs.slice(0, MOST_GLOBS), totalCommits: commits.length };
  } catch (error) {
    lifetime.signal.throwIfAborted();
    if (error instanceof GitUnavailable) return { globs: [], totalCommits: 0 };
    if (error instanceof UserError) return error.message;
    throw error;
  }
}
