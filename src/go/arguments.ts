import type { Target } from '../shared/model/selection.js';
import type { Environment } from '../shared/model/settings.js';
import { UserError } from '../shared/util/errors.js';
import { type GoFlag, isOn, OUTPUT_FLAGS, readFlag, valueOf } from './flags.js';

export interface GoArguments {
  /** The value of -C. */
  chdir: string | null;
  flags: GoFlag[];
  packages: string[];
  /** For the test binary: flags that Go does not know, and all after -args. */
  binary: string[];
  /** Words that look like packages but that Go hands to the test binary. */
  strays: string[];
  unknownFlags: UnknownFlag[];
  /** One of Go's own flags follows a "--" that is not behind -args, where Go no longer reads it. */
  hasFlagAfterDashes?: boolean;
}

/** A flag that Go does not know, without "=", and the word after it, which Go takes for its value. */
export interface UnknownFlag {
  flag: string;
  next: string;
}

/** These decide which tests run and how they report, so gotriage has to see them also after -args. */
const LIFTED_FROM_BINARY = new Set(['run', 'skip', 'v', 'count', 'shuffle', 'failfast', 'bench', 'list', 'fuzz']);

/** Sorts the words of a `go test` command line as Go does. */
export function parseGoArguments(words: readonly string[]): GoArguments {
  const parsed: GoArguments = { chdir: null, flags: [], packages: [], binary: [], strays: [], unknownFlags: [] };
  let packagesClosed = false;
  let mayBeValue = false;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    const flag = readFlag(word);
    const afterBareUnknownFlag = mayBeValue;
    mayBeValue = false;
    if (flag?.name === 'args') return addBinaryWords(parsed, words.slice(at + 1));
    if (word === '--' || (!flag && packagesClosed && !afterBareUnknownFlag)) {
      const rest = words.slice(at);
      return {
        ...parsed,
        binary: [...parsed.binary, ...rest],
        strays: [...parsed.strays, ...rest.filter(looksLikePackage)],
        hasFlagAfterDashes: word === '--' && rest.some((later) => readFlag(later)?.known),
      };
    }
    if (flag?.known) {
      const value = flag.takesNext ? words[++at] : flag.value;
      if (value === undefined) throw new UserError(`the Go flag ${word} needs a value`);
      if (flag.name === 'C') parsed.chdir = value;
      else parsed.flags.push({ name: flag.name, value });
      packagesClosed ||= parsed.packages.length > 0;
    } else if (flag || afterBareUnknownFlag) {
      parsed.binary.push(word);
      if (!flag && word.endsWith('/...')) parsed.strays.push(word);
      else if (!flag) parsed.unknownFlags.push({ flag: words[at - 1] ?? '', next: word });
      packagesClosed = true;
      mayBeValue = flag?.value === null;
    } else {
      parsed.packages.push(word);
    }
  }
  return parsed;
}

function addBinaryWords(parsed: GoArguments, words: readonly string[]): GoArguments {
  const { kept, taken } = takeTestFlags(words, LIFTED_FROM_BINARY);
  return { ...parsed, flags: [...parsed.flags, ...taken], binary: [...parsed.binary, ...kept] };
}

/** The binary's words without those that would make it write the user's profiles again. */
export function withoutOutputs(binary: readonly string[]): string[] {
  return takeTestFlags(binary, OUTPUT_FLAGS).kept;
}

function takeTestFlags(words: readonly string[], wanted: ReadonlySet<string>): { kept: string[]; taken: GoFlag[] } {
  const kept: string[] = [];
  const taken: GoFlag[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    const flag = readFlag(word);
    // The binary stops reading flags at a word that cannot be the value of the one before.
    if (!flag && (word === '--' || readFlag(kept.at(-1) ?? '')?.value !== null)) {
      return { kept: [...kept, ...words.slice(at)], taken };
    }
    if (flag && /^--?test\./.test(word) && wanted.has(flag.name)) {
      taken.push({ name: flag.name, value: flag.takesNext ? (words[++at] ?? '') : flag.value });
    } else {
      kept.push(word);
    }
  }
  return { kept, taken };
}

function looksLikePackage(word: string): boolean {
  return /^\.\.?(\/[^.]*)?$|(^|\/)\.\.\.$/.test(word);
}

/** A run that tests nothing, or that fuzzes, has nothing to triage. */
export function bypassesTriage({ flags }: GoArguments): boolean {
  return isOn(flags, 'c') || isOn(flags, 'n') || Boolean(valueOf(flags, 'list')) || Boolean(valueOf(flags, 'fuzz'));
}

/** A `go test` command line, and where it runs. */
export interface GoCommand {
  /** Absolute, with links resolved. */
  cwd: string;
  env: Environment;
  args: GoArguments;
}

/** One `go test` of the first pass. */
export interface Job extends GoCommand {
  /** Null when Go expands the user's patterns itself. */
  targets: Target[] | null;
  /** The arguments before --last-failed narrowed them to the tests that failed. */
  narrowedFrom?: GoArguments;
}
