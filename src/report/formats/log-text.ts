import { oneLine } from '../../shared/util/text.js';

// GitHub's runner obeys "::command" at the start of a line, and "##[command" anywhere in one.

/** One line that no CI log takes for a command. */
export function inert(text: string): string {
  return oneLine(text)
    .replaceAll('##[', '## [')
    .replace(/^(\s*:):/, '$1 :');
}

/** JSON with the same value that no CI log takes for a command. */
export function inertJson(json: string): string {
  return json.replaceAll('##[', '#\\u0023[');
}
