import type { Listener } from '../../shared/model/results.js';
import type { Setup } from '../../cli/setup.js';

/** Reads the history at the first failing test, while Go is still at work, so that the verdict need not wait for it. */
export function readingAhead(setup: Setup, listener: Listener): Listener {
  const { options } = setup.settings;
  // A watch drops many of its runs, and has to be quick to cancel them.
  if (options['no-history'] || options.watch) return listener;
  let hasBegun = false;
  return (event) => {
    listener(event);
    if (hasBegun || event.type !== 'testEnded' || event.result.outcome !== 'fail') return;
    hasBegun = true;
    // If this fails, so will the reading for the findings, which says why.
    import('./known.js').then(({ earlierRuns }) => earlierRuns(setup, [event.package])).catch(() => {});
  };
}
