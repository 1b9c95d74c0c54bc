import type { Report } from '../model/report.js';
import { writeFileAtomically } from '../system/output-file.js';
import type { Setup } from './setup.js';

type Render = (report: Report) => string | Iterable<string>;

const RENDERERS: Record<'report' | 'junitfile' | 'markdownfile' | 'htmlfile', () => Promise<Render>> = {
  report: async () => (await import('../report/json.js')).jsonReport,
  junitfile: async () => (await import('../report/junit.js')).junitReport,
  markdownfile: async () => (await import('../report/markdown.js')).markdownReport,
  htmlfile: async () => (await import('../report/html/page.js')).htmlReport,
};

/** One function for each file that the options ask for. */
export function fileWriters(report: Report, setup: Setup): (() => Promise<void>)[] {
  const { options } = setup.settings;
  const writers = Object.entries(RENDERERS).flatMap(([option, load]) => {
    const file = options[option as keyof typeof RENDERERS];
    return file === null ? [] : [async () => writeFileAtomically(file, (await load())(report))];
  });
  const dir = options['flakiness-output-dir'];
  return dir === null
    ? writers
    : [...writers, async () => (await import('./flakiness.js')).writeFlakiness(dir, report, setup)];
}
