import { escapeMarkup } from '../escape.js';
import style from './shell.css?raw';

/** What a page adds to the frame and the styles that all share. */
export interface Shell {
  title: string;
  /** Markup. */
  header: string;
  footer: string;
  styles: string[];
  /** They are joined into one module, so each sees what the others declare. */
  scripts: string[];
}

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/** One file that needs no network. Without scripts, whatever has the class `scripted` is hidden. */
export function* pageShell(
  { title, header, footer, styles, scripts }: Shell,
  main: Iterable<string>,
): Generator<string> {
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${escapeMarkup(title)}</title>
<style>${[style, ...styles].join('')}</style>
<noscript><style>.scripted { display: none !important }</style></noscript>
</head>
<body>
<header>${header}</header>
<main>
`;
  yield* main;
  yield `</main>
<footer>${footer}</footer>
<script type="module">${scripts.join('')}</script>
</body>
</html>
`;
}

export function table(columns: string[], rows: string): string {
  return `<table><thead><tr>${columns.map((name) => `<th scope="col">${name}</th>`).join('')}</tr></thead><tbody>${rows}</tbody></table>`;
}

/** A JSON array for the page's scripts, an item at a time, since it can be too long for one string. */
export function* dataScript(id: string, items: Iterable<unknown>): Generator<string> {
  yield `<script type="application/json" id="${id}">[`;
  let separator = '';
  for (const item of items) {
    yield separator + JSON.stringify(item).replaceAll('<', '\\u003c');
    separator = ',\n';
  }
  yield ']</script>\n';
}
