import type { Policy, Step } from '../shared/model/evidence.js';

export interface Meaning {
  /** For the live line, before the names of the tests. */
  activity: string;
  /** It runs in this mode whatever --plain says. */
  mode?: 'json' | 'plain';
  /** Tests get their first chance in it, so it is printed, counted, and runs benchmarks. */
  isFirstRun?: boolean;
  /** It is one of many alike, which a finding counts and does not list. */
  isCounted?: boolean;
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
}

const WHOLE_RUN = { isFirstRun: true, revealsFailures: true };
const HIDDEN = { activity: 'looking for hidden failures in', keepsNames: true };

/** What each step is for. Reports store these names. */
export const MEANINGS: Record<Step['purpose'], Meaning> = {
  /** The user's own command. */
  first: { ...WHOLE_RUN, activity: 'running' },
  /** The tests that -failfast or a panic cut off. */
  rest: { ...WHOLE_RUN, activity: 'running the tests cut off in', addsCoverage: true, mayRunMore: true },
  /** The failing functions again. */
  rerun: { activity: 're-running', revealsFailures: true, addsCoverage: true },
  /** Under --plain a pass is silent, so a -json run shows that the test is not skipped or gone. */
  witness: { activity: 'checking', mode: 'json', ignores: 'hard failures' },
  /** What still fails, or no longer runs, at the base. */
  compare: { activity: 'comparing' },
  /** Both sides once more, without the side effects of -json. */
  confirm: { activity: 'confirming', mode: 'plain', revealsFailures: true },
  /** The failing functions without their failing subtests or specs, which could hide another failure. */
  isolate: { ...HIDDEN, revealsFailures: true, ignores: 'hard failures' },
  /** The package without its failing tests: for a failure after the tests, and for what passing tests print. */
  audit: { ...HIDDEN, ignores: 'test panics', mayRunMore: true },
  /** What stays red without a re-run, once at the base, to show whose it is. */
  baseline: { activity: 'running', mode: 'json', mayRunMore: true },
  /** A test with those that ran before or beside it, in their order. */
  replay: { activity: 'replaying', isCounted: true, revealsFailures: true, mayRunMore: true },
  /** A test without them, for its failure rate. */
  sample: { activity: 'sampling', isCounted: true },
  /** The tests that the change adds, and that passed. */
  repeat: { activity: 'repeating', isCounted: true, ignores: 'test panics' },
  /** A test with some of those before it, to name its polluters. */
  shrink: { activity: 'looking for the polluter in', isCounted: true, ignores: 'hard failures' },
};

/** How hard triage looks. --quick and --thorough change nothing else. */
export interface CheckCounts {
  /** How often a test may fail among the tests that ran before it, before the base is asked. */
  replays: number;
  /** The smallest rise in a failure rate to look for; null takes no samples. */
  rise: number | null;
  /** Whether a package that the change misses is checked as one that it reaches. */
  checksMissed: boolean;
  /** Runs in which an old failure has to fail at the base. */
  baseSamples: number;
  /** Runs of a new test that passed. Twenty see a flake of one run in five 99 times in 100. */
  repeats: number;
}

export const COUNTS: Record<Policy['effort'], CheckCounts> = {
  quick: { replays: 0, rise: null, checksMissed: false, baseSamples: 0, repeats: 0 },
  default: { replays: 3, rise: 0.1, checksMissed: false, baseSamples: 10, repeats: 0 },
  thorough: { replays: 3, rise: 0.05, checksMissed: true, baseSamples: 30, repeats: 20 },
};
