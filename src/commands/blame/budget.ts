import { afterRunningFor, type Lifetime } from '../../shared/system/lifetime.js';

export const BUDGET = '--blame-budget';

export function startBudget(lifetime: Lifetime, seconds: number): void {
  lifetime.onCleanUp(afterRunningFor(seconds, () => lifetime.stop(BUDGET)));
}

export function explainStop({ stoppedBy }: Lifetime): string {
  return stoppedBy === BUDGET ? `${BUDGET} ended` : `${stoppedBy} stopped it`;
}
