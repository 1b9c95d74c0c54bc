import { RECENT_RUNS, type TestState, type TroubledTest } from '../shared/model/history.js';

type Counts = Pick<TroubledTest, 'runs' | 'failures' | 'flakes' | 'verdicts' | 'mixedCommits' | 'passesInARow'>;

/** Verdicts that say more of a test that failed and then passed than `flaky` does. */
export const KINDS_OF_FLAKE = ['order-dependent', 'newly-flaky'] as const;

/** The chance that a test which still fails as often as before is called recovered. */
const MOST_CHANCE = 0.01;

/** `isBroken`: it failed every attempt of a run, and has not passed since. */
export function decideState(counts: Counts, isBroken: boolean): TestState {
  if (isBroken) return 'broken';
  if (isRateRuledOut(counts)) return 'recovered';
  const { flakes, verdicts = {}, mixedCommits = 0 } = counts;
  const explained = KINDS_OF_FLAKE.reduce((total, kind) => total + (verdicts[kind] ?? 0), 0);
  if (flakes > explained || mixedCommits > 0) return 'flaky';
  // One that broke at one commit and passed at another never did both on the same code.
  return KINDS_OF_FLAKE.find((kind) => verdicts[kind]) ?? 'passing';
}

/**
 * Fisher's exact test: if nothing had changed, how likely is it that no failure fell among the latest passes? The rate
 * itself would not do, since one failure in a test's first run gives 100%, which any pass rules out.
 */
function isRateRuledOut({ runs, failures, passesInARow = 0 }: Counts): boolean {
  // After 50 failures in a row, as in one breakage, the test below would be content with two passes.
  if (passesInARow < RECENT_RUNS) return false;
  let chance = 1;
  for (let placed = 0; placed < Math.min(failures, runs) && chance > MOST_CHANCE; placed++) {
    chance *= (runs - passesInARow - placed) / (runs - placed);
  }
  return chance <= MOST_CHANCE;
}
