import { Command, CommanderError, Option } from 'commander';
import type { OptionName } from '../shared/model/settings.js';
import { UserError } from '../shared/util/errors.js';
import { GROUPS } from './config/groups.js';
import { type CommandName, type GivenOption, OPTION_NAMES, OPTIONS, SUBCOMMANDS, usageOf } from './config/options.js';
import { formatClosing, formatOverview, groupLayout, headingOf, helpLayout, WIDEST_PAGE } from './help.js';
import { PAGES } from './pages.js';
import { VERSION } from './version.js';

/** Where the help and the version go. */
export interface Screen {
  columns: number;
  write(text: string): void;
}

/**
 * Gives commander what `splitArguments` found to be ours, and returns what `act` does; null after the help or the
 * version. The test run is the program itself, and the others are its subcommands.
 */
export function runProgram<Result>(
  ours: readonly string[],
  act: (command: CommandName, options: GivenOption[]) => Result,
  screen: Screen,
  wantsFullHelp: boolean = false,
): Result | null {
  const width = Math.min(screen.columns, WIDEST_PAGE);
  const program = new Command('gotriage')
    .enablePositionalOptions()
    .helpCommand(false)
    .configureHelp(helpLayout(width))
    .configureOutput({ writeOut: (text) => screen.write(text), outputError: () => {} })
    .exitOverride();
  let result: Result | null = null;
  let chosen: CommandName = 'test';
  program.hook('preSubcommand', (_, subcommand) => void (chosen = subcommand.name() as CommandName));
  for (const name of [...SUBCOMMANDS, 'test'] as const) {
    const command = name === 'test' ? program : program.command(name);
    const given = defineOptions(command, name, name === 'test' && wantsFullHelp);
    const { usage, summary, description } = PAGES[name];
    command.usage(usage).summary(summary).description(description);
    command.action(() => void (result = act(name, given)));
    if (name !== 'test' || wantsFullHelp) command.addHelpText('after', () => formatClosing(name));
  }
  program.configureHelp(
    wantsFullHelp ? { ...helpLayout(width), ...groupLayout(width) } : { formatHelp: () => formatOverview(width) },
  );
  try {
    program.parse(ours, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) throw toUserError(error, chosen);
  }
  return result;
}

/**
 * Returns the list that parsing fills. Values stay text, since a variable or a key can give them too. Another command's
 * option is accepted, and hidden but for --help=all, so that it earns a warning that says where it belongs.
 */
function defineOptions(command: Command, name: CommandName, showsAll: boolean): GivenOption[] {
  const given: GivenOption[] = [];
  for (const option of OPTION_NAMES) {
    const { group, commands, bare = '' } = OPTIONS[option];
    const defined = createOption(option, name);
    command.addOption(
      showsAll || commands.includes(name) ? defined.helpGroup(headingOf(GROUPS[group])) : defined.hideHelp(),
    );
    // Events keep each occurrence, and keep --no-base an option of its own and not the negation of --base.
    command.on(`option:${option}`, (text: string | null) =>
      given.push({ name: option, text: text ?? bare, origin: `--${option}` }),
    );
  }
  command.optionsGroup(headingOf(GROUPS.Other)).version(VERSION, '--version', 'show the version');
  command.helpOption('-h, --help', 'show this help');
  return given;
}

function createOption(name: OptionName, command: CommandName): Option {
  const { meaning, shownDefault, bare, commands } = OPTIONS[name];
  const owners = commands.includes(command) ? '' : `for ${commands.join(' and ')}: `;
  const description = `${owners}${meaning}${shownDefault ? ` (default: ${shownDefault})` : ''}`;
  const option = new Option(`--${name} ${bare === undefined ? '<value>' : '[value]'}`, description);
  return Object.assign(option, { flags: usageOf(name) });
}

/** In one line, as all our errors are: "unknown option --lgs; did you mean --legs?". */
function toUserError({ message }: CommanderError, command: CommandName): UserError {
  const [, problem = message, near] = /^error: (.*?)(?:\n\(Did you mean (.*)\))?$/s.exec(message) ?? [];
  const advice = near ? `did you mean ${near}` : `see gotriage ${command === 'test' ? '' : `${command} `}--help`;
  return new UserError(`${problem.replace(/'(.*)'/s, '$1')}; ${advice}`);
}
