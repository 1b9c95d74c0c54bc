import type { HelpConfiguration } from 'commander';
import { wrap } from '../report/formats/terminal/screen.js';
import type { OptionName } from '../shared/model/settings.js';
import { GROUPS, type OptionGroup } from './config/groups.js';
import { type CommandName, OPTION_NAMES, OPTIONS, SUBCOMMANDS, usageOf } from './config/options.js';
import { PAGES } from './pages.js';

const CLOSING = `
An option --a-b is also the variable GOTRIAGE_A_B and the key a-b in
.gotriage.yml. A flag beats a variable, which beats the file.

Exit codes: 0 green, 1 red, 2 gotriage could not do its job, 128+n signal n.
`;

export const WIDEST_PAGE = 100;
/** One longer option would squeeze the meanings of all the others. */
const WIDEST_TERM = 26;

const BRIEF_TERM = 20;

/** Two screens, with what most people come for on the first. */
export function formatOverview(width: number): string {
  const { usage, description } = PAGES.test;
  const commands = SUBCOMMANDS.map((name) => `  ${name.padEnd(BRIEF_TERM)}  ${PAGES[name].summary}`);
  const paragraphs = [
    [`Usage: gotriage ${usage}`, ...wrap(description, width)].join('\n'),
    formatExamples('test'),
    formatOptions(width),
    ['Commands, each with its own --help:', ...commands].join('\n'),
    'gotriage --help=all explains every option, with examples, and the exit codes.',
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

/** The options of a test run in few lines: a line for each that has a `brief`, and the names of the others. */
function formatOptions(width: number): string {
  const own = OPTION_NAMES.filter((name) => OPTIONS[name].commands.includes('test'));
  return Object.entries(GROUPS)
    .flatMap(([group, { title: job }]) => {
      const names = own.filter((name) => OPTIONS[name].group === group);
      const lines = names.flatMap((name) => {
        const { brief } = OPTIONS[name];
        return brief ? `  ${shortUsage(name).padEnd(BRIEF_TERM)}  ${brief}` : [];
      });
      const others = names.flatMap((name) => (OPTIONS[name].brief ? [] : `--${name}`)).join(' ');
      if (lines.length === 0) return others ? wrap(`${job}: ${others}`, width - 2).join('\n  ') : [];
      return [`${job}:`, ...lines, ...(others ? wrap(`also ${others}`, width - 2).map((line) => `  ${line}`) : [])];
    })
    .join('\n');
}

function shortUsage(name: OptionName): string {
  const usage = usageOf(name);
  return usage.includes('|') ? usage.replace(/\[=.*/, '').replace(/=.*/, '=NAME') : usage;
}

/** How commander lays out a command's full help. */
export function helpLayout(width: number): HelpConfiguration {
  return {
    helpWidth: width,
    subcommandTerm: (subcommand) => subcommand.name(),
    padWidth: () => WIDEST_TERM,
    formatItem(term, termWidth, meaning, helper) {
      const margin = `\n${' '.repeat(termWidth + 4)}`;
      const text = helper.boxWrap(meaning, width - termWidth - 4).replaceAll('\n', margin);
      return `  ${term.length > termWidth ? term + margin : term.padEnd(termWidth + 2)}${text}`;
    },
  };
}

/** For --help=all: each group of options stands between its introduction and its example. */
export function groupLayout(width: number): HelpConfiguration {
  return {
    formatItemList(heading, items) {
      if (items.length === 0) return [];
      const group = Object.values(GROUPS).find((one) => headingOf(one) === heading);
      const introduction = group?.introduction ? [...wrap(group.introduction, width - 2), ''] : [];
      const example = group?.example.flatMap(([command, remark]) => [`# ${remark}`, `$ ${command}`]);
      return [heading, ...introduction.map(indent), ...items, ...(example ? ['', ...example.map(indent)] : []), ''];
    },
  };
}

export function headingOf({ title }: OptionGroup): string {
  return `${title}:`;
}

function indent(line: string): string {
  return line && `  ${line}`;
}

/** What follows the options in a command's full help. */
export function formatClosing(name: CommandName): string {
  // --help=all has an example in each group instead.
  return `${name === 'test' ? '' : `\n${formatExamples(name)}\n`}${CLOSING.trimEnd()}`;
}

function formatExamples(name: CommandName): string {
  const { examples } = PAGES[name];
  const widest = Math.max(...examples.map(([example]) => example.length));
  const shown = examples.map(([example, remark]) => `  ${example.padEnd(widest)}  # ${remark}`);
  return ['Examples:', ...shown].join('\n');
}
