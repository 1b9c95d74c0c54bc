import path from 'node:path';
import type { HistoryForIssue } from '../history/annotate/table.js';
import type { OptionName, Options, Settings } from '../shared/model/settings.js';
import { displayPath, tryStat } from '../shared/system/files.js';
import type { Lifetime } from '../shared/system/lifetime.js';
import { removeOutput } from '../shared/system/output-file.js';
import { findDescriptor, writtenPath } from '../shared/system/output-path.js';
import { UserError } from '../shared/util/errors.js';
import type { Screen } from './formats/terminal/screen.js';

/** The options that send a run's result to a service, and so make its token a secret that tests must not see. */
export type Uploads = Pick<Options, 'issue' | 'flakiness-upload'>;

/** Where a report goes, and who hears of what went wrong on the way. */
export interface Destination {
  cwd: string;
  settings: Pick<Settings, 'options' | 'sources'>;
  outputs: OutputOption[];
  terminal: Screen & Record<'note' | 'error', (text: string) => void> & { closeFence(): void; flush(): Promise<void> };
  lifetime: Lifetime;
  warn: (text: string) => void;
  uploads: Uploads;
  readHistory: () => Promise<HistoryForIssue>;
  /** What to print in place of the findings that --format gives. */
  renderFindings?: () => string;
}

const FILE_OPTIONS = ['report', 'junitfile', 'jsonfile', 'markdownfile', 'htmlfile', 'coverage-output'] as const;

export interface OutputOption {
  name: OptionName;
  file: string;
}

/** The files that the options ask for. */
export function outputOptions(options: Options): OutputOption[] {
  const dir = options['flakiness-output-dir'];
  const named = [
    ...FILE_OPTIONS.map((name) => ({ name, file: options[name] })),
    { name: 'flakiness-output-dir' as const, file: dir && path.join(dir, 'report.json') },
  ];
  return named.flatMap(({ name, file }) => (file ? { name, file } : []));
}

/**
 * Refuses, before any test runs, an output that another would replace or be mixed with. It returns the standard stream
 * that an output takes for itself, if one does. With `printsData` the command has already taken standard output.
 */
export function checkOutputs(outputs: OutputOption[], printsData: boolean): 1 | 2 | null {
  const owners = new Map<string | number, string>(printsData ? [[1, '-json']] : []);
  for (const { name, file } of outputs) {
    if (path.basename(file) === '-') {
      throw new UserError(`--${name} needs a file; for standard output name /dev/stdout`);
    }
    const place = findDescriptor(file) ?? writtenPath(file);
    if (typeof place === 'string' && tryStat(place)?.isCharacterDevice()) continue;
    if (owners.has(place)) {
      throw new UserError(`${owners.get(place)} and --${name} would both write ${displayPath(file)}`);
    }
    owners.set(place, `--${name}`);
  }
  if (owners.has(1) && owners.has(2)) {
    const takers = `${owners.get(1)} and ${owners.get(2)}`;
    throw new UserError(`${takers} take standard output and error, and the verdict needs one of them; name a file`);
  }
  return owners.has(1) ? 1 : owners.has(2) ? 2 : null;
}

/** Before the work begins: however it then ends, even by SIGKILL, an earlier run's report cannot pass for its own. */
export function removeOutputs(outputs: OutputOption[], inputs: readonly string[] = []): void {
  for (const { file } of outputs) if (!inputs.includes(writtenPath(file))) removeOutput(file);
}

/** An exit by force, as on a second signal, must not leave green reports beside its code. Returns what cancels it. */
export function withdrawUnlessComplete(outputs: OutputOption[], lifetime: Lifetime): () => void {
  return lifetime.onCleanUp(() => lifetime.isComplete || removeOutputs(outputs));
}
