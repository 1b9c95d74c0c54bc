/** Whether the victim fails after just these tests; undefined until that has been tried. */
export type Trial = (tests: string[]) => boolean | undefined;

export type Shrinking = { polluters: string[] } | { untried: string[] };

/**
 * Finds a minimal set among the tests that ran before a victim. Each polluter is the end of the shortest prefix
 * that still fails, found by bisection, so one polluter among n tests takes about log2(n) + 1 trials.
 */
export function shrink(before: readonly string[], fails: Trial): Shrinking {
  const polluters: string[] = [];
  for (let failing = before.length; failing > 0; failing--) {
    for (let passing = 0; failing - passing > 1;) {
      const middle = (passing + failing) >> 1;
      const tests = [...before.slice(0, middle), ...polluters];
      const result = fails(tests);
      if (result === undefined) return { untried: tests };
      if (result) failing = middle;
      else passing = middle;
    }
    polluters.unshift(...before.slice(failing - 1, failing));
    const enough = fails(polluters);
    if (enough === undefined) return { untried: polluters };
    if (enough) return { polluters };
  }
  // No subset fails, so the cause is not among these tests.
  return { polluters: [] };
}
