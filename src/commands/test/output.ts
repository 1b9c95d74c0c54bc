import type { GoArguments } from '../../go/arguments.js';
import { allFlags } from '../../go/command-line.js';
import { isOn, parseGoFlagsVariable, valueOf } from '../../go/flags.js';
import { modulePathAt } from '../../go/module.js';
import type { Listener } from '../../shared/model/results.js';
import { inertJson } from '../../report/formats/escape.js';
import { testPrinter } from '../../report/formats/terminal/formats.js';
import type { GoTextStyle } from '../../report/formats/terminal/go-text.js';
import type { Output } from '../../run/first-pass.js';
import { openWriter } from '../../shared/system/output.js';
import type { Writer } from '../../shared/system/output-file.js';
import { readingAhead } from '../annotate/read-ahead.js';
import type { Setup } from '../../cli/setup.js';

const CHOOSE_PACKAGES = ['stdin', 'touched', 'leg', 'shard', 'all-modules', 'last-failed', 'watch'] as const;

export interface RunOutput extends Output {
  /** The file of --jsonfile, still under its draft name. */
  events: Writer | null;
  hasLiveLine: boolean;
}

/** Where a run's events go as they come. */
export function openOutput(setup: Setup, args: GoArguments): RunOutput {
  const { terminal, lifetime, settings } = setup;
  const { jsonfile } = settings.options;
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
  return {
    listener: readingAhead(setup, screenListener(setup, args, live)),
    hooks,
    events,
    hasLiveLine: live !== null,
  };
}

function screenListener(setup: Setup, args: GoArguments, live: Listener | null): Listener {
  const { terminal, settings, lifetime, cwd } = setup;
  const print = testPrinter(
    isOn(args.flags, 'json') ? 'quiet' : settings.options.format,
    goStyle(setup, args),
    terminal,
    modulePathAt(cwd),
  );
  return (event) => {
    // What a cancelled run says as it dies would read as failures.
    if (settings.options.watch && lifetime.signal.aborted) return;
    live?.(event);
    if (event.type === 'noted') terminal.note(event.text);
    else print(event);
  };
}

function goStyle({ settings: { options } }: Setup, args: GoArguments): GoTextStyle {
  const flags = allFlags({ inherited: parseGoFlagsVariable(process.env.GOFLAGS ?? ''), args });
  const namesPackages = args.packages.length > 0 || CHOOSE_PACKAGES.some((name) => options[name]);
  const showsPrints = !namesPackages || Boolean(valueOf(flags, 'bench'));
  return { detail: isOn(flags, 'v') ? 'everything' : showsPrints ? 'prints' : 'packages', closingFail: namesPackages };
}
