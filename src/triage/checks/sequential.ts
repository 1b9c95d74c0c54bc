import { sum } from '../../shared/util/collections.js';

/** Whether each sample of a side failed, in order. */
export type Outcomes = readonly boolean[];

export interface Question {
  /** The smallest rise in the failure rate that is worth looking for, such as 0.1. */
  rise: number;
  /** So many failures here, before the base's first, are enough. */
  enough: number;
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
const WORSE_AT = 100;
const ALIKE_AT = 0.05;
/** Wald's test against a tenth of the rise ends the search at these odds, and so misses at most that share of rises. */
const NO_RISE_AT = 0.06;

/** `open` until the samples show that the head fails more often, or does so by too little to matter. */
export function compareSamples(head: Outcomes, base: Outcomes, { rise, enough }: Question): 'worse' | 'alike' | 'open' {
  let onHead = 0;
  let atBase = 0;
  let winnings = 1;
  const logOfPass = logOddsOfPass(rise);
  for (let pairs = 1; pairs <= Math.min(head.length, base.length); pairs++) {
    if (head[pairs - 1] && !base[pairs - 1]) onHead++;
    if (base[pairs - 1] && !head[pairs - 1]) atBase++;
    if (head[pairs - 1] !== base[pairs - 1]) winnings = winningsAfter(onHead, atBase);
    if (winnings >= WORSE_AT || (onHead >= enough && atBase === 0 && !base.slice(0, pairs).includes(true))) {
      return 'worse';
    }
    const logOddsOfRise = onHead * Math.LN10 + (pairs - onHead) * logOfPass;
    if (winnings <= ALIKE_AT || logOddsOfRise <= Math.log(NO_RISE_AT)) return 'alike';
  }
  return 'open';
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
