import { scanSpans } from './tokens.js';

/**
 * What a file may start. `go` is the go command or a library that builds with it, and `loader` one that only reads
 * packages. `script` is make or a shell script, `computed` a program whose name the file does not spell out, and
 * `other` a program such as git.
 */
export type CommandKind = 'go' | 'script' | 'computed' | 'loader' | 'other';

const BUILDS = /\/(testscript|gotooltest|scripttest|gexec)"/;
const LOADS = /\/(go\/packages|analysistest)"/;
const STARTS_PROGRAMS = /"(os\/exec|golang\.org\/x\/sys\/execabs|gotest\.tools\/(v3\/)?icmd|[^"\s]*\/mage\/sh)"/;
const VERBS = '(build|run|test|tool|generate|install|vet|list|mod)';
/** As given to a helper, which may start it from another file or package. */
const GO_COMMAND = new RegExp(`["\`]go( |["\`],\\s*["\`])${VERBS}\\b`);
const GO_QUESTION = /"go",\s*"(env|version)"/g;
const NAMES_GO = new RegExp(`^["\`](.*[\\s/;&])?go(\\.exe)?(["\`]$| ${VERBS}\\b)`, 's');
const NAMES_VERB = /^"(build|run|test|install|generate|vet)"$/;
const NAMES_SCRIPT = /^["`](g?make|task|just|mage|(ba|z)?sh)["`]|^["`]make |\.(ba)?sh["` ]/;
/** The first argument of a call that starts a program, also where os/exec has another name. */
const PROGRAM =
  /\b(?:\w*[eE]xec\w*|icmd)\.(?:(?:Run)?Command\(|CommandContext\([^,]{1,200},)\s*([^,\n]{1,200})|\b\w*[eE]xec\.Cmd\{/g;

/** One of these stands in every file that `findCommandKind` has an answer for. They are for a quick search. */
export const COMMAND_MARKS: readonly string[] = [
  ...['os/exec"', '/execabs"', '/icmd"', '/mage/sh"', '/testscript"', '/scripttest"', '/gotooltest"', '/gexec"'],
  ...['/go/packages"', '/analysistest"', '"go"', '"go ', '`go '],
];

/** Null for a file that starts no program. */
export function findCommandKind(text: string): CommandKind | null {
  if (![GO_COMMAND, BUILDS, LOADS, STARTS_PROGRAMS].some((pattern) => pattern.test(text))) return null;
  const source = text.replace(GO_QUESTION, '"$1"');
  const spans = scanSpans(source);
  if (spans === 'unknown') return 'go';
  const literals = spans.filter(({ kind }) => kind === 'string').map(({ start, end }) => source.slice(start, end));
  const has = (pattern: RegExp): boolean => literals.some((literal) => pattern.test(literal));
  if (GO_COMMAND.test(literals.join()) || has(BUILDS)) return 'go';
  if (!has(STARTS_PROGRAMS)) return has(LOADS) ? 'loader' : null;
  if (has(NAMES_GO)) return 'go';
  const isComputed = [...source.matchAll(PROGRAM)].some(([, name = '']) => !isKnownProgram(name, source));
  // As in exec.Command(goTool, "build", target).
  if (isComputed && has(NAMES_VERB)) return 'go';
  if (has(NAMES_SCRIPT)) return 'script';
  if (isComputed) return 'computed';
  return has(LOADS) ? 'loader' : 'other';
}

/** It is a literal or the test binary itself, in the call or in the variable that the call names. */
function isKnownProgram(argument: string, source: string): boolean {
  const known = /^("[^"./][^"]*"|"\/[^"]*"|os\.Args\[0\]|os\.Executable\(\)|exec\.LookPath\("[^"]*"\))\s*([);}]|$)/;
  const variable = /^(\w+)\s*(\)|$)/.exec(argument)?.[1];
  if (variable === undefined) return known.test(argument);
  const values = [...source.matchAll(new RegExp(`\\b${variable}(?:, \\w+)? :?= (.*)`, 'g'))];
  return values.length > 0 && values.every(([, value = '']) => known.test(value));
}
