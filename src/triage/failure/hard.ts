import type { HardFailure } from '../../shared/model/results.js';
import { complaint, type Failure, type Part } from './complaint.js';
import { findPlaces, withCount } from './goroutines.js';
import { type Context, readFailure } from './read.js';
import { callsIn, framesIn, GOROUTINE, panicIn, withoutRoots } from './text.js';

const ACCESS = /^((?:Previous )?(?:[Aa]tomic )?(?:[Rr]ead|[Ww]rite)) at 0x\w+ by .*\n((?: {2}.*\n)*)/gm;
const COMPILER_ERROR = /^(?:vet: )?((?:[A-Za-z]:)?[^\s:][^\n:]*\.go):(\d+):\d+: (.*)/m;
/** With -timeout=0 the runtime itself sees that nothing can go on. */
const DEADLOCK = 'fatal error: all goroutines are asleep';

/** A timeout, a race or a crash as complaints. Null where its text has no known form. */
export function readHardFailure(
  { verdict, test, output }: Omit<HardFailure, 'reason'>,
  context: Context,
): Failure | null {
  const text = withoutRoots(output, context.roots);
  const isHang = verdict === 'timeout' || (verdict === 'crash' && text.includes(DEADLOCK));
  const places = isHang ? findPlaces(text, test, context.lines).map(withCount) : [];
  const found =
    places.length > 0 || verdict === 'timeout' ? places : verdict === 'race' ? racesIn(text) : crashIn(text);
  if (found.length > 0) return { complaints: found, lines: context.lines, isPlain: false };
  const failure = readFailure(output, context);
  return failure.isGuess ? null : failure;
}

/** What two hangs are compared by: where the test and the repository's own goroutines wait. Empty if the test is not seen. */
export function readHang({ test, output }: HardFailure, { roots, lines }: Context): Part[] {
  const places = findPlaces(withoutRoots(output, roots), test, lines);
  return places.some(({ isTest }) => isTest) ? places.filter(({ isLibrary }) => !isLibrary) : [];
}

/** The first error of the compiler or of vet. Its path is from where go ran. */
export function compileErrorIn(output: string): { path: string; line: number; message: string } | null {
  const [, path, line, message = ''] = COMPILER_ERROR.exec(output) ?? [];
  return path === undefined ? null : { path: path.replaceAll('\\', '/'), line: Number(line), message };
}

function racesIn(text: string): Part[] {
  return Array.from(text.matchAll(ACCESS), ([, access = '', stack = '']) => ({
    ...complaint(framesIn(stack), `${access.toLowerCase()} in ${callsIn(stack)[0]?.name ?? 'an unknown function'}`),
    isPanic: true,
  }));
}

function crashIn(text: string): Part[] {
  const stack = text.search(GOROUTINE);
  const before = text.slice(0, Math.max(stack, 0));
  // A panic that is raised again has a second, indented line.
  const start = [...before.matchAll(/(?<!\t)(?:panic|fatal error): /g)].at(-1)?.index;
  return start === undefined ? [] : [panicIn(text.slice(start))];
}
