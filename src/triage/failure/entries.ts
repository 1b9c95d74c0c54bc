import type { Part, Site } from './complaint.js';

const HEADER = /^ {4}((?:[A-Za-z]:)?[^\s:][^:]*\.go:\d+):(?: |$)/;
const GLUED_HEADER = / {4}[\w.-]+\.go:\d+: /;
const CONTINUATION = ' '.repeat(8);

/** Splits a test's text into what it said through its `t`, and each line that it printed directly. */
export function splitEntries(text: string): Part[] {
  const parts: Part[] = [];
  let open: Part | null = null;
  let last: { header: string; sites: Site[] } | undefined;
  for (let from = 0, to: number; from < text.length; from = to + 1) {
    to = text.indexOf('\n', from);
    if (to < 0) to = text.length;
    // A long failure is mostly one line in a loop.
    if (last && text.startsWith(last.header, from)) {
      parts.push((open = { kind: 'entry', sites: last.sites, message: text.slice(from + last.header.length, to) }));
      continue;
    }
    const line = text.slice(from, to);
    if (open && line.startsWith(CONTINUATION)) {
      open.message += `\n${line.slice(CONTINUATION.length)}`;
      continue;
    }
    const start = startOfEntry(line);
    const header = HEADER.exec(line.slice(start));
    const printed = header ? line.slice(0, start) : line;
    if (printed.trim() !== '') parts.push({ kind: 'print', sites: [], message: printed });
    open = header && { kind: 'entry', sites: [header[1] ?? ''], message: line.slice(start + header[0].length) };
    if (open) parts.push(open);
    if (open && header?.[0].endsWith(' ')) last = { header: header[0], sites: open.sites };
  }
  return parts;
}

/** A print with no newline shares its line with the entry after it. */
function startOfEntry(line: string): number {
  const glued = GLUED_HEADER.exec(line)?.index ?? 0;
  const before = line.slice(0, glued);
  return before.trim() === '' || HEADER.test(before) ? 0 : glued;
}
