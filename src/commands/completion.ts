import type { Invocation } from '../cli/command-line.js';
import { type CommandName, OPTION_NAMES, OPTIONS, SUBCOMMANDS } from '../cli/config/options.js';
import { PAGES } from '../cli/pages.js';
import type { Tools } from '../cli/setup.js';
import { UserError } from '../shared/util/errors.js';

/** It reads no configuration, since a shell runs it at its start, in whatever folder. */
export function completionCommand({ words }: Invocation, { terminal }: Tools): number {
  const script = Object.entries(SCRIPTS).find(([shell]) => shell === words.join(' ').toLowerCase())?.[1];
  if (!script) throw new UserError(`name one shell: gotriage completion ${Object.keys(SCRIPTS).join('|')}`);
  terminal.data(script());
  return 0;
}

/** What a shell needs to know of one option. */
interface Flag {
  name: string;
  meaning: string;
  /** An optional value is only ever given after "=". */
  value: 'none' | 'optional' | 'required';
  choices: string[];
  isPath: boolean;
}

const COMMANDS: CommandName[] = ['test', ...SUBCOMMANDS];

const SCRIPTS: Record<string, () => string> = { bash, zsh, fish };

function flagsOf(command: CommandName): Flag[] {
  const own = OPTION_NAMES.filter((name) => OPTIONS[name].commands.includes(command)).map((name): Flag => {
    const { meaning, placeholder = '', bare, isPath = false } = OPTIONS[name];
    const choices =
      placeholder === 'BOOL' ? ['true', 'false'] : placeholder.includes('|') ? placeholder.split('|') : [];
    const value = placeholder === '' ? 'none' : bare === undefined ? 'required' : 'optional';
    return { name, meaning, value, choices, isPath };
  });
  const plain = (name: string, meaning: string): Flag => ({ name, meaning, value: 'none', choices: [], isPath: false });
  return [...own, plain('help', 'show the help'), plain('version', 'show the version')];
}

/** The fixed words that a command takes, such as a shell's name. */
function wordsOf(command: CommandName): string[] {
  const { usage } = PAGES[command];
  return usage.includes('|') ? (usage.replace('[options]', '').match(/\b[a-z]+\b/g) ?? []) : [];
}

function bash(): string {
  const cases = COMMANDS.map((command) => {
    const flags = flagsOf(command).map(({ name, value }) => `--${name}${value === 'required' ? '=' : ''}`);
    return `    ${command}) flags='${flags.join(' ')}' words='${wordsOf(command).join(' ')}' ;;`;
  });
  const choices = new Map(
    COMMANDS.flatMap(flagsOf).flatMap(({ name, choices: some }) => (some.length > 0 ? [[name, some.join(' ')]] : [])),
  );
  return `# Load with: source <(gotriage completion bash)
_gotriage() {
  local line=\${COMP_LINE:0:COMP_POINT} command=test flags words
  # Bash breaks words at "=", so the whole one is taken from the line.
  local word=\${line##*[[:space:]]}
  case \${COMP_WORDS[1]} in ${SUBCOMMANDS.join('|')}) ((COMP_CWORD > 1)) && command=\${COMP_WORDS[1]} ;; esac
  case $command in
${cases.join('\n')}
  esac
  ((COMP_CWORD == 1)) && words='${SUBCOMMANDS.join(' ')}'
  case $word in
${[...choices].map(([name, some]) => `    --${name}=*) words='${some}' word=\${word#*=} ;;`).join('\n')}
    -*=*) words= ;;
    -*) words=$flags ;;
  esac
  # With no match, bash completes the names of files.
  COMPREPLY=($(compgen -W "$words" -- "$word"))
  [[ \${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _gotriage gotriage
`;
}

function zsh(): string {
  const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
  const spec = ({ name, meaning, value, choices, isPath }: Flag): string => {
    const action = choices.length > 0 ? `(${choices.join(' ')})` : isPath ? '_files' : ' ';
    const [joint, rest] = {
      none: ['', ''],
      optional: ['=-', `::${name}:${action}`],
      required: ['=', `:${name}:${action}`],
    }[value];
    return quoted(`--${name}${joint}[${meaning.replace(/[[\]\\:]/g, '\\$&')}]${rest}`);
  };
  const cases = COMMANDS.map((command) => {
    const words = wordsOf(command);
    const specs = [...flagsOf(command).map(spec), ...(words.length > 0 ? [`'1:word:(${words.join(' ')})'`] : [])];
    return `    ${command}) specs=(\n${specs.map((one) => `      ${one}\n`).join('')}    ) ;;`;
  });
  return `#compdef gotriage
# Load with: source <(gotriage completion zsh)
_gotriage() {
  local command=test
  local -a specs subcommands=(
${SUBCOMMANDS.map((name) => `    ${quoted(`${name}:${PAGES[name].summary}`)}`).join('\n')}
  )
  if ((CURRENT > 2)) && [[ $words[2] == (${SUBCOMMANDS.join('|')}) ]]; then
    command=$words[2]
    shift words
    ((CURRENT--))
  elif ((CURRENT == 2)) && [[ $PREFIX != [-./]* ]]; then
    _describe command subcommands && return
  fi
  case $command in
${cases.join('\n')}
  esac
  _arguments $specs '*:package or file:_files'
}
if [[ $funcstack[1] == _gotriage ]]; then _gotriage "$@"; else compdef _gotriage gotriage; fi
`;
}

function fish(): string {
  const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const lines = COMMANDS.flatMap((command) => {
    const start = `complete -c gotriage -n '${command === 'test' ? 'not ' : ''}__fish_seen_subcommand_from ${command === 'test' ? SUBCOMMANDS.join(' ') : command}'`;
    const words = wordsOf(command);
    const flags = flagsOf(command).map(({ name, meaning, value, choices, isPath }) => {
      const takes = value === 'required' ? (isPath ? ' -r -F' : ' -x') : choices.length > 0 ? ' -f' : '';
      return `${start} -l ${name}${takes}${choices.length > 0 ? ` -a '${choices.join(' ')}'` : ''} -d ${quoted(meaning)}`;
    });
    return [...flags, ...(words.length > 0 ? [`${start} -a '${words.join(' ')}'`] : [])];
  });
  const commands = SUBCOMMANDS.map(
    (name) =>
      `complete -c gotriage -n 'test (count (commandline -opc)) = 1' -a ${name} -d ${quoted(PAGES[name].summary)}`,
  );
  return `# Load with: gotriage completion fish | source\n${[...commands, ...lines].join('\n')}\n`;
}
