import type { Destination } from '../report/destination.js';
import type { Setup } from '../cli/setup.js';

export function destinationOf(setup: Setup): Destination {
  return { ...setup, recall: async () => (await import('./annotate/recall.js')).recall(setup) };
}
