import { OPTION_NAMES, OPTIONS, type OptionSpec, usageOf } from './config/options.js';
import type { OptionName } from '../shared/model/settings.js';
import { wrap } from '../report/formats/terminal/screen.js';

/** The jobs that options serve, the main one first. */
export const JOBS: Record<OptionSpec<unknown>['group'], string> = {
  Triage: 'Find out whose fault a failure is',
  Desk: 'Fix a test',
  Selection: 'Choose packages',
  Output: 'Show and save results',
  History: 'Remember flaky tests',
  Blame: 'Find the commit that broke a test',
  Stress: 'Run tests again and again',
  Legs: 'Spread over CI jobs',
  Other: 'Other',
};

/** The options of a test run in few lines: a line for each that has a `brief`, and the names of the others. */
export function optionsOverview(width: number, termWidth: number): string {
  const own = OPTION_NAMES.filter((name) => OPTIONS[name].commands.includes('test'));
  return Object.entries(JOBS)
    .flatMap(([group, job]) => {
      const names = own.filter((name) => OPTIONS[name].group === group);
      const lines = names.flatMap((name) => {
        const { brief } = OPTIONS[name];
        return brief ? `  ${shortUsage(name).padEnd(termWidth)}  ${brief}` : [];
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
