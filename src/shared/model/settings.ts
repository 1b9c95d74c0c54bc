import type { LegRule, Reach, Shard } from './selection.js';
import type { Excuse, TestRule } from './verdict.js';

export const FORMATS = ['go', 'pkgname', 'testname', 'testdox', 'dots', 'quiet', 'brief'] as const;
export type Format = (typeof FORMATS)[number];

export const JUNIT_NAMES = ['full', 'relative', 'short'] as const;

/** The value of each option, under the name that flag, variable and key share. Paths are absolute. */
export interface Options {
  'rerun-failed': number;
  'rerun-failed-max-failures': number;
  'rerun-failed-abort-on-data-race': boolean;
  'rerun-panics': boolean;
  /** Seconds. */
  'rerun-delay': number;
  /** Seconds; 0 is no limit. */
  'test-timeout': number;
  base: string | null;
  'no-base': boolean;
  'base-setup': string | null;
  /** Seconds. */
  'base-budget': number;
  'fail-on': Excuse[];
  plain: boolean;
  quick: boolean;
  thorough: boolean;
  /** Seconds. */
  'thorough-budget': number;
  blame: boolean;
  /** Seconds. */
  'blame-budget': number;
  good: string | null;
  runs: number | null;
  /** Seconds. */
  for: number | null;
  watch: boolean;
  'last-failed': boolean;
  /** 0 is no limit. */
  'max-fails': number;
  'post-run-command': string | null;
  touched: Reach | false;
  'all-modules': boolean;
  why: boolean;
  'since-green': boolean;
  'gate-job': string;
  plan: string | null;
  leg: string | null;
  shard: Shard | null;
  legs: number;
  timings: string | null;
  label: string | null;
  labels: string[];
  coverage: string | null;
  'coverage-output': string | null;
  format: Format;
  slowest: number;
  report: string | null;
  junitfile: string | null;
  'junitfile-names': (typeof JUNIT_NAMES)[number];
  jsonfile: string | null;
  htmlfile: string | null;
  markdownfile: string | null;
  'flakiness-output-dir': string | null;
  'flakiness-upload': boolean;
  annotations: boolean;
  comment: boolean;
  issue: string | false;
  redact: string[];
  history: string | null;
  'no-history': boolean;
  /** Seconds. */
  since: number | null;
  stdin: boolean;
  package: string | null;
  'dry-run': boolean;
  config: string | null;
}

export type OptionName = keyof Options;

/** The keys that only the configuration file has. */
export interface Rules {
  inputs: { packages: string; globs: string[] }[];
  ignore: string[];
  legs: LegRule[];
  policyPaths: string[];
  tests: TestRule[];
}

export interface Settings {
  options: Options;
  /** Where each option that is not at its default came from. */
  sources: Partial<Record<OptionName, 'flag' | 'environment' | 'file'>>;
  /** The same as a message names it: the flag, the variable, or the file and line. */
  origins: Partial<Record<OptionName, string>>;
  rules: Rules;
  configFile: string | null;
}

export type Environment = Readonly<Record<string, string | undefined>>;
