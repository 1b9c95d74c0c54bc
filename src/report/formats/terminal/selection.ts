import type { SelectedPackage, Selection } from '../../../shared/model/selection.js';
import { inert } from '../log-text.js';
import type { Paint } from './screen.js';

/** For `select --why`: each package's changed file and import chain, then the files that selected nothing. */
export function explainSelection({ packages, idleFiles }: Selection, paint: Paint): string {
  const selected = packages.flatMap((entry) => [
    paint.bold(inert(entry.package)),
    ...reasonsFor(entry).map((line) => `  ${inert(line)}`),
  ]);
  const idle = idleFiles.map(({ file, why }) => `  ${inert(`${file}: ${why}`)}`);
  const heading =
    idle.length === 0 ? [] : [...(selected.length > 0 ? [''] : []), paint.bold('changed, but selected nothing')];
  return [...selected, ...heading, ...idle].map((line) => `${line}\n`).join('');
}

function reasonsFor({ file, why, chain }: SelectedPackage): string[] {
  // Why everything is selected is said once, in the summary.
  if (file === null) return [];
  return [`${file}: ${why}`, ...(chain.length > 1 ? [chain.join(' → ')] : [])];
}
