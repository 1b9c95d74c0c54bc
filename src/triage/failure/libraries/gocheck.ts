import { sum } from '../../../shared/util/collections.js';
import { escapeRegex } from '../../../shared/util/text.js';
import { complaint, type Library, type Part } from '../complaint.js';
import { captures, panicAt } from '../text.js';

const TOTALS = /^(?:OOPS|OK): \d+ passed.*$/m;
const HEADER = /^\n(?:FAIL|PANIC): (.+:\d+): (\w+\.\w+)(?: .*)?\n/;
const CALLER = /^(\S[^:]*\.go:\d+):$/;
const OTHER_METHOD = /^(?:PASS|SKIP|MISS|FAIL EXPECTED): \S+:\d+: /m;

export const gocheck: Library = {
  endOfRun: new RegExp(TOTALS, 'gm'),
  readText(text) {
    const totals = TOTALS.exec(text);
    if (!totals) return null;
    const amount = (pattern: RegExp): number => sum(captures(totals[0], pattern).map(Number));
    const [before = '', ...blocks] = text.slice(0, totals.index).split(/^-{70}$/m);
    const methods = blocks.map(readMethod);
    const isWhole = methods.length >= amount(/(\d+) (?:FAILED|PANICKED)/g) && !methods.includes(null);
    if (!isWhole || (methods.length === 0 && totals[0].startsWith('OOPS'))) return null;
    return {
      parts: methods.flatMap((parts) => parts ?? []),
      rest: before + text.slice(totals.index),
      suite: { notRun: amount(/(\d+) (?:skipped|MISSED)/g), focus },
    };
  },
};

function readMethod(block: string): Part[] | null {
  const [header, declared = '', spec] = HEADER.exec(block) ?? [];
  if (header === undefined) return null;
  const [body = ''] = block.slice(header.length).split(OTHER_METHOD, 1);
  // The fixture has a block of its own.
  if (body.includes('... Panic: Fixture has panicked')) return [];
  const [checks = '', panic] = body.split(/^\.\.\. Panic: /m, 2);
  const parts = readChecks(checks, spec);
  if (panic !== undefined) {
    const frames = captures(panic, /^(\S.*\.go:\d+)\n {2}in /gm);
    parts.push(panicAt(frames, `panic: ${panic.split('\n\n', 1)[0]}`, spec));
  }
  // After a bare c.Fail, what it logged is all that there is.
  return parts.length > 0 ? parts : [complaint([declared], body.trim(), spec)];
}

/**
 * A check names its callers, the outermost first, each with its source, and then its values up to an empty line. The
 * text of c.Error can hold empty lines itself.
 */
function readChecks(text: string, spec: string | undefined): Part[] {
  const parts: Part[] = [];
  let sites: string[] = [];
  let open: Part | null = null;
  for (const line of text.split('\n')) {
    const caller = CALLER.exec(line)?.[1];
    if (caller !== undefined) sites.push(caller);
    if (caller !== undefined || (line === '' && !open?.message.startsWith('Error: '))) open = null;
    else if (open) open.message += `\n${line.replace(/^\.\.\. /, '')}`;
    else if (line.startsWith('... ')) {
      parts.push((open = complaint(sites.reverse(), line.slice('... '.length), spec)));
      sites = [];
    }
  }
  return parts.map((part) => ({ ...part, message: part.message.trimEnd() }));
}

function focus(spec: string): string[] {
  const [suite = '', method = ''] = spec.split('.');
  return [`-check.f=^${method.startsWith('Test') ? escapeRegex(spec) : suite}$`];
}
