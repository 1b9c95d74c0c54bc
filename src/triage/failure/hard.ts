import type { HardFailure } from '../../shared/model/results.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { complaint, type Failure, type Part } from './complaint.js';
import { type Context, readFailure } from './read.js';
import { framesIn, GOROUTINE, panicIn, withoutRoots } from './text.js';

const CALL = /^ *(\S+)\([^(\n]*\)\n[ \t]+((?:[A-Za-z]:)?[^\s:][^:\n]*\.go:\d+)/gm;
const ACCESS = /^((?:Previous )?(?:[Aa]tomic )?(?:[Rr]ead|[Ww]rite)) at 0x\w+ by .*\n((?: {2}.*\n)*)/gm;
const COMPILER_ERROR = /^(?:vet: )?((?:[A-Za-z]:)?[^\s:][^\n:]*\.go):(\d+):\d+: (.*)/m;
const MOST_CALLS = 4;
const MOST_GOROUTINES = 5;

/** A timeout, a race or a crash as complaints. Null where its text has no known form. */
export function readHardFailure(
  { verdict, test, output }: Omit<HardFailure, 'reason'>,
  context: Context,
): Failure | null {
  const text = withoutRoots(output, context.roots);
  const found =
    verdict === 'timeout' ? hangsIn(text, test, context) : verdict === 'race' ? racesIn(text) : crashIn(text);
  if (found.length > 0) return { complaints: found, lines: context.lines, isPlain: false };
  const failure = readFailure(output, context);
  return failure.isGuess ? null : failure;
}

/** The first error of the compiler or of vet. Its path is from where go ran. */
export function compileErrorIn(output: string): { path: string; line: number; message: string } | null {
  const [, path, line, message = ''] = COMPILER_ERROR.exec(output) ?? [];
  return path === undefined ? null : { path: path.replaceAll('\\', '/'), line: Number(line), message };
}

/** Where each test stood when the time ran out. One that only waits for its turn or its subtests did not hang. */
function hangsIn(text: string, test: string | null, { lines }: Context): Part[] {
  const stacks = text
    .split(GOROUTINE)
    .filter(
      (stack) =>
        /^testing\.tRunner\(/m.test(stack) && !/^testing\.(?:\(\*T\)\.(?:Run|Parallel)|tRunner\.)/m.test(stack),
    );
  const named = stacks.filter((stack) => test !== null && stack.includes(`.${topLevelOf(test)}`));
  return (named.length > 0 ? named : stacks).slice(0, MOST_GOROUTINES).flatMap((stack): Part[] => {
    const calls = callsIn(stack).filter(({ site }) => lines[site]);
    const told = calls.slice(0, MOST_CALLS).map(({ name }, at) => `${at === 0 ? 'stuck in' : '  called by'} ${name}`);
    const sites = calls.map(({ site }) => site);
    return calls.length > 0 ? [{ ...complaint(sites, told.join('\n')), isPanic: true }] : [];
  });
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

function callsIn(stack: string): { name: string; site: string }[] {
  return Array.from(stack.matchAll(CALL), ([, name = '', site = '']) => ({
    name: name.slice(name.lastIndexOf('/') + 1),
    site,
  }));
}
