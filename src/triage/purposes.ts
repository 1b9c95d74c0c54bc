import type { Budget, Purpose } from '../shared/model/evidence.js';

export interface Meaning {
  /** For the live line, before the names of the tests. */
  activity: string;
  /** Among the steps that one package wants, the lowest goes first. */
  rank: number;
  /** It runs in this mode whatever --plain says. */
  mode?: 'json' | 'plain';
  /** Tests get their first chance in it, so it is printed, counted, and runs benchmarks. */
  isFirstRun?: boolean;
  /** On the head, a test that fails in it and has not passed before needs a verdict. */
  revealsFailures?: boolean;
  /** On the head, what goes wrong in it merely because of the tests that it leaves out. */
  ignores?: 'hard failures' | 'test panics';
  /** On the head, it fills in the user's cover profile. */
  addsCoverage?: boolean;
  /** It skips subtests by name, so names that Go gives by position have to stay; what passes keeps its text. */
  keepsNames?: boolean;
  /** Where a command line cannot hold its names, it shows the same with more tests. Any other step is then not taken. */
  mayRunMore?: boolean;
  /** The time limit that bounds it when no finding waits for it; `thorough` unless set. */
  budget?: Budget;
}

const WHOLE_RUN = { rank: 0, isFirstRun: true, revealsFailures: true };

/** What each step is for. */
export const MEANINGS: Record<Purpose, Meaning> = {
  /** The user's own command. */
  first: { ...WHOLE_RUN, activity: 'running' },
  /** The tests that -failfast or a panic cut off. */
  rest: { ...WHOLE_RUN, activity: 'running the tests cut off in', addsCoverage: true, mayRunMore: true },
  /** The failing functions again. */
  rerun: { rank: 1, activity: 're-running', revealsFailures: true, addsCoverage: true },
  /** Under --plain a pass is silent, so a -json run shows that the test is not skipped or gone. */
  witness: { rank: 1, activity: 'checking', mode: 'json', ignores: 'hard failures' },
  /** What still fails, at the base. */
  compare: { rank: 1, activity: 'comparing' },
  /** Both sides once more, without the side effects of -json. */
  confirm: { rank: 1, activity: 'confirming', mode: 'plain', revealsFailures: true },
  /** The failing functions without their failing subtests, which could hide a parent's own failure. */
  isolate: { rank: 1, activity: 'looking for hidden failures in', ignores: 'hard failures', keepsNames: true },
  /** The package without its failing tests, which could hide a failure of TestMain or one that Go adds. */
  audit: { rank: 1, activity: 'looking for hidden failures in', ignores: 'test panics', mayRunMore: true },
  /** A test that recovered alone, with the tests of the change that ran before it. */
  order: { rank: 1, activity: "running with the change's tests:", ignores: 'test panics' },
  /** What stays red without a re-run, once at the base, to show whose it is. */
  baseline: { rank: 1, activity: 'running', mode: 'json', budget: 'base', mayRunMore: true },
  /** The whole package in its first order. */
  replay: { rank: 2, activity: 'replaying' },
  /** One test alone, for its failure rate. */
  sample: { rank: 3, activity: 'sampling' },
  /** The tests that the change adds. */
  repeat: { rank: 3, activity: 'repeating', ignores: 'test panics' },
  /** A test with some of those before it, to name its polluters. It cannot change a verdict, so it goes last. */
  shrink: { rank: 4, activity: 'finding what pollutes', ignores: 'hard failures' },
};
