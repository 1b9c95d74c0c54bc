import type { CommandName } from './config/options.js';
import { wrap } from '../report/formats/terminal/screen.js';
import type { Invocation } from './command-line.js';
import { optionsOverview } from './overview.js';
import { defineCommands } from './program.js';
import { SUBCOMMANDS } from './split-arguments.js';

interface Page {
  usage: string;
  summary: string;
  description: string;
  examples: [command: string, remark: string][];
}

export const PAGES: Record<CommandName, Page> = {
  test: {
    usage: '[options] [go test flags] [packages] [-args ...]',
    summary: 'test, triage and print the verdict',
    description:
      'Runs go test, re-runs what fails, compares what still fails with the base commit, and ends with GREEN or RED and the reason.',
    examples: [
      ['gotriage ./...', 'in place of go test ./...'],
      ['gotriage --touched -race', 'only what the change reaches'],
      ['gotriage --watch', 'again on each save'],
    ],
  },
  select: {
    usage: '[options] [go build flags] [packages]',
    summary: 'print the packages that the change reaches',
    description: 'Prints the import paths of the packages that the change since the base can affect, one a line.',
    examples: [
      ['gotriage select --why', 'with the file and the import chain'],
      ['gotriage select -tags=e2e ./api/...', 'among some packages'],
    ],
  },
  plan: {
    usage: '[options] [go build flags] [packages]',
    summary: 'split those packages into legs, as JSON',
    description:
      'Splits the packages that the change reaches into legs for parallel CI jobs, and prints the plan as JSON.',
    examples: [
      ['gotriage plan --legs=4 > plan.json', 'four even legs'],
      ["gotriage plan --legs=4 --timings='old/*.json'", 'balanced by earlier reports'],
      ['gotriage --plan=plan.json --leg=rest-1', 'run one leg'],
    ],
  },
  merge: {
    usage: '[options] REPORT...',
    summary: "give one verdict from the legs' reports",
    description:
      "Gives one verdict from the legs' JSON reports. A leg that is missing, repeated, interrupted, unreadable or from another commit is red.",
    examples: [
      ['gotriage merge --plan=plan.json legs/*.json', 'the verdict of the plan'],
      ['gotriage merge --labels=linux,windows *.json', 'of a matrix'],
    ],
  },
  history: {
    usage: '[options] [PATTERN | add REPORT... | push [REMOTE] | pull [REMOTE]]',
    summary: 'show which tests fail, what they cost and who owns them',
    description:
      'Shows the tests that failed in the runs of the last 90 days, the costliest first. PATTERN is a regular expression on "package test".',
    examples: [
      ['gotriage history --since=14d store', 'two weeks of one package'],
      ['gotriage history --htmlfile=history.html', 'as a page, with charts'],
      ['gotriage history add reports/*.json', 'record earlier runs'],
      ['gotriage history push', 'share them through git'],
      ['gotriage history pull', "fetch the team's"],
    ],
  },
  blame: {
    usage: '[options] [go test flags] [packages] [-args ...]',
    summary: 'find the commit at which each failing test broke',
    description:
      'For each test that fails at HEAD, finds the first commit where it fails in that way. It works in a temporary worktree, and exits with 1 if a failure is left without its commit.',
    examples: [
      ['gotriage blame ./cart', 'no good commit is needed'],
      ['gotriage blame --good=v1.4.0 -run TestTotal ./cart', 'but one helps'],
      ['gotriage blame -count=50 -run TestSave ./store', 'a flaky test'],
    ],
  },
  stress: {
    usage: '[options] [go test flags] [packages] [-args ...]',
    summary: 'run tests again and again, and give their failure rate',
    description:
      'Builds once, runs the tests again and again on every core, one process each time, and gives the failure rate and each cause. With --base it samples the base too.',
    examples: [
      ['gotriage stress -run TestSave ./store', '100 runs'],
      ['gotriage stress --for=2m -race -shuffle=on ./store', 'races and orders'],
      ['gotriage stress --base=main -run TestSave ./store', 'prove a fix'],
    ],
  },
  init: {
    usage: '[options]',
    summary: 'write a configuration, a workflow and a make target',
    description:
      'Writes .gotriage.yml and a GitHub workflow, and adds a test-touched target to the Makefile. It never overwrites.',
    examples: [
      ['gotriage init', 'one job'],
      ['gotriage init --legs=4', 'four jobs side by side'],
      ['gotriage init --package=tools/gotriage.tgz', 'from a committed tarball'],
    ],
  },
  completion: {
    usage: 'bash|zsh|fish',
    summary: 'print a script that completes commands and options',
    description: 'Prints a script with which a shell completes the commands, the options and their values.',
    examples: [
      ['gotriage completion fish | source', 'in config.fish'],
      ['source <(gotriage completion bash)', 'in .bashrc'],
      ['source <(gotriage completion zsh)', 'in .zshrc, after compinit'],
    ],
  },
};

const CLOSING = `
An option --a-b is also the variable GOTRIAGE_A_B and the key a-b in
.gotriage.yml. A flag beats a variable, which beats the file.

Exit codes: 0 green, 1 red, 2 gotriage could not do its job, 128+n signal n.
`;

const WIDEST_PAGE = 100;
/** One longer option would squeeze the meanings of all the others. */
const WIDEST_TERM = 26;

const BRIEF_TERM = 20;

export function helpFor({ command, words }: Pick<Invocation, 'command' | 'words'>, columns: number): string {
  const width = Math.min(columns, WIDEST_PAGE);
  return command === 'test' && !words.includes('all') ? overview(width) : fullHelp(command, width);
}

/** Two screens, with what most people come for on the first. */
function overview(width: number): string {
  const { usage, description } = PAGES.test;
  const commands = SUBCOMMANDS.map((name) => `  ${name.padEnd(BRIEF_TERM)}  ${PAGES[name].summary}`);
  const paragraphs = [
    [`Usage: gotriage ${usage}`, ...wrap(description, width)].join('\n'),
    examplesOf('test'),
    optionsOverview(width, BRIEF_TERM),
    ['Commands, each with its own --help:', ...commands].join('\n'),
    'gotriage --help=all explains every option, and the exit codes.',
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

function fullHelp(name: CommandName, width: number): string {
  const { usage, description } = PAGES[name];
  const commands = defineCommands();
  for (const other of SUBCOMMANDS) commands[other].summary(PAGES[other].summary);
  const command = commands[name].usage(usage).description(description);
  command.configureHelp({
    helpWidth: width,
    subcommandTerm: (subcommand) => subcommand.name(),
    padWidth: () => WIDEST_TERM,
    formatItem(term, termWidth, meaning, helper) {
      const margin = `\n${' '.repeat(termWidth + 4)}`;
      const text = helper.boxWrap(meaning, width - termWidth - 4).replaceAll('\n', margin);
      return `  ${term.length > termWidth ? term + margin : term.padEnd(termWidth + 2)}${text}`;
    },
  });
  return `${command.helpInformation()}\n${examplesOf(name)}\n${CLOSING}`;
}

function examplesOf(name: CommandName): string {
  const { examples } = PAGES[name];
  const widest = Math.max(...examples.map(([example]) => example.length));
  const shown = examples.map(([example, remark]) => `  ${example.padEnd(widest)}  # ${remark}`);
  return ['Examples:', ...shown].join('\n');
}
