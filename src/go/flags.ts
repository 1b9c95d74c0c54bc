const names = (list: string): ReadonlySet<string> => new Set(list.split(' '));

const COMMAND_SWITCHES = names('a asan buildvcs c cover json linkshared modcacherw msan n race trimpath work x');
const COMMAND_VALUES = names(
  'C asmflags buildmode compiler covermode coverpkg debug-actiongraph debug-runtime-trace debug-trace exec gccgoflags ' +
    'gcflags installsuffix ldflags mod modfile o overlay p pgo pkgdir tags toolexec vet',
);
// Go hands these to the test binary, and also takes them as -test.NAME.
const TEST_SWITCHES = names('artifacts benchmem failfast fullpath short v');
const TEST_VALUES = names(
  'bench benchtime blockprofile blockprofilerate count coverprofile cpu cpuprofile fuzz fuzzminimizetime fuzztime list ' +
    'memprofile memprofilerate mutexprofile mutexprofilefraction outputdir parallel run shuffle skip timeout trace',
);

/** Flags that write the user's files, so only the first pass may have them. */
export const OUTPUT_FLAGS = names(
  'blockprofile coverprofile cpuprofile memprofile mutexprofile trace o outputdir debug-actiongraph debug-runtime-trace debug-trace',
);

/** Flags that decide which files and packages a build has. */
export const LOADING_FLAGS = names('tags race msan asan mod modfile overlay compiler');

/** Flags whose value is a path relative to where go runs. */
export const PATH_FLAGS = new Set([...OUTPUT_FLAGS, 'modfile', 'overlay', 'pgo', 'pkgdir']);

export interface GoFlag {
  name: string;
  /** Null for a switch without "=". */
  value: string | null;
}

export interface FlagWord extends GoFlag {
  known: boolean;
  /** Its value is the next word. */
  takesNext: boolean;
}

/** Reads one word the way Go does: one dash or two, and an optional "test." prefix. Null if it is no flag. */
export function readFlag(word: string): FlagWord | null {
  const match = /^--?([^-=][^=]*)(?:=(.*))?$/s.exec(word);
  if (!match) return null;
  const [, spelt = '', value = null] = match;
  const bare = spelt.replace(/^test\./, '');
  const name = TEST_SWITCHES.has(bare) || TEST_VALUES.has(bare) ? bare : spelt;
  const hasValue = TEST_VALUES.has(name) || COMMAND_VALUES.has(name);
  const known = hasValue || TEST_SWITCHES.has(name) || COMMAND_SWITCHES.has(name);
  return { name, value, known, takesNext: hasValue && value === null };
}

/** Go hands it on to the test binary. */
export function isForwarded({ name }: GoFlag): boolean {
  return TEST_SWITCHES.has(name) || TEST_VALUES.has(name);
}

export function spell({ name, value }: GoFlag): string {
  return value === null ? `-${name}` : `-${name}=${value}`;
}

/** The last one wins, as in Go. */
export function valueOf(flags: readonly GoFlag[], name: string): string | undefined {
  const flag = flags.findLast((candidate) => candidate.name === name);
  return flag && (flag.value ?? 'true');
}

export function isOn(flags: readonly GoFlag[], name: string): boolean {
  return !/^(|0|f|false)$/i.test(valueOf(flags, name) ?? '');
}

export function measuresCoverage(flags: readonly GoFlag[]): boolean {
  return isOn(flags, 'cover') || ['covermode', 'coverpkg', 'coverprofile'].some((name) => valueOf(flags, name));
}

/** The flag with which `go test` succeeds without running a test, if there is one. */
export function flagThatTestsNothing(flags: readonly GoFlag[]): string | undefined {
  if (/^0+$/.test(valueOf(flags, 'count') ?? '')) return '-count=0';
  if (valueOf(flags, 'list')) return '-list';
  return ['-n', '-c'].find((flag) => isOn(flags, flag.slice(1)));
}

export function parseGoFlagsVariable(text: string): GoFlag[] {
  return splitQuoted(text).flatMap((word) => {
    const flag = readFlag(word);
    return flag ? [{ name: flag.name, value: flag.value }] : [];
  });
}

/** GOFLAGS and -exec hold words separated by spaces, each of which may be quoted whole. */
export function splitQuoted(text: string): string[] {
  return [...text.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map((match) => match[1] ?? match[2] ?? match[0]);
}

const SECONDS: Record<string, number> = { ns: 1e-9, us: 1e-6, µs: 1e-6, μs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };

/** The value of -timeout, which Go has already accepted. 0 is none. */
export function timeoutSeconds(flags: readonly GoFlag[]): number {
  const text = valueOf(flags, 'timeout') ?? '10m';
  const parts = text.startsWith('-') ? [] : [...text.matchAll(/([\d.]+)([^\d.]+)/g)];
  return parts.reduce((total, [, amount, unit = '']) => total + Number(amount) * (SECONDS[unit] ?? 0), 0);
}

export function filtersTests(flags: readonly GoFlag[]): boolean {
  return Boolean(valueOf(flags, 'run') || valueOf(flags, 'skip'));
}
