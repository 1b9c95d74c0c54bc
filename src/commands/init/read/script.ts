import { joinPath } from '../../../shared/util/posix-path.js';
import { shorten } from '../../../shared/util/text.js';
import type { Expansion, Part, ScriptPlace } from '../model.js';
import { expandMake } from './make-command.js';
import { findUnknown, hasExpansion, isAssignment, type ShellCommand, splitScript, unmark, unquote } from './shell.js';
import { expandTask } from './taskfile.js';
import { translateCommand } from './test-command.js';

const MOST_CALLERS = 5;
const CHANGES_SHELL = /^(cd|pushd|popd|export|unset|set|source|\.|eval|ulimit|umask|shopt)$/;
/** A script's arguments and its own path would mean something else in a step. */
const NEEDS_OWN_FILE = /\$\{?[\d@*#]|BASH_SOURCE/;
const LOOKS_LIKE_TESTS =
  /\bgo\s+test\b|(?<!install .{0,40})\b(gotestsum|ginkgo)\s|\b(make|task|just|mage)\b[^\n;&|]{0,200}test|test[^\s]{0,100}\.(sh|bash|ps1)\b/;

/** Finds the test commands of a script, also through make, Task and other scripts. Every command ends up in one of the parts. */
export function readScript(script: string, place: ScriptPlace): Part[] {
  const commands = splitScript(script);
  if (!commands || commands.some(mayChangeShell)) {
    return [asSetup([script.trim()], place.state, 'it is more than a list of commands')];
  }
  const parts: Part[] = [];
  let here = place;
  // The commands since the last test, and the state of the shell before them.
  let waiting: string[] = [];
  let stateBefore = place.state;
  for (const command of commands) {
    const found = readCommand(command, here);
    if (!found) {
      waiting.push(command.text);
      here = followState(command, here);
      continue;
    }
    const [first] = found;
    const isDirect = first?.kind === 'test' && first.command.old.length === place.callers.length + 1;
    if (isDirect && findUnknown(waiting.join()) === undefined) first.command.before = [...stateBefore, ...waiting];
    else if (waiting.length > here.state.length - stateBefore.length) parts.push(asSetup(waiting, stateBefore));
    parts.push(...found);
    waiting = [];
    stateBefore = here.state;
  }
  return waiting.length > 0 ? [...parts, asSetup(waiting, stateBefore)] : parts;
}

/** As in `is-windows || export GOFLAGS=-race`. */
function mayChangeShell({ tail }: ShellCommand): boolean {
  return [...tail.matchAll(/\|\|\s*(\S+)/g)].some(([, word = '']) => CHANGES_SHELL.test(word) || isAssignment(word));
}

export function quoteScript(script: string): string {
  return `\`${shorten(
    unmark(script)
      .trim()
      .replace(/\s*\\?\n\s*/g, ' ⏎ '),
    100,
  )}\``;
}

function asSetup(lines: string[], state: string[], why: string = 'init cannot see what it runs'): Part {
  const script = [...state, ...lines].join('\n');
  const unknown = findUnknown(script);
  const what = `${quoteScript(lines.join('\n'))}: ${unknown === undefined ? why : `init cannot work out ${unknown}`}`;
  if (lines.some((line) => LOOKS_LIKE_TESTS.test(line))) return { kind: 'unread', what, script };
  return unknown === undefined ? { kind: 'setup', script } : { kind: 'lost', what };
}

/** Null for a command that runs no tests, as far as init can see. */
function readCommand({ words: all, tail, text }: ShellCommand, place: ScriptPlace): Part[] | null {
  const start = all.findIndex((word) => !isAssignment(word) && !/^(env|time|exec)$/.test(word));
  if (start < 0) return null;
  const variables = all.slice(0, start).filter(isAssignment);
  const words = all.slice(start);
  const old = [...place.callers, unmark(words.join(' '))];
  const lose = (what: string): Part => ({ kind: 'lost', what });
  const lostTail = tail === '' ? [] : [lose(`${quoteScript(tail)} after the tests`)];
  const script = [...place.state, text].join('\n');
  const unread = (why: string): Part[] => [{ kind: 'unread', what: `${quoteScript(text)}: ${why}`, script }];

  const translation = translateCommand(words);
  if (translation) {
    if ('why' in translation) {
      return translation.runsNoTests ? [lose(`${quoteScript(text)}: ${translation.why}`)] : unread(translation.why);
    }
    const unknown = findUnknown([...place.state, ...variables].join());
    if (unknown !== undefined) return unread(`init cannot work out ${unknown}`);
    // Nothing reads the events any more, and they would fill the log.
    const kept = translation.words.filter((word) => tail === '' || word !== '-json');
    const command = { old, before: place.state, variables, options: translation.options, words: kept };
    return [{ kind: 'test', command }, ...translation.lost.map(lose), ...lostTail];
  }

  if (place.dir === null || place.callers.length >= MOST_CALLERS) return null;
  const names = [...place.variables, ...variables.map(nameOfAssignment)];
  const expansion = expandCall(words, place.dir, { ...place, variables: names });
  if (!expansion) return null;
  if ('why' in expansion) return LOOKS_LIKE_TESTS.test(`${text}\n${expansion.why}`) ? unread(expansion.why) : null;
  const inner = [...variables.map((word) => `export ${word}`), ...expansion.state].reduce(
    (before, line) => (splitScript(line) ?? []).reduce((inside, command) => followState(command, inside), before),
    { ...place, callers: old },
  );
  const parts = expansion.scripts.flatMap((line) => readScript(line, inner));
  if (parts.some(({ kind }) => kind === 'test')) return [...parts, ...expansion.lost.map(lose), ...lostTail];
  const hidden = parts.find((part) => part.kind === 'unread');
  return hidden ? unread(`it runs ${hidden.what}`) : null;
}

/** Null unless the command is make, Task, or a script of the repository that names a test command. */
function expandCall(words: string[], dir: string, place: ScriptPlace): Expansion | null {
  const [program = '', ...rest] = words;
  if (program === 'make') return expandMake(rest, dir, place);
  if (program === 'task') return expandTask(rest, dir, place);
  const hasShell = /^(ba)?sh$/.test(program);
  const file = unquote(hasShell ? (rest[0] ?? '') : program);
  const script = hasShell || /^[\w.].*\//.test(file) ? place.readFile(joinPath(dir, file)) : null;
  const [found] = (script ?? '').split('\n').filter((line) => !/^\s*#/.test(line) && LOOKS_LIKE_TESTS.test(line));
  if (script === null || found === undefined) return null;
  const isPlain = /^(?!#!)|^#!.*\b(ba)?sh\b/.test(script) && !NEEDS_OWN_FILE.test(script) && splitScript(script);
  return isPlain
    ? { state: [], scripts: [script], lost: [] }
    : { why: `it is more than a list of commands, and runs ${quoteScript(found)}` };
}

/** The place after a command, which may have changed the folder or the variables. */
function followState({ words, text }: ShellCommand, place: ScriptPlace): ScriptPlace {
  const [program = '', target = ''] = words;
  if (!CHANGES_SHELL.test(program) && !words.every(isAssignment)) return place;
  const isKnown = program === 'cd' && place.dir !== null && /^[^/~-]/.test(target) && !hasExpansion(target);
  return {
    ...place,
    dir: isKnown ? joinPath(place.dir ?? '.', unquote(target)) : /^(cd|pushd|popd)$/.test(program) ? null : place.dir,
    variables: [...place.variables, ...words.filter(isAssignment).map(nameOfAssignment)],
    state: [...place.state, text],
  };
}

function nameOfAssignment(word: string): string {
  return word.slice(0, word.indexOf('='));
}
