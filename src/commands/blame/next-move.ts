import { sum } from '../../shared/util/collections.js';
import { chanceOfNoFailure, type Odds, type Suspect, weighCommits } from './odds.js';

/** Positions in a line, both ends included. */
export interface Range {
  newest: number;
  oldest: number;
}

/** To run the test so many times at one commit; or the answer, of whose commits only the newest could be tested. */
type Move = { at: number; runs: number } | { answer: Range };

/** The odds at which a commit is named, and at which the failure is taken to be as old as the line. */
const SURE = 0.9995;
const SURE_OF_NONE = 0.99;
/** Failures at the culprit and runs at its parent, however good the odds. */
const CONFIRMING_RUNS = 3;
/** What a run is worth, beside one that tells as much, if it takes a build; and if that commit misses the package. */
const WORTH_IF_UNBUILT = 0.8;
const WORTH_IF_UNREACHING = 0.7;
const LEFT_OUT_OF_RANGE = 0.005;
/** Passes between two failing commits are looked into if their chance is below this. */
const SURPRISING = 0.15;
/** The odds of a steady failure at which the search turns to confirming its commit. */
const WORTH_CONFIRMING = 0.8;

/** What to do next to find the first commit with a failure. The line starts at the newest, where the test has failed. */
export function nextMove(whole: readonly Suspect[]): Move {
  const line = sinceLastFix(whole);
  const move = moveWithoutTrustingHints(line);
  if (!('answer' in move)) return move;
  const at = line.slice(0, move.answer.newest).findIndex((one, index) => mayBeFixedAt(one, chanceAt(line, index)));
  return at < 0 ? move : { at, runs: Math.max(Math.round((line[at]?.runs ?? 0) / 2), 1) };
}

/** Broken, fixed and broken again: the line ends where the test surely works, since older failures are not today's. */
function sinceLastFix(line: readonly Suspect[]): readonly Suspect[] {
  const oldest = line.findLastIndex(({ failed }) => failed > 0);
  const fixed = line.findIndex(
    ({ failed, runs, state }, at) =>
      at < oldest && (state === 'absent' || (runs > 0 && failed === 0 && chanceAt(line, at) < 1 - SURE)),
  );
  return fixed < 0 ? line : line.slice(0, fixed + 1);
}

function mayBeFixedAt({ failed, state, mayFix = false }: Suspect, chance: number): boolean {
  return failed === 0 && !state && (mayFix || chance < SURPRISING);
}

/** The chance that a commit has the failure and has not shown it, by the runs down to the oldest commit that has. */
function chanceAt(line: readonly Suspect[], at: number): number {
  const runs = line[at]?.runs ?? 0;
  if (runs === 0) return 1;
  const oldest = line.findLastIndex(({ failed }) => failed > 0);
  const others = line.filter((_, index) => index <= oldest && index !== at);
  return chanceOfNoFailure(runs, {
    failed: sum(others.map((one) => one.failed)),
    runs: sum(others.map((one) => one.runs)),
  });
}

function moveWithoutTrustingHints(line: readonly Suspect[]): Move {
  const move = moveByOdds(line);
  // A hint says where to look first. It is no evidence, so the answer has to hold without it.
  const isHinted = 'answer' in move && line.some(({ isLikely }) => isLikely);
  return isHinted ? moveByOdds(line.map((suspect) => ({ ...suspect, isLikely: false }))) : move;
}

function moveByOdds(line: readonly Suspect[]): Move {
  const odds = weighCommits(line);
  const mayRun = chancesToRun(line);
  const { chance, ...range } = likeliestRange(odds, mayRun);
  const own = line[range.newest];
  const parent = line[range.oldest + 1];
  // Enough to expect a failure where there is one, and more where many have not settled it.
  const rate = sum(odds.map((one) => one.chance * one.after));
  const visit = (at: number): Move => ({ at, runs: Math.round(Math.max(1 / rate, (line[at]?.runs ?? 0) / 3)) });
  // Each return to a commit costs a checkout, so a steady failure gets its confirming runs in one visit to each side.
  const isLikelyFound = range.newest === range.oldest && chance > WORTH_CONFIRMING && isSteady(line);
  if (isLikelyFound && own?.failed && parent && !parent.state) {
    if (own.failed < CONFIRMING_RUNS) return { at: range.newest, runs: CONFIRMING_RUNS - own.failed };
    if (parent.runs < CONFIRMING_RUNS) return { at: range.oldest + 1, runs: CONFIRMING_RUNS - parent.runs };
  }
  if (chance < (parent ? SURE : SURE_OF_NONE)) return visit(mostTelling(line, odds, mayRun));
  if ((own?.failed ?? 0) < (parent ? CONFIRMING_RUNS : 1)) return visit(range.newest);
  return parent && !parent.state && parent.runs < CONFIRMING_RUNS ? visit(range.oldest + 1) : { answer: range };
}

/** Where the culprit lies, for a search that has yet to end: by the odds, once the test has shown itself flaky. */
export function rangeLeft(whole: readonly Suspect[]): Range {
  const line = sinceLastFix(whole);
  if (isSteady(line)) {
    const newest = line.findLastIndex(({ failed }) => failed > 0);
    const good = line.findIndex(({ runs, state }, at) => at > newest && (runs > 0 || state === 'absent'));
    return { newest, oldest: (good < 0 ? line.length : good) - 1 };
  }
  const odds = weighCommits(line);
  let newer = 0;
  let older = 0;
  return {
    newest: odds.findIndex(({ chance }) => (newer += chance) > LEFT_OUT_OF_RANGE),
    oldest: odds.findLastIndex(({ chance }) => (older += chance) > LEFT_OUT_OF_RANGE),
  };
}

/** Every run has failed, down to the oldest commit at which one has. */
function isSteady(line: readonly Suspect[]): boolean {
  const oldest = line.findLastIndex(({ failed }) => failed > 0);
  return line.slice(0, oldest + 1).every(({ failed, runs }) => failed === runs);
}

/** No run can tell a commit from the untestable ones just before it, so they count as one. */
function likeliestRange(odds: Odds[], mayRun: number[]): Range & { chance: number } {
  let best = { newest: 0, oldest: 0, chance: 0 };
  let range = { newest: 0, oldest: 0, chance: 0 };
  for (const [at, { chance }] of odds.entries()) {
    range =
      mayRun[at] === 0 ? { ...range, oldest: at, chance: range.chance + chance } : { newest: at, oldest: at, chance };
    if (range.chance >= best.chance) best = range;
  }
  return best;
}

/** The commit at which one more run says most about the culprit. For a steady failure that halves the odds. */
function mostTelling(line: readonly Suspect[], odds: Odds[], mayRun: number[]): number {
  // A run's chance to fail, and how much of its outcome would still be chance if the culprit were known.
  let toFail = sum(odds.map(({ chance, after }) => chance * after));
  let noise = sum(odds.map(({ chance, after }) => chance * entropy(after)));
  let best = { at: 0, worth: 0 };
  for (const [at, { chance, after, before }] of odds.entries()) {
    const { runs = 0, reaches = true, state } = line[at] ?? {};
    if (state === 'absent') break;
    const discount = runs > 0 ? 1 : reaches ? WORTH_IF_UNBUILT : WORTH_IF_UNREACHING;
    const worth = (entropy(toFail) - noise) * discount * (mayRun[at] ?? 0);
    if (worth > best.worth) best = { at, worth };
    toFail += chance * (before - after);
    noise += chance * (entropy(before) - entropy(after));
  }
  return best.at;
}

function entropy(rate: number): number {
  return rate <= 0 || rate >= 1 ? 0 : -rate * Math.log(rate) - (1 - rate) * Math.log(1 - rate);
}

/** After so many untestable commits with no testable one among them, those between them are given up. */
const MOST_IN_A_ROW = 8;

/**
 * For each commit, a guess at the chance that the test can be run there; 0 where it is not to be tried. Commits that
 * do not build come in rows, so the search steps well away from one, and not on to its neighbour.
 */
function chancesToRun(line: readonly Suspect[]): number[] {
  const chances = line.map(() => 1);
  let last = 0;
  let row: number[] = [];
  const slope = (to: number, chanceThere: number): void => {
    const from = row.length > 0 ? 0 : 1;
    for (let at = last + 1; at < to; at++) chances[at] = from + ((chanceThere - from) * (at - last)) / (to - last);
  };
  for (const [at, { state, runs }] of line.entries()) {
    if (state === 'untestable') {
      if (row.length === 0) slope(at, 0);
      // Each one more makes it likelier that all between them are so, as before a repository had a go.mod.
      for (let other = last + 1; row.length > 0 && other < at; other++) {
        chances[other] = Math.min(other - last, at - other) / (at - last) / (row.length + 1);
      }
      row.push(at);
      chances.fill(0, row.length >= MOST_IN_A_ROW ? row[0] : at, at + 1);
      // Commits that change nothing of the package build no better than the one before them.
      for (let newer = at - 1; newer > last && !line[newer]?.reaches; newer--) chances[newer] = 0;
      last = at;
    } else if (runs > 0 || state === 'absent') {
      slope(at, 1);
      last = at;
      row = [];
    }
  }
  slope(line.length, 1 / Math.max(row.length, 1));
  return chances;
}
