import { unique } from '../../../shared/util/collections.js';

const USES = /^([ \t]*(?:- )?uses: *)["']?(([\w.-]+\/[\w.-]+)[\w./-]*)@([\w./-]+)["']?([ \t]+#.*)?/gm;
const COMMIT = /^[\da-f]{40}$/;
/** Earlier versions of these lack inputs that the workflow uses. */
const OLDEST_MAJOR = 4;

/** Where the team pins actions by commit, puts their pins into the workflow, and names the actions left to pin. */
export function reusePins(workflow: string, theirs: string[]): { text: string; unpinned: string[] } {
  const uses = theirs.flatMap((text) => [...text.matchAll(USES)]);
  const pins = uses
    .map(([, , , repository = '', ref = '', comment = '']) => ({
      repository,
      ref,
      comment: comment.trim() && ` ${comment.trim()}`,
      major: Number(/\bv?(\d+)(\.|$)/.exec(comment.trim())?.[1] ?? OLDEST_MAJOR),
    }))
    .filter(({ ref }) => COMMIT.test(ref))
    .sort((a, b) => b.major - a.major);
  if (pins.length === 0) return { text: workflow, unpinned: [] };
  const unpinned: string[] = [];
  const text = workflow.replace(USES, (whole, start: string, action: string, repository: string, ref: string) => {
    const pin = pins.find(
      (known) =>
        known.repository === repository &&
        (COMMIT.test(ref) ? known.ref === ref : repository.startsWith('actions/') && known.major >= OLDEST_MAJOR),
    );
    if (!pin && !COMMIT.test(ref)) unpinned.push(`${repository}@${ref}`);
    return pin ? `${start}${action}@${pin.ref}${pin.comment}` : whole;
  });
  // One pinned action among dozens, and none that we use, is no rule of the team's.
  const isRule = text !== workflow || pins.length * 4 >= uses.length;
  return { text, unpinned: isRule ? unique(unpinned) : [] };
}
