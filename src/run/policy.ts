import { allFlags } from '../go/command-line.js';
import { isOn, valueOf } from '../go/flags.js';
import type { TestedPackage } from '../go/packages.js';
import type { FirstPassFlags, Policy } from '../shared/model/evidence.js';
import type { Options } from '../shared/model/settings.js';

/** What triage needs to know of our options. */
export function policyOf(options: Options): Policy {
  return {
    reruns: options['rerun-failed'],
    rerunDelay: options['rerun-delay'],
    maxFailures: options['rerun-failed-max-failures'],
    abortOnRace: options['rerun-failed-abort-on-data-race'],
    rerunPanics: options['rerun-panics'],
    plain: options.plain,
    thorough: options.thorough,
    thoroughBudget: options['thorough-budget'],
    failOn: options['fail-on'],
    streamOnly: options.stdin,
    firstPassOnly: (options.watch || options['last-failed']) && options['rerun-failed'] === 0 && options['no-base'],
  };
}

/** What triage needs to know of Go's flags. */
export function firstPassFlags({ testFlags }: TestedPackage): FirstPassFlags {
  const flags = allFlags(testFlags);
  return {
    failfast: isOn(flags, 'failfast'),
    iterates: Number(valueOf(flags, 'count')) > 1 || Boolean(valueOf(flags, 'cpu')?.includes(',')),
    benchmarks: Boolean(valueOf(flags, 'bench')),
  };
}
