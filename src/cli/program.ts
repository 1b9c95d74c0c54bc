import { Command, Option } from 'commander';
import { type CommandName, OPTION_NAMES, OPTIONS, usageOf } from './config/options.js';
import type { OptionName } from '../shared/model/settings.js';
import type { Invocation } from './command-line.js';
import { JOBS } from './overview.js';
import { SUBCOMMANDS } from './split-arguments.js';

type Request = Pick<Invocation, 'command' | 'wants' | 'options'>;

/** Takes what `splitArguments` found to be ours. Values stay text, since a variable or a key can give them too. */
export function parseOwnArguments(ours: readonly string[]): Request {
  const request: Request = { command: 'test', wants: 'run', options: [] };
  const commands = defineCommands();
  for (const [name, command] of Object.entries(commands)) {
    command.action(() => void (request.command = name as CommandName));
    for (const wanted of ['help', 'version'] as const) command.on(`option:${wanted}`, () => (request.wants = wanted));
    // Events keep each occurrence, and keep --no-base an option of its own and not the negation of --base.
    for (const option of OPTION_NAMES) {
      command.on(`option:${option}`, (text: string | null) =>
        request.options.push({ name: option, text: text ?? OPTIONS[option].bare ?? '', origin: `--${option}` }),
      );
    }
  }
  commands.test.parse(ours, { from: 'user' });
  return request;
}

/** The test run is the program itself, and the others are its subcommands. */
export function defineCommands(): Record<CommandName, Command> {
  const program = new Command('gotriage').exitOverride().enablePositionalOptions().helpCommand(false).helpOption(false);
  const subcommands = SUBCOMMANDS.map((name) => [name, withOptions(program.command(name), name)]);
  return { test: withOptions(program, 'test'), ...Object.fromEntries(subcommands) } as Record<CommandName, Command>;
}

/** Another command's option is hidden but accepted, so that it earns a warning that says where it belongs. */
function withOptions(command: Command, name: CommandName): Command {
  const isOwn = (option: OptionName): boolean => OPTIONS[option].commands.includes(name);
  for (const option of OPTION_NAMES) {
    const { group } = OPTIONS[option];
    command.addOption(isOwn(option) ? optionOf(option).helpGroup(`${JOBS[group]}:`) : optionOf(option).hideHelp());
  }
  return command.optionsGroup('Other:').option('-h, --help', 'show this help').option('--version', 'show the version');
}

function optionOf(name: OptionName): Option {
  const { meaning, shownDefault, bare } = OPTIONS[name];
  const description = shownDefault ? `${meaning} (default: ${shownDefault})` : meaning;
  const option = new Option(`--${name} ${bare === undefined ? '<value>' : '[value]'}`, description);
  return Object.assign(option, { flags: usageOf(name) });
}
