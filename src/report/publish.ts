import { findModulePath } from '../go/module.js';
import type { Report } from '../shared/model/report.js';
import type { Writer } from '../shared/system/output-file.js';
import { messageOf } from '../shared/util/errors.js';
import { type Destination, withdrawUnlessComplete } from './destination.js';
import { verdictLine } from './formats/terminal/verdict-line.js';
import { writeReports } from './report-files.js';

export interface Leftovers {
  /** What gotriage has already failed to do. */
  errors: string[];
  /** The raw events, still under their draft name. */
  events: Writer | null;
}

/** A report as it was handed out, and what gotriage failed to do. */
export interface Delivery {
  report: Report;
  errors: string[];
}

/** Gives the report to everything that wants it, and returns the exit code. No reporter's failure stops another. */
export async function publish(
  report: Report,
  destination: Destination,
  leftovers: Leftovers = { errors: [], events: null },
): Promise<number> {
  return sayVerdict(await deliver(report, destination, leftovers), destination);
}

/** All of `publish` but the last line. */
export async function deliver(decided: Report, destination: Destination, leftovers: Leftovers): Promise<Delivery> {
  const {
    terminal,
    uploads,
    settings: { options },
  } = destination;
  const { report, errors } = await writeFiles(decided, destination, leftovers.events);
  terminal.freshLine();
  if (options.slowest > 0) {
    const { slowestText } = await import('./formats/slowest-tests.js');
    terminal.write(slowestText(report, options.slowest, findModulePath(destination.cwd), terminal.paint));
  }
  if (destination.renderFindings) {
    terminal.write(destination.renderFindings());
  } else if (report.findings.length > 0) {
    const { findingsText } = await import('./formats/terminal/findings.js');
    terminal.write(findingsText(report, terminal, options.format));
  }
  terminal.closeFence();
  if (uploads['flakiness-upload'] && !report.interrupted) {
    await (await import('./flakiness.js')).uploadFlakiness(report, destination);
  }
  if (uploads.issue !== false || options.comment || process.env.GITHUB_ACTIONS === 'true') {
    await (await import('./github/publish.js')).publishToGitHub(report, destination);
  }
  return { report, errors: [...leftovers.errors, ...errors] };
}

/** Prints the last line, with a `remark` at its end, and returns the exit code. From then on no signal changes that. */
export async function sayVerdict(
  { report, errors }: Delivery,
  { terminal, lifetime }: Pick<Destination, 'terminal' | 'lifetime'>,
  remark?: string,
): Promise<number> {
  for (const error of errors) terminal.error(error);
  const end = remark ?? (errors.length > 0 && !report.interrupted ? 'exit 2, see the error above' : '');
  terminal.write(`\n${verdictLine(report, terminal.paint)}${end && ` · ${end}`}\n`);
  await terminal.flush();
  if (!report.interrupted) lifetime.complete();
  return errors.length > 0 ? 2 : report.verdict === 'green' ? 0 : 1;
}

/** A signal that comes meanwhile changes nothing, unless it keeps a report from its reader. Then the run is red. */
async function writeFiles(report: Report, destination: Destination, events: Writer | null): Promise<Delivery> {
  const { lifetime, outputs } = destination;
  const keepFiles = report.verdict === 'green' ? withdrawUnlessComplete(outputs, lifetime) : null;
  const commitEvents = async (): Promise<string[]> => (await events?.commit(), []);
  const errors = (await Promise.all([commitEvents().catch(messageOf), writeReports(report, destination, true)])).flat();
  const interrupted = lifetime.stoppedBy;
  if (errors.length === 0 || interrupted === null || report.interrupted) return { report, errors };
  const reason = `stopped by ${interrupted} before its reports were delivered`;
  const stopped: Report = { ...report, verdict: 'red', reason, interrupted };
  await writeReports(stopped, destination, false);
  keepFiles?.();
  return { report: stopped, errors };
}
