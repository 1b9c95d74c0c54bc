import { findModulePath } from '../go/module.js';
import type { Report } from '../shared/model/report.js';
import type { OptionName } from '../shared/model/settings.js';
import { piecesOf } from '../shared/system/output-file.js';
import { findDescriptor } from '../shared/system/output-path.js';
import { isStream, writeOutput } from '../shared/system/output.js';
import { messageOf } from '../shared/util/errors.js';
import { nameInModule, shortName } from '../shared/util/posix-path.js';
import type { Destination } from './destination.js';
import { inertJson } from './formats/escape.js';

type Content = string | Iterable<string>;

const RENDERERS: Record<
  'report' | 'junitfile' | 'markdownfile' | 'htmlfile',
  (to: Destination) => Promise<(report: Report) => Content>
> = {
  report: async () => (await import('./formats/json.js')).jsonReport,
  junitfile: async ({ settings, cwd }) => {
    const { junitReport } = await import('./formats/junit.js');
    const style = settings.options['junitfile-names'];
    const module = findModulePath(cwd);
    const names = { full: undefined, relative: (name: string) => nameInModule(name, module), short: shortName };
    // Jenkins's xUnit plugin refuses a case with a file or a line.
    return (report) => junitReport(report, names[style], !process.env.JENKINS_URL);
  },
  markdownfile: async () => (await import('./formats/markdown.js')).markdownReport,
  htmlfile: async () => (await import('./formats/html/page.js')).htmlReport,
};

/** Writes what the options ask for, side by side so that no reader waits for another. It returns what went wrong. */
export async function writeReports(report: Report, destination: Destination, withStreams: boolean): Promise<string[]> {
  const { options } = destination.settings;
  const writes = Object.entries(RENDERERS).map(async ([option, load]) => {
    const file = options[option as keyof typeof RENDERERS];
    if (file === null || (!withStreams && isStream(file))) return;
    const content = (await load(destination))(report);
    await writeReport(option, file, content, destination);
  });
  const dir = options['flakiness-output-dir'];
  if (dir !== null) writes.push(import('./flakiness.js').then((own) => own.writeFlakiness(dir, report, destination)));
  return (await Promise.allSettled(writes)).flatMap((end) => (end.status === 'rejected' ? messageOf(end.reason) : []));
}

/** For a command that gives no verdict: each of its outputs, from what `renderers` has for that option. */
export async function writeResults(
  renderers: Partial<Record<OptionName, () => Content | Promise<Content>>>,
  destination: Pick<Destination, 'terminal' | 'lifetime' | 'outputs'>,
): Promise<void> {
  const writes = destination.outputs.map(async ({ name, file }) => {
    const content = await renderers[name]?.();
    if (content === undefined) return;
    await writeReport(name, file, content, destination);
  });
  for (const end of await Promise.allSettled(writes)) if (end.status === 'rejected') throw end.reason;
}

async function writeReport(
  option: string,
  file: string,
  content: Content,
  { terminal, lifetime }: Pick<Destination, 'terminal' | 'lifetime'>,
): Promise<void> {
  // After 2>&1, what has been said must not land in the middle of the report.
  if (findDescriptor(file) !== null) await terminal.flush();
  await writeOutput(file, option === 'report' ? forLogs(file, content) : content, lifetime.signal);
}

/** Standard output may be a CI log. */
function* forLogs(file: string, json: Content): Generator<string> {
  const isLogged = findDescriptor(file) !== null;
  for (const piece of piecesOf(json)) yield isLogged ? inertJson(piece) : piece;
}
