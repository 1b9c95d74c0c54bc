import { complaint, type Library, type Part, type Reading } from '../complaint.js';
import { splitEntries } from '../entries.js';
import { framesIn, panicAt, withoutColour } from '../text.js';

const TOTALS = /^\d+ scenarios \((.*)\)$/m;
const SCENARIO = /^ {2}[^\s:][^:\n]*: (.*) # (\S+\.feature:\d+)$/m;
const FAILED_STEP = /^.*\n {4}(\S.*) # (\S+\.feature:\d+)\n {6}Error: /;
const OWN_ENTRY = /^ {4}suite\.go:\d+: .*(?:\n {8}.*)*/gm;

export const godog: Library = {
  endOfRun: new RegExp(TOTALS, 'gm'),
  readText(coloured) {
    if (!/\.feature:\d| scenarios \(/.test(coloured)) return null;
    const text = withoutColour(coloured);
    const totals = TOTALS.exec(text);
    if (!totals) return readSubtest(text);
    const [before = '', list = ''] = text.slice(0, totals.index).split(/^--- Failed steps:$/m);
    const steps = list.split(/^(?= {2}\S.* # \S+\.feature:\d+$)/m).slice(1);
    const parts = steps.flatMap((step) => readStep(step) ?? []);
    // A step that is undefined or pending can fail the suite too, and is not in the list.
    const failed = /^(?:\d+ passed)?(?:, )?(?:(\d+) failed)?$/.exec(totals[1] ?? '');
    if (!failed || parts.length !== steps.length || parts.length < Number(failed[1] ?? 0)) return null;
    return { parts, rest: before + text.slice(totals.index), suite: {} };
  },
  seedIn(text) {
    const value = /^Randomized with seed: (?:\x1b\[\d+m)?(\d+)/m.exec(text)?.[1];
    const declaredBy = 'godog.BindFlags("godog.", flag.CommandLine';
    return value === undefined ? null : { value, flag: '-godog.random', declaredBy, isOptional: true };
  },
};

function readStep(text: string): Part | null {
  const scenario = SCENARIO.exec(text);
  const step = FAILED_STEP.exec(text);
  if (!scenario || !step) return null;
  const error = text.slice(step[0].length).trim();
  const spec = scenario[1]?.trim();
  const frames = framesIn(error);
  if (frames.length > 0) return panicAt([...frames, step[2] ?? ''], error.split('\n', 1)[0] ?? '', spec);
  return complaint([step[2] ?? ''], `${step[1]?.trim()}\n${error}`, spec);
}

/** With TestingT a scenario is a subtest, which lists its steps. Its parent tells which of them failed. */
function readSubtest(text: string): Reading | null {
  const site = SCENARIO.exec(text)?.[2];
  const entries = text.match(OWN_ENTRY);
  if (site === undefined || !entries) return null;
  const parts = splitEntries(entries.join('\n')).map(({ message }) => complaint([site], message));
  const others = text.replace(OWN_ENTRY, '').match(/^ {4}\S+\.go:\d+: .*(?:\n {8}.*)*/gm) ?? [];
  return { parts, rest: others.join('\n') };
}
