const GREEN_VERDICTS = ['flaky', 'inherited', 'json-only'] as const;
/** What makes a failure green, unless --fail-on lists it. */
export const EXCUSES = [...GREEN_VERDICTS, 'quarantined'] as const;
/** The evidence shows that the change is at fault. */
const BLAMED_VERDICTS = [
  'order-dependent',
  'newly-flaky',
  'newly-skipped',
  'changed-failure',
  'new-test',
  'regression',
] as const;
const HARD_VERDICTS = ['build', 'timeout', 'crash', 'race'] as const;

/** In the order in which findings are printed, so that red comes last. */
export const VERDICTS = [...GREEN_VERDICTS, 'unverified', ...BLAMED_VERDICTS, ...HARD_VERDICTS] as const;

type GreenVerdict = (typeof GREEN_VERDICTS)[number];
export type Excuse = (typeof EXCUSES)[number];
export type HardVerdict = (typeof HARD_VERDICTS)[number];
export type Verdict = (typeof VERDICTS)[number];
export type Colour = 'green' | 'red';

export function isGreenVerdict(verdict: string): verdict is GreenVerdict {
  return (GREEN_VERDICTS as readonly string[]).includes(verdict);
}

export function isHardVerdict(verdict: string): verdict is HardVerdict {
  return (HARD_VERDICTS as readonly string[]).includes(verdict);
}

/** Whatever --fail-on then made of it. */
export function wasExcused({ verdict, quarantined }: { verdict: Verdict; quarantined?: boolean }): boolean {
  return isGreenVerdict(verdict) || quarantined === true;
}

export function colourOf(verdict: Verdict, failOn: readonly Excuse[], quarantined: boolean = false): Colour {
  if (quarantined && !isHardVerdict(verdict)) return failOn.includes('quarantined') ? 'red' : 'green';
  return isGreenVerdict(verdict) && !failOn.includes(verdict) ? 'green' : 'red';
}

export interface Quarantine {
  /** Its last day, as in 2027-02-01, in UTC. */
  until: string;
  owner: string;
  reason?: string;
  /** A regex that each complaint of the failure must meet. */
  match?: string;
}

/** An item of the configuration's `tests`. The first rule that matches a test and sets a value gives it. */
export interface TestRule {
  /** A package pattern; null is every package. */
  package: string | null;
  /** With its subtests; null is every test. */
  test: string | null;
  reruns?: number;
  /** Seconds. */
  delay?: number;
  /** Seconds; 0 is no limit. */
  timeout?: number;
  quarantine?: Quarantine;
  /** The file and line. */
  origin: string;
}

/** The configuration's rules for the tests of a package. Its directory is absolute, and null for a stream. */
export type RulesOf = (importPath: string, dir: string | null) => TestRule[];

export function ruleName({ package: name, test }: Pick<TestRule, 'package' | 'test'>): string {
  return [name, test].filter(Boolean).join(' ');
}

export function isBlamedVerdict(verdict: Verdict): boolean {
  return BLAMED_VERDICTS.some((blamed) => blamed === verdict);
}
