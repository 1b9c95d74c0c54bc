import type { Step } from '../model/evidence.js';
import { isBenchmark } from '../model/test-name.js';
import { type GoArguments, withoutOutputs } from './arguments.js';
import { type GoFlag, isOn, OUTPUT_FLAGS, spell, valueOf } from './flags.js';
import { exactPattern, inBatches, runPattern, skipPattern } from './run-pattern.js';

/** A first pass's arguments together with GOFLAGS, which can supply any of them. */
export interface Selector {
  args: GoArguments;
  inherited: GoFlag[];
  /** The seed that -shuffle chose for the package. */
  seed: string | null;
}

export interface StepFiles {
  /** Keeping the binary lets later runs skip the link. */
  binary: string | null;
  coverProfile: string | null;
  outputDir: string | null;
}

/** How the test binary reports: framed for -json, as plain `go test`, or as plain `go test -v`. */
export type Voice = 'json' | 'plain' | 'verbose';

// A -v beside -json turns Go's framing off, which loses results.
const VOICES: Record<Voice, string[]> = { json: [], plain: ['-v=false'], verbose: ['-v=true'] };
const SET_PER_RUN = new Set('json v run skip count shuffle failfast bench a work x artifacts'.split(' '));

export function firstPassCommand({ flags, packages, binary }: GoArguments, voice: Voice): string[] {
  const kept = flags.filter(({ name }) => name !== 'v' && name !== 'json').map(spell);
  return ['test', '-json', ...VOICES[voice], ...kept, ...packages, ...binaryWords(binary)];
}

export function stepCommand(
  selector: Selector,
  step: Step,
  voice: Voice,
  files: StepFiles,
  target: string[],
): string[] {
  const all = allFlags(selector);
  // The first pass may have listed more tests than fit; those left off only run once more.
  const [skip = []] = inBatches(step.skip, (name) => exactPattern([name]));
  const bench = step.purpose === 'rest' ? valueOf(all, 'bench') : '';
  return [
    'test',
    '-json',
    ...VOICES[voice],
    ...buildWords(selector, files),
    `-count=${valueOf(all, 'count') ?? 1}`,
    `-run=${step.tests ? runPattern(step.tests, valueOf(all, 'run') ?? '') : (valueOf(all, 'run') ?? '')}`,
    `-skip=${skipPattern(skip, valueOf(all, 'skip') ?? '')}`,
    ...(valueOf(all, 'shuffle') ? [`-shuffle=${selector.seed ?? valueOf(all, 'shuffle')}`] : []),
    ...(isOn(all, 'failfast') ? ['-failfast=false'] : []),
    ...(valueOf(all, 'bench') ? [`-bench=${bench}`] : []),
    ...(files.coverProfile ? [`-coverprofile=${files.coverProfile}`] : []),
    ...(files.outputDir && (isOn(all, 'artifacts') || valueOf(all, 'outputdir'))
      ? [`-outputdir=${files.outputDir}`]
      : []),
    ...target,
    ...binaryWords(withoutOutputs(selector.args.binary)),
  ];
}

/** Builds the binary that `stepCommand` would, and runs nothing. */
export function buildCommand(selector: Selector, files: StepFiles, target: string[]): string[] {
  return ['test', '-c', ...buildWords(selector, files), ...target];
}

/** The words after `go test` with which a person runs these functions, or with null the whole package. */
export function reproduceWords(selector: Selector, functions: string[] | null, count: number | undefined): string[] {
  const { flags } = selector.args;
  const [run = '', skip, shuffle] = ['run', 'skip', 'shuffle'].map((name) => valueOf(flags, name));
  const benchmarks = functions?.filter(isBenchmark).map((name) => name.replace(/-\d+$/, '')) ?? [];
  const pattern = benchmarks.length > 0 ? '^$' : functions ? runPattern(functions, run) : run;
  // A shard's list of the other shards' tests says nothing about a test that is named.
  const showsSkip = skip && (functions === null || skip.includes('/'));
  return [
    `-count=${Math.max(Number(valueOf(allFlags(selector), 'count') ?? 1) || 1, count ?? 1)}`,
    ...steadyFlags(flags)
      .filter(({ name }) => name !== 'p' && !name.startsWith('cover'))
      .map(spell),
    ...((selector.seed ?? shuffle) ? [`-shuffle=${selector.seed ?? shuffle}`] : []),
    ...(pattern ? ['-run', pattern] : []),
    ...(showsSkip ? ['-skip', skip] : []),
    ...(benchmarks.length > 0 ? ['-bench', exactPattern(benchmarks)] : []),
  ];
}

export function binaryWords(binary: readonly string[]): string[] {
  return binary.length > 0 ? ['-args', ...binary] : [];
}

export function allFlags({ inherited, args }: Pick<Selector, 'inherited' | 'args'>): GoFlag[] {
  return [...inherited, ...args.flags];
}

function buildWords(selector: Selector, { binary }: StepFiles): string[] {
  return [
    ...steadyFlags(selector.args.flags).map(spell),
    // The command line wins over GOFLAGS, so an empty value switches an inherited output off.
    ...selector.inherited.filter(({ name }) => OUTPUT_FLAGS.has(name)).map(({ name }) => `-${name}=`),
    ...(valueOf(allFlags(selector), 'coverprofile') ? ['-cover'] : []),
    ...(binary ? [`-o=${binary}`] : []),
    // Go strips a test binary unless -o keeps it, and debug information slows the link.
    ...(binary && valueOf(allFlags(selector), 'ldflags') === undefined ? ['-ldflags=-s -w'] : []),
  ];
}

function steadyFlags(flags: readonly GoFlag[]): GoFlag[] {
  return flags.filter(({ name }) => !SET_PER_RUN.has(name) && !OUTPUT_FLAGS.has(name));
}
