import type { Step } from '../shared/model/evidence.js';
import { isBenchmark } from '../shared/util/test-name.js';
import { type GoArguments, type Job, withoutOutputs } from './arguments.js';
import { type GoFlag, isForwarded, isOn, OUTPUT_FLAGS, parseGoFlagsVariable, spell, valueOf } from './flags.js';
import { exactPattern, fitsInArgument, runPattern, skippable, skipPattern } from './run-pattern.js';

/** A first pass's arguments together with GOFLAGS, which can supply any of them. */
export interface TestFlags {
  args: GoArguments;
  inherited: GoFlag[];
  /** The seed that -shuffle chose for the package. */
  seed: string | null;
}

/** One process's part of a package's tests, and where it may write. */
export interface TestSelection extends Pick<Step, 'tests' | 'skip'> {
  mode: OutputMode;
  benchmarks: boolean;
  coverProfile: string | null;
  outputDir: string;
}

/** How the test binary reports: framed for -json, as plain `go test`, or as plain `go test -v`. */
export type OutputMode = 'json' | 'plain' | 'verbose';

// A -v beside -json turns Go's framing off, which loses results.
const MODE_FLAGS: Record<OutputMode, string[]> = { json: [], plain: ['-v=false'], verbose: ['-v=true'] };
const SET_PER_RUN = new Set('json v run skip count shuffle failfast bench a work x artifacts'.split(' '));

/** With -work Go leaves each test binary for the re-runs. Unlike -o, it costs no link and keeps the result cache. */
export function firstPassCommand({ flags, packages, binary }: GoArguments, mode: OutputMode): string[] {
  const kept = flags.filter(({ name }) => name !== 'v' && name !== 'json').map(spell);
  return ['test', '-json', '-work', ...MODE_FLAGS[mode], ...kept, ...packages, ...binaryWords(binary)];
}

export function stepCommand(testFlags: TestFlags, selection: TestSelection, target: string[]): string[] {
  return [
    ...['test', '-json', ...MODE_FLAGS[selection.mode]],
    ...[...buildFlags(testFlags), ...selectingFlags(testFlags, selection)].map(spell),
    ...target,
    ...binaryWords(withoutOutputs(testFlags.args.binary)),
  ];
}

/** Links the binary that `stepCommand` would, and has `true` run in its place. -c would link a different one. */
export function buildCommand(testFlags: TestFlags, target: string[]): string[] {
  return ['test', '-json', '-work', ...buildFlags(testFlags).map(spell), '-count=1', '-exec=true', ...target];
}

/** The arguments that Go would give the binary for `stepCommand`. */
export function binaryArguments(testFlags: TestFlags, selection: TestSelection, coverDir: string | null): string[] {
  const given = [...steadyFlags(allFlags(testFlags)), ...selectingFlags(testFlags, selection)].filter(isForwarded);
  return [
    '-test.paniconexit0',
    ...(coverDir ? [`-test.gocoverdir=${coverDir}`] : []),
    '-test.v=test2json',
    ...(valueOf(given, 'timeout') === undefined ? ['-test.timeout=10m0s'] : []),
    ...(selection.mode === 'plain' ? ['-test.v=false'] : []),
    ...given.map(({ name, value }) => `-test.${name}=${value ?? 'true'}`),
    ...withoutOutputs(testFlags.args.binary),
  ];
}

/** Null if one command line can name a step's tests. Otherwise the nearest that it can, which runs more, never fewer. */
export function widened(
  testFlags: TestFlags,
  { tests, skip }: Pick<Step, 'tests' | 'skip'>,
): Pick<Step, 'tests' | 'skip'> | null {
  const all = allFlags(testFlags);
  const fits = tests === null || fitsInArgument(runPattern(tests, valueOf(all, 'run') ?? ''));
  const kept = skippable(skip, valueOf(all, 'skip') ?? '');
  return fits && kept.length === skip.length ? null : { tests: fits ? tests : null, skip: [...kept] };
}

function selectingFlags(testFlags: TestFlags, selection: TestSelection): GoFlag[] {
  const all = allFlags(testFlags);
  const [run = '', shuffle, bench] = ['run', 'shuffle', 'bench'].map((name) => valueOf(all, name));
  const values = {
    count: valueOf(all, 'count') ?? '1',
    run: selection.tests ? runPattern(selection.tests, run) || '^$' : run,
    skip: skipPattern(selection.skip, valueOf(all, 'skip') ?? ''),
    shuffle: shuffle ? (testFlags.seed ?? shuffle) : null,
    failfast: isOn(all, 'failfast') ? 'false' : null,
    bench: bench ? (selection.benchmarks ? bench : '') : null,
    coverprofile: selection.coverProfile,
    artifacts: isOn(all, 'artifacts') ? 'true' : null,
    outputdir: isOn(all, 'artifacts') || valueOf(all, 'outputdir') ? selection.outputDir : null,
  };
  return Object.entries(values).flatMap(([name, value]) => (value === null ? [] : { name, value }));
}

/** The words after `go test` with which a person runs these functions, or with null the whole package. */
export function reproduceWords(testFlags: TestFlags, functions: string[] | null, count: number | undefined): string[] {
  const { flags } = testFlags.args;
  const [run = '', skip, shuffle] = ['run', 'skip', 'shuffle'].map((name) => valueOf(flags, name));
  const benchmarks = functions?.filter(isBenchmark).map((name) => name.replace(/-\d+$/, '')) ?? [];
  const pattern = benchmarks.length > 0 ? '^$' : functions ? runPattern(functions, run) : run;
  // A shard's list of the other shards' tests says nothing about a test that is named.
  const showsSkip = skip && (functions === null || skip.includes('/'));
  return [
    `-count=${Math.max(Number(valueOf(allFlags(testFlags), 'count') ?? 1) || 1, count ?? 1)}`,
    ...steadyFlags(flags)
      .filter(({ name }) => name !== 'p' && !name.startsWith('cover'))
      .map(spell),
    ...((testFlags.seed ?? shuffle) ? [`-shuffle=${testFlags.seed ?? shuffle}`] : []),
    ...(pattern ? ['-run', pattern] : []),
    ...(showsSkip ? ['-skip', skip] : []),
    ...(benchmarks.length > 0 ? ['-bench', exactPattern(benchmarks)] : []),
  ];
}

export function plainMode({ flags }: GoArguments): OutputMode {
  return isOn(flags, 'v') ? 'verbose' : 'plain';
}

export function binaryWords(binary: readonly string[]): string[] {
  return binary.length > 0 ? ['-args', ...binary] : [];
}

export function allFlags({ inherited, args }: Pick<TestFlags, 'inherited' | 'args'>): GoFlag[] {
  return [...inherited, ...args.flags];
}

export function flagsOfJob({ env, args }: Pick<Job, 'env' | 'args'>): GoFlag[] {
  return allFlags({ inherited: parseGoFlagsVariable(env.GOFLAGS ?? ''), args });
}

/** Go keeps no result for a run with -count, or for one that names no package. */
export function usesResultCache(job: Job): boolean {
  return job.args.packages.length > 0 && valueOf(flagsOfJob(job), 'count') === undefined;
}

function buildFlags(testFlags: TestFlags): GoFlag[] {
  return [
    ...steadyFlags(testFlags.args.flags),
    // The command line wins over GOFLAGS, so an empty value switches an inherited output off.
    ...testFlags.inherited.filter(({ name }) => OUTPUT_FLAGS.has(name)).map(({ name }) => ({ name, value: '' })),
    ...(valueOf(allFlags(testFlags), 'coverprofile') ? [{ name: 'cover', value: null }] : []),
  ];
}

function steadyFlags(flags: readonly GoFlag[]): GoFlag[] {
  return flags.filter(({ name }) => !SET_PER_RUN.has(name) && !OUTPUT_FLAGS.has(name));
}
