import type { Clone } from '../../../git/command.js';
import { readFileChanges } from '../../../git/file-changes.js';
import { makeCommit } from '../../../git/make-commit.js';
import { lazy, remembered } from '../../../shared/util/collections.js';
import { guessNeeds } from './needs.js';
import { applyParts, type Part, splitIntoParts } from './parts.js';

/** The parts of what differs between two commits, and a commit for each set of them that is tried. */
export class PartialCommits {
  readonly needs: () => ReturnType<typeof guessNeeds> = lazy(() => guessNeeds(this.parts));
  private readonly made = new Map<string, Promise<string>>();

  private constructor(
    private readonly clone: Clone,
    private readonly older: string,
    private readonly newer: string,
    readonly parts: readonly Part[],
  ) {}

  static async read(clone: Clone, older: string, newer: string): Promise<PartialCommits> {
    return new PartialCommits(clone, older, newer, splitIntoParts(await readFileChanges(clone, older, newer)));
  }

  /** The older commit with these parts. */
  async commit(applied: ReadonlySet<Part>, mayFitImports: boolean): Promise<string> {
    const { clone, older, newer, parts, made } = this;
    if (applied.size === parts.length) return newer;
    if (applied.size === 0) return older;
    const key = `${mayFitImports} ${parts.map((part) => Number(applied.has(part))).join('')}`;
    const inOrder = parts.filter((part) => applied.has(part));
    return remembered(made, key, () => makeCommit(clone, older, applyParts(inOrder, mayFitImports), 'Some hunks'));
  }
}
