export const GREEN_VERDICTS = ['flaky', 'inherited', 'json-only'] as const;
const HARD_VERDICTS = ['build', 'timeout', 'crash', 'race'] as const;

/** In the order in which findings are printed, so that red comes last. */
export const VERDICTS = [
  ...GREEN_VERDICTS,
  'unverified',
  'order-dependent',
  'newly-flaky',
  'changed-failure',
  'new-test',
  'regression',
  ...HARD_VERDICTS,
] as const;

export type GreenVerdict = (typeof GREEN_VERDICTS)[number];
export type HardVerdict = (typeof HARD_VERDICTS)[number];
export type Verdict = (typeof VERDICTS)[number];
export type Colour = 'green' | 'red';

export function isGreenVerdict(verdict: string): verdict is GreenVerdict {
  return (GREEN_VERDICTS as readonly string[]).includes(verdict);
}

export function isHardVerdict(verdict: string): verdict is HardVerdict {
  return (HARD_VERDICTS as readonly string[]).includes(verdict);
}

export function colourOf(verdict: Verdict, failOn: readonly GreenVerdict[]): Colour {
  return isGreenVerdict(verdict) && !failOn.includes(verdict) ? 'green' : 'red';
}
