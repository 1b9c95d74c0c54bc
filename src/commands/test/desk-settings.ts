import type { Setup } from '../../cli/setup.js';

/** Someone who is fixing a test wants no re-run and no comparison, unless the command line asks for it. */
export function withoutTriage(setup: Setup): Setup {
  const { settings } = setup;
  const { options, sources } = settings;
  if (sources.thorough === 'flag' && options.thorough) return setup;
  const plain = {
    ...options,
    thorough: false,
    ...(sources['rerun-failed'] !== 'flag' && { 'rerun-failed': 0 }),
    ...(sources.base !== 'flag' && { base: null, 'no-base': true }),
  };
  // As a flag would, this also overrides the rules for single tests.
  return { ...setup, settings: { ...settings, options: plain, sources: { ...sources, 'rerun-failed': 'flag' } } };
}
