import { readFlag } from '../go/flags.js';
import { FORMATS, type OptionName } from '../shared/model/settings.js';
import { suggest, UserError } from '../shared/util/errors.js';
import { shellCommand } from '../shared/util/text.js';
import { type CommandName, isOptionName, OPTION_NAMES, OPTIONS, SUBCOMMANDS, usageOf } from './config/options.js';
import { asBoolean } from './config/values.js';
import { GOTESTSUM_FLAGS, GOTESTSUM_FORMATS, GOTESTSUM_TOOLS } from './gotestsum.js';

const RUN_TESTS: CommandName[] = ['test', 'blame', 'stress'];

/** With one dash most of our names could be a test's own flag, such as -config. These could not. */
const ONLY_OURS = /-|^(thorough|touched|watch|slowest|(junit|json|html|markdown)file)$/;

/**
 * Takes our subcommand and options out from among Go's arguments, for commander. It cannot do that itself: it does not
 * know which of Go's flags take a value, and would give ./... to --rerun-failed.
 */
export function splitArguments(argv: readonly string[]): { ours: string[]; words: string[] } {
  const rest = argv[0] === 'help' ? [...argv.slice(1), '--help'] : [...argv];
  const command = SUBCOMMANDS.find((name) => name === rest[0]) ?? 'test';
  if (rest[0] === command) rest.shift();
  else refuseMisspeltCommand(rest);
  const ours: string[] = command === 'test' ? [] : [command];
  const words: string[] = [];
  // Help on anything that is no command is help on all the options.
  if (argv[0] === 'help' && command === 'test' && argv.length > 1) return { ours: ['--help'], words: ['all'] };
  // A glob can make the list long, and taking from its end costs nothing.
  rest.reverse();
  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    const flag = readFlag(word);
    if (word === '--' || flag?.name === 'args') {
      for (let own: string | undefined = word; own !== undefined; own = rest.pop()) words.push(own);
    } else if (!flag || flag.known) {
      words.push(word, ...(flag?.takesNext ? rest.splice(-1) : []));
    } else if (flag.name === 'h' || flag.name === 'help' || word === '--version') {
      ours.push(word === '--version' ? word : '--help');
      if (flag.value === 'all') words.push('all');
    } else if (word.startsWith('--') && isOptionName(flag.name)) {
      ours.push(flag.value === null ? takeValue(flag.name, rest) : word);
    } else {
      if (flag.name === 'f') refuseShortFormat(flag.value ?? rest.at(-1) ?? '');
      refuseNearMiss(word, flag.name, command);
      // Where no test binary could take it, commander refuses it.
      if (RUN_TESTS.includes(command)) words.push(word);
      else ours.push(word.replace(/=.*/s, ''));
    }
  }
  for (const word of ours) if (word.startsWith('--format=')) refuseTheirFormat(word.slice('--format='.length));
  return { ours, words };
}

/** With any other value -f is a flag of the tests. */
function refuseShortFormat(value: string): void {
  refuseTheirFormat(value);
  if (FORMATS.some((format) => format === value)) throw new UserError(`unknown option -f; write --format=${value}`);
}

function refuseTheirFormat(value: string): void {
  const advice = GOTESTSUM_FORMATS.get(value);
  if (advice) throw new UserError(`${value} is a format of gotestsum; ${advice}`);
}

/** One word, as in --base=main, so that a value is never taken for an option. */
function takeValue(name: OptionName, reversedRest: string[]): string {
  const next = reversedRest.at(-1);
  if (OPTIONS[name].bare !== undefined) {
    if (next === undefined || !looksLikeValueOf(name, next)) return `--${name}`;
    throw new UserError(`--${name} takes its value after "=": write --${name}=${shellCommand([next])}`);
  }
  const flag = readFlag(next ?? '');
  if (next === undefined || next === '--' || flag?.known || (flag && isOptionName(flag.name))) {
    throw new UserError(`--${name} needs a value, as in ${usageOf(name)}`);
  }
  reversedRest.pop();
  return `--${name}=${next}`;
}

function looksLikeValueOf(name: OptionName, word: string): boolean {
  if (name === 'issue') return /^[^-].*\s/s.test(word) || /^(?!(all|std|work)$)\w[^./]*$/.test(word);
  return (
    /^-?\d+$/.test(word) || asBoolean(word) !== undefined || (name === 'touched' && /^(affected|direct)$/i.test(word))
  );
}

function refuseNearMiss(word: string, name: string, command: CommandName): void {
  const typed = word.replace(/=.*/s, '');
  const runsTests = RUN_TESTS.includes(command);
  const twoDashes = word.startsWith('--');
  const isOurs =
    isOptionName(name) && (ONLY_OURS.test(name) || (command !== 'test' && OPTIONS[name].commands.includes(command)));
  // Commander suggests a name only for two dashes, and never sees what may be a flag of the tests.
  const near = twoDashes === runsTests ? suggest(name, OPTION_NAMES) : !twoDashes && isOurs && name;
  const advice = (twoDashes && GOTESTSUM_FLAGS.get(name)) || (near && `did you mean --${near}?`);
  const escape = runsTests ? ' (a flag of your tests can go after -args)' : '';
  if (advice) throw new UserError(`unknown option ${typed}; ${advice}${escape}`);
}

function refuseMisspeltCommand([word = '', next = '']: string[]): void {
  const advice = word === 'tool' && GOTESTSUM_TOOLS.get(next);
  if (advice) throw new UserError(`tool ${next} is a command of gotestsum; ${advice}`);
  const near = /^[a-z]+$/i.test(word) && suggest(word, SUBCOMMANDS);
  if (near) throw new UserError(`unknown command "${word}"; did you mean ${near}?`);
}
