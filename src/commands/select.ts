import type { Invocation } from '../cli/command-line.js';
import { goCommand, openChange, sinceGreen } from '../cli/environment.js';
import { setUp, type Setup, type Tools } from '../cli/setup.js';
import { VERSION } from '../cli/version.js';
import type { Change } from '../git/change.js';
import { type GoCommand, parseGoArguments } from '../go/arguments.js';
import { refuseOldGoOnPath } from '../go/version.js';
import { removeOutputs } from '../report/destination.js';
import { inert } from '../report/formats/escape.js';
import type { Paint } from '../report/formats/terminal/screen.js';
import { choosePackages, describeSelection } from '../select/choose-packages.js';
import { SCHEMA_VERSION } from '../shared/model/report.js';
import type { Listener } from '../shared/model/results.js';
import type { SelectedPackage, Selection } from '../shared/model/selection.js';
import { writeOutput } from '../shared/system/output.js';
import { findDescriptor } from '../shared/system/output-path.js';
import { UserError } from '../shared/util/errors.js';

export async function selectCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const { terminal } = tools;
  const setup = await setUpSelecting(invocation, tools);
  removeOutputs(setup.outputs);
  const { selection } = await select(setup, []);
  const report = { schemaVersion: SCHEMA_VERSION, gotriageVersion: VERSION, selection };
  for (const { file } of setup.outputs) {
    await writeOutput(file, `${JSON.stringify(report, null, 2)}\n`, tools.lifetime.signal);
  }
  const paths = selection.packages.map((target) => `${target.package}\n`);
  // The explanation is for people, and goes with the other remarks.
  if (setup.settings.options.why) terminal.write(explainSelection(selection, terminal.paint));
  const isOutputTaken = setup.outputs.some(({ file }) => findDescriptor(file) === 1);
  if (!isOutputTaken && !(setup.settings.options.why && process.stdout.isTTY)) terminal.data(paths.join(''));
  return 0;
}

export function setUpSelecting(invocation: Invocation, tools: Tools): Promise<Setup> {
  tools.terminal.speakOnStderr();
  return setUp(invocation, tools, parseGoArguments(invocation.words).chdir);
}

/** What `select` and `plan` share. Unlike a test run, they follow the change unless told not to. */
export async function select(
  setup: Setup,
  timingFiles: string[],
): Promise<{ command: GoCommand; change: Change; selection: Selection }> {
  const {
    invocation,
    terminal,
    root,
    project,
    settings: { options, sources, origins },
    lifetime: { signal },
  } = setup;
  const args = parseGoArguments(invocation.words);
  if (args.strays.length > 0) {
    throw new UserError(`name all packages together: Go would not take ${args.strays[0]} for one`);
  }
  refuseOldGoOnPath(process.env);
  const listener: Listener = (event) => event.type === 'noted' && terminal.note(event.text);
  const command = goCommand(setup.cwd, args, options);
  const change = openChange({ root, command, options, signal, isSelecting: true, timingFiles });
  await change.requireExplicitBase(origins.base);
  const reach = sources.touched ? options.touched : 'affected';
  const inLegs = invocation.command === 'plan';
  const selection = await choosePackages({
    project,
    command,
    change,
    reach,
    inLegs,
    sinceGreen: sinceGreen(options),
    signal,
  });
  // After a signal Go's and git's failures would pass for reasons to select everything.
  signal.throwIfAborted();
  describeSelection(selection, listener);
  return { command, change, selection };
}

/** For `select --why`: each package's changed file and import chain, then the files that selected nothing. */
function explainSelection({ packages, idleFiles }: Selection, paint: Paint): string {
  const selected = packages.flatMap((entry) => [
    paint.bold(inert(entry.package)),
    ...reasonsFor(entry).map((line) => `  ${inert(line)}`),
  ]);
  const idle = idleFiles.map(({ file, why }) => `  ${inert(`${file}: ${why}`)}`);
  const heading =
    idle.length === 0 ? [] : [...(selected.length > 0 ? [''] : []), paint.bold('changed, but selected nothing')];
  return [...selected, ...heading, ...idle].map((line) => `${line}\n`).join('');
}

function reasonsFor({ file, why, chain }: SelectedPackage): string[] {
  // Why everything is selected is said once, in the summary.
  if (file === null) return [];
  // The package is the subject of `why`, and "it" is the file.
  const reason = / it\b/.test(why) ? why.replace(/ it\b/, () => ` ${file}`) : `${why} (${file})`;
  return [reason, ...(chain.length > 1 ? [chain.join(' → ')] : [])];
}
