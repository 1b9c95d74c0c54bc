import { GOTESTSUM_FORMAT_NAMES } from '../../../cli/gotestsum.js';
import { bypassesTriage, type GoArguments, parseGoArguments } from '../../../go/arguments.js';
import { flagThatTestsNothing, valueOf } from '../../../go/flags.js';
import { FORMATS, JUNIT_NAMES } from '../../../shared/model/settings.js';
import { unique } from '../../../shared/util/collections.js';
import { UserError } from '../../../shared/util/errors.js';
import { findUnknown, hasExpansion, unmark, unquote } from './shell.js';

export type Translation = { options: string[]; words: string[]; lost: string[] } | { why: string; runsNoTests?: true };

/** gotestsum's options that take a value, and our name for each that we have. */
const VALUE_OPTIONS = new Map<string, string | null>([
  ['f', 'format'],
  ['format', 'format'],
  ['junitfile', 'junitfile'],
  ['jsonfile', 'jsonfile'],
  ['max-fails', 'max-fails'],
  ['post-run-command', 'post-run-command'],
  ['rerun-fails-max-failures', 'rerun-failed-max-failures'],
  ['junitfile-testsuite-name', 'junitfile-names'],
  ['junitfile-testcase-classname', 'junitfile-names'],
  ['packages', null],
  ['format-icons', null],
  ['hide-summary', null],
  ['no-summary', null],
  ['jsonfile-timing-events', null],
  ['junitfile-project-name', null],
  ['rerun-fails-report', null],
]);

const ALWAYS_SO = ['rerun-fails-run-root-test', 'rerun-fails-abort-on-data-race', 'ignore-non-json-output-lines'];

/** The words of `go test ...` or of gotestsum as ours. Null for any other command. */
export function translateCommand(words: string[]): Translation | null {
  const [program = '', verb, tool = ''] = words.map(unquote);
  // richgo and gotest only colour Go's text.
  if (program === 'gotest') return checkGoWords({ options: [], words: words.slice(1), lost: [] });
  if (/^(rich)?go$/.test(program) && verb === 'test') {
    return checkGoWords({ options: [], words: words.slice(2), lost: [] });
  }
  if (/(^|\/)gotestsum(\.exe)?$/.test(program) && verb !== 'tool') return translateGotestsum(words.slice(1));
  const runsTool = program === 'go' && (verb === 'tool' || verb === 'run');
  return runsTool && /^(gotest\.tools\/)?gotestsum(@|$)/.test(tool) ? translateGotestsum(words.slice(3)) : null;
}

function translateGotestsum(given: string[]): Translation {
  const rest = [...given];
  const options: string[] = [];
  const packages: string[] = [];
  const lost: string[] = [];
  // Its options end at "--", or at the first word that is none.
  while (rest[0]?.startsWith('-')) {
    const word = rest.shift() ?? '';
    if (word === '--') break;
    const [, name = '', attached] = /^--?([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const value = attached ?? (VALUE_OPTIONS.has(name) ? rest.shift() : undefined);
    if (name === 'raw-command' || name === 'watch') return { why: `it has --${name}` };
    if (name === 'packages') {
      packages.push(...(hasExpansion(value ?? '') ? [unquote(value ?? '')] : unquote(value ?? '').split(/\s+/)));
      continue;
    }
    const ours = translateOption(name, value);
    if (ours) options.push(...ours);
    else lost.push(`gotestsum's ${unmark(attached === undefined && value ? `${word} ${value}` : word)}`);
  }
  // "$FLAGS -- ./..." may hide more options of its own.
  if (rest.slice(1).includes('--') && !rest.includes('-args')) {
    return { why: `${rest[0]} may hold options of gotestsum` };
  }
  if (rest.length === 0 && packages.length === 0) packages.push('./...');
  const end = rest.includes('-args') ? rest.indexOf('-args') : rest.length;
  const words = [...rest.slice(0, end), ...packages, ...rest.slice(end)];
  return checkGoWords({ options: unique(options), words, lost });
}

/** Null if we have nothing like it. */
export function translateOption(name: string, value: string | undefined): string[] | null {
  if (findUnknown(value ?? '') !== undefined) return null;
  if (name === 'rerun-fails') return [value === undefined ? '--rerun-failed' : `--rerun-failed=${value}`];
  if (ALWAYS_SO.includes(name)) return value === undefined ? [] : null;
  const ours = VALUE_OPTIONS.get(name);
  if (!ours || value === undefined) return null;
  const plain = unquote(value);
  if (ours === 'format' && !FORMATS.some((format) => format === plain)) {
    return GOTESTSUM_FORMAT_NAMES.get(plain) ?? null;
  }
  if (ours === 'junitfile-names' && !JUNIT_NAMES.some((known) => known === plain)) return null;
  return [`--${ours}=${value}`];
}

function checkGoWords(translation: Exclude<Translation, { why: string }>): Translation {
  const { words } = translation;
  const unknown = findUnknown(words.join(' '));
  if (unknown !== undefined) return { why: `init cannot work out ${unknown}` };
  const args = parseWords(words);
  if (!args) return { why: 'a flag lacks its value' };
  // Beside -bench, a -run such as XXX or NONE is meant to match no test.
  const onlyBenchmarks =
    valueOf(args.flags, 'bench') !== undefined && !/Test|Example|^\.\*?$/.test(valueOf(args.flags, 'run') ?? '.');
  if (bypassesTriage(args) || flagThatTestsNothing(args.flags) || onlyBenchmarks) {
    return { why: 'it fuzzes, benchmarks or only builds, which leaves nothing to triage', runsNoTests: true };
  }
  // With no package Go tests this folder, where --touched would take the whole repository.
  const hasPackages = args.packages.length > 0 || words.some(hasExpansion);
  return hasPackages ? translation : { ...translation, words: ['.', ...words] };
}

/** Null if Go would refuse them. */
export function parseWords(words: string[]): GoArguments | null {
  try {
    return parseGoArguments(words.map(unquote));
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}
