import type { SourceLines } from '../../../shared/model/results.js';
import { complaint, type Library, type Part } from '../complaint.js';
import { dedent, GOROUTINE, panicIn, withoutColour } from '../text.js';

const TOTALS = /^\d+ total assertions?(?: \(.*\))?$/m;
const PLACE = /^(.+\.go) \n {2}Line (\d+):(?: - |\n)/;

/** Its output names no block, so the names come from the source. */
export const goconvey: Library = {
  readText(coloured, lines) {
    if (!coloured.includes(' total assertion')) return null;
    const stories = withoutColour(coloured).split(TOTALS);
    const parts: (Part | null)[] = [];
    const rest = [stories.pop() ?? ''];
    for (const story of stories) {
      const [marks = '', ...problems] = story.split(/^(?:Failures|Errors):$/m);
      rest.push(marks);
      for (const text of problems.flatMap((list) => list.split(/^ {2}\* (?=.+\.go $)/m).slice(1))) {
        parts.push(readProblem(text, lines));
      }
    }
    if (stories.length === 0 || parts.includes(null)) return null;
    return { parts: parts.flatMap((part) => part ?? []), rest: rest.join('\n'), suite: {} };
  },
};

function readProblem(text: string, lines: SourceLines): Part | null {
  const [place, file, line] = PLACE.exec(text) ?? [];
  if (place === undefined) return null;
  const site = `${file}:${line}`;
  const message = dedent(text.slice(place.length).split('\n'), 2);
  const isPanic = place.endsWith(' - ');
  const traced = isPanic || GOROUTINE.test(message) ? panicIn(message) : complaint([], message);
  const sites = isPanic ? [...traced.sites, site] : [site, ...traced.sites];
  const spec = sites.map((caller) => lines[caller]?.blocks).find((blocks) => blocks?.length);
  return { ...complaint(sites, `${isPanic ? 'panic: ' : ''}${traced.message}`, spec?.join(' ')), isPanic };
}
