import type { Side } from '../../shared/model/evidence.js';
import { sum } from '../../shared/util/collections.js';

/** Whether each sample of a side failed, in order. */
export type Outcomes = readonly boolean[];

export interface Question {
  /** The smallest rise in the failure rate that is worth looking for, such as 0.1. */
  rise: number;
  /** The history has many runs of the test before the change, and no failure. */
  hasCleanRecord: boolean;
}

// The nth samples of the two sides are a pair. If the sides fail alike, a pair in which only one failed is a toss of a
// fair coin, and nobody who bets on that coin multiplies their stake by 100 more than once in 100 tries, however long
// they play and whenever they stop (Ville's inequality). So the test may look after every pair.

/** Each bet, that the head has this share of those pairs, and its part of the stake. */
const BETS = [
  { share: 1, stake: 0.5 },
  { share: 0.9, stake: 0.25 },
  { share: 0.75, stake: 0.25 },
];
const [WORSE_AT, ALIKE_AT] = [100, 0.05];
/** With a clean record, so many failures before the base's first are enough. Were it false, that has one chance in 64. */
const ENOUGH_WITH_CLEAN_RECORD = 6;
/** Wald's test against a tenth of the rise ends the search at these odds, and so misses at most that share of rises. */
const NO_RISE_AT = 0.06;

/** The side to sample next, until it shows that the head fails more often, or does so by too little to matter. */
export function compareSamples(
  head: Outcomes,
  base: Outcomes,
  { rise, hasCleanRecord }: Question,
): 'worse' | 'alike' | Side {
  // Until the head fails, no sample of the base could make it look worse.
  const enough = passesToRuleOut(rise);
  if (head.length >= enough && !head.slice(0, enough).includes(true)) return 'alike';
  const [logOfPass, logOfNoRise] = [logOddsOfPass(rise), Math.log(NO_RISE_AT)];
  let [onHead, atBase, winnings] = [0, 0, 1];
  for (let pairs = 1; pairs <= Math.min(head.length, base.length); pairs++) {
    if (head[pairs - 1] !== base[pairs - 1]) {
      if (head[pairs - 1]) onHead++;
      else atBase++;
      winnings = winningsAfter(onHead, atBase);
    }
    const breaksRecord = hasCleanRecord && atBase === 0 && onHead >= ENOUGH_WITH_CLEAN_RECORD;
    if (winnings >= WORSE_AT || breaksRecord) return 'worse';
    if (winnings <= ALIKE_AT || onHead * Math.LN10 + (pairs - onHead) * logOfPass <= logOfNoRise) return 'alike';
  }
  return base.length < head.length && head.includes(true) ? 'base' : 'head';
}

/** How many passes in a row on the head end the search for this rise. */
export function passesToRuleOut(rise: number): number {
  return Math.ceil(Math.log(NO_RISE_AT) / logOddsOfPass(rise));
}

function winningsAfter(onHead: number, atBase: number): number {
  const logOf = (share: number): number => logPower(2 * share, onHead) + logPower(2 - 2 * share, atBase);
  return sum(BETS.map(({ share, stake }) => stake * Math.exp(logOf(share))));
}

function logOddsOfPass(rise: number): number {
  return Math.log((1 - rise) / (1 - rise / 10));
}

function logPower(value: number, times: number): number {
  return times === 0 ? 0 : times * Math.log(value);
}
