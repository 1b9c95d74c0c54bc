import { unique } from '../../../shared/util/collections.js';
import { escapeRegex } from '../../../shared/util/text.js';
import { complaint, type Library, type Part } from '../complaint.js';
import { captures, dedent, framesIn, panicAt, withoutColour } from '../text.js';

const IMPORT = '"github.com/onsi/ginkgo';
const STATE = String.raw`\[(?:FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED)\]`;
const HEADER = new RegExp(String.raw`^(?:•|\[[\w ()]+\]) ${STATE}`, 'm');
const MESSAGE = new RegExp(String.raw`^ {2}${STATE} (?!in \[)`);
const TIMELINE_FAILURE = new RegExp(String.raw`^ {2}${STATE} in (\[[\w ()]+\]) - (.+?:\d+)(?: @|$)`, 'gm');
const MESSAGE_END = /^ {2}In \[[\w ()]+\] at: (.+?:\d+)(?: @|$)/;
const SUMMARISED = /^ {2}\[(?:FAIL|PANICKED!|TIMEDOUT|INTERRUPTED|ABORTED)\] (.*)$/gm;
const NODE = /\[(?:It|(?:Just)?(?:Before|After)(?:Each|All)|Report(?:Before|After)Each|DeferCleanup(?: \(\w+\))?)\] /;
/** Such as [BeforeSuite], which no flag selects or skips. */
const SUITE_NODE = /^\[[\w ()]+\]$/;
const TOTALS = /^Ran (\d+) of \d+ Specs? in .*\n(?:FAIL|SUCCESS)!(?: - (.*?))? -- /m;

/** Ginkgo 2. */
export const ginkgo: Library = {
  runsOnce: IMPORT,
  readText(coloured) {
    if (!coloured.includes('Running Suite: ')) return null;
    const text = withoutColour(coloured);
    const selected = /^Will run (\d+) of \d+ specs?$/m.exec(text);
    const totals = TOTALS.exec(text);
    if (!selected || !totals) return null;
    const [body = '', summary = ''] = text.slice(0, totals.index).split(/^Summarizing \d+ Failures?:$/m);
    const blocks = body.split(/^-{30}$/m);
    const failed = blocks.filter((block) => HEADER.test(block));
    const names = captures(summary, SUMMARISED).map((name) => name.replace(NODE, '').trim());
    const specs = failed.map((block, at) => readSpec(block, names[at] ?? ''));
    if (names.length !== failed.length || specs.some((parts) => parts.length === 0)) return null;
    if (specs.length === 0 && !totals[2] && totals[0].includes('FAIL!')) return null;
    // A print with no newline hides the rule above a spec, so what precedes its header may be anyone's.
    const rest = [...blocks.map((block) => block.slice(0, HEADER.exec(block)?.index)), text.slice(totals.index)].join(
      '\n',
    );
    return {
      parts: [...specs.flat(), ...(totals[2] ? [complaint([], totals[2])] : [])],
      // Ginkgo indents what a spec that passes has logged, which can look like an entry.
      rest: rest.replace(/^ {2}\S.*(?:\n {2}.*)*/gm, ''),
      suite: { notRun: Number(selected[1]) - Number(totals[1]), focus, skip },
    };
  },
  seedIn(text) {
    const value = /^Random Seed: (?:\x1b\[1m)?(-?\d+)/m.exec(text)?.[1];
    if (value === undefined || !text.includes('Running Suite: ')) return null;
    return { value, flag: '-ginkgo.seed', declaredBy: IMPORT };
  },
};

function readSpec(block: string, spec: string): Part[] {
  const parts: Part[] = [];
  const told = new Set<string>();
  const lines = block.split('\n');
  let start = -1;
  for (const [at, line] of lines.entries()) {
    if (start < 0 && MESSAGE.test(line)) start = at;
    const site = start < 0 ? undefined : MESSAGE_END.exec(line)?.[1];
    if (site === undefined) continue;
    const message = dedent([(lines[start] ?? '').replace(MESSAGE, ''), ...lines.slice(start + 1, at)], 2);
    const isPanic = message === 'Test Panicked' && !parts.some((part) => part.isPanic);
    parts.push(isPanic ? readPanic(lines.slice(at + 1), spec) : complaint([site], message, spec));
    told.add(site);
    start = -1;
  }
  // Of a spec's further failures, as in its AfterEach, only the timeline tells.
  for (const [, node, site = ''] of parts.length > 0 ? block.matchAll(TIMELINE_FAILURE) : []) {
    if (!told.has(site)) parts.push(complaint([site], `it also failed in ${node}`, spec));
  }
  return parts;
}

function readPanic(lines: string[], spec: string): Part {
  const [value = '', stack = ''] = lines.join('\n').split(/^ {2}Full Stack Trace$/m);
  return panicAt(framesIn(stack), `panic: ${dedent(value.split('\n'), 2)}`, spec);
}

/** Labels follow a spec's name in brackets, and are no part of the text that Ginkgo matches. */
function focus(spec: string): string[] {
  if (SUITE_NODE.test(spec)) return [];
  const labels = spec.endsWith(']') ? spec.lastIndexOf(' [') : -1;
  return [`-ginkgo.focus=${labels < 0 ? `${escapeRegex(spec)}$` : escapeRegex(spec.slice(0, labels))}`];
}

/** Ginkgo matches the suite's description, a space, and the spec's text. What ends in brackets may or may not be labels. */
function skip(specs: string[]): string[] {
  const texts = specs.flatMap((spec) => (SUITE_NODE.test(spec) ? [] : [spec, spec.replace(/ \[[^[]*\]$/, '')]));
  return unique(texts).map((text) => `-ginkgo.skip= ${escapeRegex(text)}$`);
}
