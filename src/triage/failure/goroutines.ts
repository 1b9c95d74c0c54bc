import type { SourceLines } from '../../shared/model/results.js';
import { groupBy } from '../../shared/util/collections.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { count, escapeRegex } from '../../shared/util/text.js';
import { complaint, type Part } from './complaint.js';
import { type Call, callsIn } from './text.js';

/** Where some goroutines of a dump wait. */
export interface Place extends Part {
  goroutines: number;
  /** No line of the repository is on their stacks. */
  isLibrary: boolean;
  /** A test itself waits here. */
  isTest: boolean;
}

interface Goroutine {
  id: string;
  creator: string | undefined;
  state: string;
  stack: string;
}

const GOROUTINE = /^goroutine (\d+) [^[\n]*\[([^\],\n]*).*:\n((?:(?!goroutine \d).+\n?)*)/gm;
const IN_TEST = /^testing\.(?:tRunner|runExample)\(/m;
const WAITS_FOR_TESTS = /^testing\.(?:\(\*[TF]\)\.(?:Run|Parallel|Fuzz)|\(\*test(?:State|Context)\)\.waitParallel)\(/m;
/** A parent waits for its parallel subtests here, and runs its cleanups from here. */
const AFTER_BODY = /^testing\.tRunner\.func/;
const OF_HARNESS = /^testing\.\(\*M\)\./m;
const LOCK = /Mutex|semacquire/;
const PLUMBING = /^(?:runtime|sync|poll|syscall|time)\./;
const MOST_CALLERS = 2;

/**
 * A dump's goroutines, grouped by where they wait. First come those of the test that wait for a lock, then the test's
 * own, what it started, and the others in the repository's code; libraries come last. Other tests' are left out.
 */
export function findPlaces(dump: string, test: string | null, lines: SourceLines): Place[] {
  const all = Array.from(dump.matchAll(GOROUTINE), ([, id = '', state = '', stack = '']): Goroutine => {
    const creator = /^created by .* in goroutine (\d+)$/m.exec(stack)?.[1];
    return { id, creator, state: state.replace('runnable', 'running').replace(' (durable)', ''), stack };
  });
  const testOf = testFinder(all);
  const tests = all.filter(isTest);
  const name = test && new RegExp(`\\.${escapeRegex(topLevelOf(test))}[.(]`);
  const named = tests.filter((one) => name && testOf(one).some(({ stack }) => name.test(stack)));
  const own = new Set(named.length > 0 ? named : tests);
  const ranked = all.flatMap((goroutine) => {
    const { stack, state } = goroutine;
    const runsTest = isTest(goroutine);
    const [starter] = testOf(goroutine);
    const isWaiting = runsTest ? WAITS_FOR_TESTS.test(stack) || AFTER_BODY.test(stack) : OF_HARNESS.test(stack);
    if (isWaiting || (starter && !own.has(starter))) return [];
    const place = describe(goroutine, lines);
    if (place.isLibrary && !runsTest) return starter ? { place, rank: 4 } : [];
    return {
      place: { ...place, isLibrary: false, isTest: runsTest },
      rank: !starter ? 3 : LOCK.test(state) ? 0 : runsTest ? 1 : 2,
    };
  });
  const groups = groupBy(
    ranked.sort((a, b) => a.rank - b.rank).map(({ place }) => place),
    ({ sites, message }) => `${message}\n${sites.join()}`,
  );
  return [...groups.values()].flatMap((group) => (group[0] ? { ...group[0], goroutines: group.length } : []));
}

/** For a reader. How many goroutines wait at a place is too much a matter of chance to be compared. */
export function withCount(place: Place): Part {
  const { goroutines, message } = place;
  return {
    ...place,
    message: goroutines > 1 ? `${count(goroutines, 'goroutine')} ${message}` : message,
    isPanic: true,
  };
}

/** The main goroutine runs the tests as if it were their parent. */
function isTest({ stack }: Goroutine): boolean {
  return IN_TEST.test(stack) && !stack.includes('\ntesting.runTests(');
}

/** Lists the tests among a goroutine and those that started it, the nearest first. One that has ended breaks the chain. */
function testFinder(all: Goroutine[]): (goroutine: Goroutine) => Goroutine[] {
  const byId = new Map(all.map((goroutine) => [goroutine.id, goroutine]));
  return (goroutine) => {
    const chain = new Set([goroutine]);
    for (const { creator = '' } of chain) chain.add(byId.get(creator) ?? goroutine);
    return [...chain].filter(isTest);
  };
}

function describe({ state, stack }: Goroutine, lines: SourceLines): Omit<Place, 'goroutines'> {
  const calls = callsIn(stack);
  const own = calls.filter(({ site }) => lines[site]);
  const isLibrary = own.length === 0;
  const [first = 'an unknown function', ...callers] = (
    isLibrary ? calls.filter(({ name }) => !PLUMBING.test(name)) : own
  ).map(withoutClosureNumbers);
  const calledBy = callers.slice(0, MOST_CALLERS).map((caller) => `, called by ${caller}`);
  const sites = own.map(({ site }) => site);
  return { ...complaint(sites, `stuck in ${first} (${state})${calledBy.join('')}`), isLibrary, isTest: false };
}

/** Go numbers a function's closures, so adding one renames those after it. */
function withoutClosureNumbers({ name }: Call): string {
  return name.replace(/\.(func|gowrap|deferwrap)\d+(?:\.\d+)*/g, '.$1');
}
