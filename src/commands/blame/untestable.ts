import type { Suspect } from './odds.js';

/** After so many untestable commits with no testable one among them, those between them are given up. */
const MOST_IN_A_ROW = 8;

/**
 * For each commit, a guess at the chance that the test can be run there; 0 where it is not to be tried. Commits that
 * do not build come in rows, so the search steps well away from one, and not on to its neighbour.
 */
export function chancesToRun(line: readonly Suspect[]): number[] {
  const chances = line.map(() => 1);
  let [last, row]: [number, number[]] = [0, []];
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
      [last, row] = [at, []];
    }
  }
  slope(line.length, 1 / Math.max(row.length, 1));
  return chances;
}
