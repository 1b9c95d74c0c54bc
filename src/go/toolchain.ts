import type { Exit } from '../shared/model/results.js';
import type { Environment } from '../shared/model/settings.js';
import { capture, type Command, type Readers, runCommand } from '../shared/system/process.js';
import { UserError } from '../shared/util/errors.js';
import { firstLine } from '../shared/util/text.js';
import { type GoFlag, LOADING_FLAGS, parseGoFlagsVariable, spell } from './flags.js';
import { LineSplitter } from './testjson/line-splitter.js';
import type { RecorderOptions } from './testjson/package-recorder.js';
import { StreamParser, type StreamResult } from './testjson/stream-parser.js';
import { refuseOldGo } from './version.js';

/** Where and how to run the go command. */
export interface GoContext {
  cwd: string;
  env: Environment;
  signal: AbortSignal;
}

/** Go takes its working directory from PWD if that is right, so a stale one must not stay. */
export function goContext(cwd: string, env: Environment, signal: AbortSignal): GoContext {
  return { cwd, env: { ...env, PWD: cwd }, signal };
}

export interface StreamHooks {
  /** Gets whole lines of the raw stream, so that several processes can share one file. */
  onLine?: ((line: string) => void) | undefined;
  /** Returns a promise while whoever reads our output is behind. */
  holdBack?: (() => Promise<void> | undefined) | undefined;
}

export interface GoTestRun extends StreamResult {
  exit: Exit;
}

export function runGoTest(
  args: string[],
  command: Omit<Command, 'file' | 'args'>,
  options: RecorderOptions & Pick<Readers, 'onSpawn'>,
  hooks: StreamHooks = {},
): Promise<GoTestRun> {
  return readEvents(command.signal, options, hooks, (readers) =>
    runCommand({ file: 'go', args, ...command }, { ...readers, onSpawn: options.onSpawn }),
  );
}

/** Reads the events that `produce` writes, as `go test -json` does. */
export async function readEvents(
  signal: AbortSignal,
  options: RecorderOptions,
  hooks: StreamHooks,
  produce: (readers: Readers) => Promise<Exit>,
): Promise<GoTestRun> {
  const parser = new StreamParser(options);
  const lines = hooks.onLine && new LineSplitter(hooks.onLine);
  const noteStop = (): void => parser.noteStop();
  signal.addEventListener('abort', noteStop);
  const exit = await produce({
    stdout: (chunk) => {
      lines?.push(chunk);
      parser.pushStdout(chunk);
      return hooks.holdBack?.();
    },
    stderr: (chunk) => parser.pushStderr(chunk),
  }).finally(() => signal.removeEventListener('abort', noteStop));
  lines?.end();
  // After our own signal Go's exit says nothing about the tests.
  return { ...parser.finish(signal.aborted ? 'a signal' : exit), exit };
}

/** Go's standard output; a failure is the user's to fix. */
async function askGo(args: string[], site: GoContext): Promise<string> {
  const { exit, stdout, stderr } = await capture({ file: 'go', args, ...site });
  const complaint = stderr
    .split('\n')
    .filter((line) => !line.startsWith('go: downloading'))
    .join('\n')
    // As in "errors parsing go.mod:", where the next line has the error.
    .replace(/:\n\s*/, ': ');
  if (exit !== 0) throw new GoFailure(`go ${args[0]} failed: ${firstLine(complaint) || `exit ${exit}`}`);
  return stdout;
}

/** The go command ran and refused, as opposed to being absent. */
export class GoFailure extends UserError {}

export interface GoEnvironment {
  flags: GoFlag[];
  /** Absolute paths; empty where there is none. */
  workFile: string;
  modFile: string;
  goRoot: string;
  /** GOCACHE and GOMODCACHE. */
  caches: Record<string, string>;
  /** Such as "go1.26.3". */
  version: string;
  /** It builds for this machine's own system and processor. */
  isNative: boolean;
}

const CACHES = ['GOCACHE', 'GOMODCACHE'];
const VARIABLES = [...'GOFLAGS GOWORK GOMOD GOROOT GOVERSION GOOS GOARCH GOHOSTOS GOHOSTARCH'.split(' '), ...CACHES];

/** A go command that fails here has failed its tests too, which says why; the values are then empty. */
export async function readGoEnvironment(site: GoContext): Promise<GoEnvironment> {
  const values = JSON.parse(await askGo(['env', '-json', ...VARIABLES], site).catch(onGoFailure('{}'))) as Environment;
  refuseOldGo(values.GOVERSION ?? '');
  return {
    flags: parseGoFlagsVariable(values.GOFLAGS ?? ''),
    workFile: values.GOWORK === 'off' ? '' : (values.GOWORK ?? ''),
    modFile: values.GOMOD ?? '',
    goRoot: values.GOROOT ?? '',
    caches: Object.fromEntries(CACHES.flatMap((name) => (values[name] ? [[name, values[name]]] : []))),
    version: values.GOVERSION ?? '',
    isNative: values.GOOS === values.GOHOSTOS && values.GOARCH === values.GOHOSTARCH,
  };
}

/** The environment with GOFLAGS as Go will see it, since `go env -w` can set it too. */
export async function addGoFlags(site: GoContext): Promise<Environment> {
  const flags = site.env.GOFLAGS || (await askGo(['env', 'GOFLAGS'], site).catch(onGoFailure(''))).trim();
  return flags ? { ...site.env, GOFLAGS: flags } : site.env;
}

export function onGoFailure<Value>(fallback: Value): (error: unknown) => Value {
  return (error) => {
    if (error instanceof GoFailure) return fallback;
    throw error;
  };
}

/** `go list -json` with the test run's own tags. Naming the fields makes it several times cheaper. */
export async function goList<Entry>(
  fields: readonly (keyof Entry & string)[],
  words: readonly string[],
  flags: readonly GoFlag[],
  site: GoContext,
): Promise<Entry[]> {
  const loading = flags.filter(({ name }) => LOADING_FLAGS.has(name)).map(spell);
  const text = await askGo(['list', '-e', `-json=${fields.join(',')}`, ...loading, ...words], site);
  // Go prints one object after another, and only their outer braces start a line.
  return JSON.parse(`[${text.replaceAll('\n}\n{', '\n},{')}]`) as Entry[];
}
