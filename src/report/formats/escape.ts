import { oneLine, printable, shorten } from '../../shared/util/text.js';

// What keeps a test's names and output plain text in a CI log, in XML and HTML, and in Markdown.

/** One line for a CI log. GitHub's runner obeys "::command" at the start of a line, and "##[command" anywhere in one. */
export function inert(text: string): string {
  return oneLine(text)
    .replaceAll('##[', '## [')
    .replace(/^(\s*:):/, '$1 :');
}

/** JSON with the same value that no CI log takes for a command. */
export function inertJson(json: string): string {
  return json.replaceAll('##[', '#\\u0023[');
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** Text for an element or a quoted attribute, in XML or HTML. */
export function escapeMarkup(text: string): string {
  return printable(text).replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char);
}

const LONGEST_SPAN = 600;

/** A word that can neither format, link nor mention anyone. */
const HARMLESS = /^(?!.*(?:\bGH-\d|www\.|:[\w/]))[\p{L}\d,;.:'()=/·-]*$/iu;

/** A sentence that may hold a test's text. Only code is safe from GitHub's mentions and issue links. */
export function sentence(text: string): string {
  const words = shorten(oneLine(text).trim(), LONGEST_SPAN).split(' ');
  return words.map((word) => (HARMLESS.test(word) ? word : code(word))).join(' ');
}

export function code(text: string): string {
  const line = shorten(oneLine(text), LONGEST_SPAN);
  const ticks = fenceFor(line, 1);
  return ticks.length > 1 || line.trim() === '' ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

export function fenced(text: string, language: string): string {
  const shown = printable(text).trimEnd();
  const fence = fenceFor(shown, 3);
  return `${fence}${language}\n${shown}\n${fence}`;
}

function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));
}
