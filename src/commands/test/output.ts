import type { Terminal } from '../../cli/terminal.js';
import type { GoCommand, Job } from '../../go/arguments.js';
import { flagsOfJob } from '../../go/command-line.js';
import { isOn, valueOf } from '../../go/flags.js';
import { findModulePath } from '../../go/module.js';
import { inertJson } from '../../report/formats/escape.js';
import { testPrinter } from '../../report/formats/terminal/formats.js';
import type { GoTextStyle } from '../../report/formats/terminal/go-text.js';
import type { Output } from '../../run/first-pass.js';
import type { Listener } from '../../shared/model/results.js';
import type { Options } from '../../shared/model/settings.js';
import type { Lifetime } from '../../shared/system/lifetime.js';
import type { Writer } from '../../shared/system/output-file.js';
import { openWriter } from '../../shared/system/output.js';
import { sum } from '../../shared/util/collections.js';

const CHOOSE_PACKAGES = ['stdin', 'touched', 'leg', 'shard', 'all-modules'] as const;

export interface RunOutput extends Output {
  /** The file of --jsonfile, still under its draft name. */
  events: Writer | null;
  hasLiveLine: boolean;
}

export interface OutputRequest {
  terminal: Terminal;
  lifetime: Lifetime;
  command: GoCommand;
  options: Options;
  /** The caller has chosen the packages. */
  hasScope: boolean;
  isDroppedIfStopped: boolean;
}

/** Where a run's events go as they come. */
export function openOutput(request: OutputRequest): RunOutput {
  const {
    terminal,
    lifetime,
    command: { args },
    options: { jsonfile },
  } = request;
  const wantsEvents = isOn(args.flags, 'json');
  const events = jsonfile === null ? null : openWriter(jsonfile, lifetime.signal);
  lifetime.onCleanUp(() => events?.discard());
  const onLine = (line: string): void => {
    events?.write(`${line}\n`);
    if (wantsEvents) terminal.data(`${inertJson(line)}\n`);
  };
  const holdBack = (): Promise<void> | undefined => terminal.holdBack() ?? events?.holdBack();
  const hooks = { onLine: events || wantsEvents ? onLine : undefined, holdBack };
  terminal.openFence();
  const live = terminal.showProgress();
  return { listener: screenListener(request, live), hooks, events, hasLiveLine: live !== null };
}

function screenListener(request: OutputRequest, live: Listener | null): Listener {
  const { terminal, lifetime, command, options, isDroppedIfStopped } = request;
  const format = isOn(command.args.flags, 'json') ? 'quiet' : options.format;
  const print = testPrinter(format, goStyle(request), terminal, findModulePath(command.cwd));
  return (event) => {
    // What a cancelled run says as it dies would read as failures.
    if (isDroppedIfStopped && lifetime.signal.aborted) return;
    live?.(event);
    if (event.type !== 'noted') print(event);
    else if (!event.isProgress || options.format !== 'brief') terminal.note(event.text);
  };
}

function goStyle({ command: { args }, options, hasScope }: OutputRequest): GoTextStyle {
  const flags = flagsOfJob({ env: process.env, args });
  const namesPackages = hasScope || args.packages.length > 0 || CHOOSE_PACKAGES.some((name) => options[name]);
  const showsPrints = !namesPackages || Boolean(valueOf(flags, 'bench'));
  return { detail: isOn(flags, 'v') ? 'everything' : showsPrints ? 'prints' : 'packages', closingFail: namesPackages };
}

/** A run that is over by then needs no total, and pays nothing for one. */
const PATIENCE_MS = 500;

/** Tells the live line how many packages there are. Where Go expands the patterns, that takes a `go list`. */
export function countPackages(jobs: Job[], listener: Listener, lifetime: Lifetime): void {
  const tell = async (): Promise<void> => {
    const { listJob } = await import('../../go/packages.js');
    const sizeOf = async (job: Job): Promise<number> =>
      job.targets?.length ?? (await listJob(job, lifetime.signal)).dirs.size;
    listener({ type: 'packagesCounted', total: sum(await Promise.all(jobs.map(sizeOf))) });
  };
  // The line does without a total, and the run itself reports whatever keeps Go from listing.
  const timer = setTimeout(() => void tell().catch(() => {}), jobs.every(({ targets }) => targets) ? 0 : PATIENCE_MS);
  lifetime.onCleanUp(() => clearTimeout(timer));
}
