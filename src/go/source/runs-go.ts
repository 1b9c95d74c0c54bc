import { spansIn } from './scanner.js';

/** Libraries whose work is to run the go command, or scripts that may. */
const RUNS_GO = /\/(go\/packages|analysistest|testscript|gotooltest|scripttest|gexec)"/;
const STARTS_PROGRAMS = /"(os\/exec|gotest\.tools\/(v3\/)?icmd)"/;
const NAMES_GO = /^["`](make["`]|(.*[\s/;&])?go(["`]| (build|run|test|tool|generate|install|vet|list)\b))|\.sh["` ]/s;
/** As given to a helper, which may start it from another file or package. */
const GO_COMMAND = /["`]go( |["`],\s*["`])(build|run|test|tool|generate|install|vet|list)\b/;

/**
 * Whether a file may start the go command: it spells one out, imports a library that runs it, or starts programs and
 * names go, make or a shell script.
 */
export function mayRunGo(source: string): boolean {
  if (![GO_COMMAND, RUNS_GO, STARTS_PROGRAMS].some((pattern) => pattern.test(source))) return false;
  const spans = spansIn(source);
  if (spans === 'unknown') return true;
  const literals = spans.filter(({ kind }) => kind === 'string').map(({ start, end }) => source.slice(start, end));
  const has = (pattern: RegExp): boolean => literals.some((literal) => pattern.test(literal));
  return GO_COMMAND.test(literals.join()) || has(RUNS_GO) || (has(STARTS_PROGRAMS) && has(NAMES_GO));
}
