import { chosenBase, NO_BASE } from '../../cli/environment.js';
import type { RulesRequest } from '../../history/annotate/rules.js';
import type { Uploads } from '../../report/destination.js';
import { policyOf, type RunPolicy, whyNoTimeLimits } from '../../run/request.js';
import type { BaseHint } from '../../shared/model/ci.js';
import type { OptionName, Settings } from '../../shared/model/settings.js';
import { UserError } from '../../shared/util/errors.js';

/** How a run behaves. The options give that of an ordinary run; --last-failed and --watch state how theirs differ. */
export interface RunMode {
  policy: RunPolicy;
  /** Null leaves it to a plan, to CI or to the default branch. */
  base: BaseHint | null;
  /** Whether a test's own `reruns` and `delay` in the configuration count. */
  followsRules: RulesRequest['follows'];
  uploads: Uploads;
  /** A stopped run is thrown away, so what its tests say as they die is not printed. */
  isDroppedIfStopped: boolean;
}

export function ordinaryMode({ options, sources }: Settings): RunMode {
  const isLeftToFile = (name: OptionName): boolean => (sources[name] ?? 'file') === 'file';
  const policy = policyOf(options);
  // A team's configuration also serves runs in which it cannot hold, so there the run only warns.
  const why = sources['test-timeout'] === 'flag' && options['test-timeout'] > 0 && whyNoTimeLimits(policy);
  if (why) throw new UserError(`--test-timeout ${why}; use Go's -timeout`);
  return {
    policy,
    base: chosenBase(options),
    followsRules: { reruns: isLeftToFile('rerun-failed'), delay: isLeftToFile('rerun-delay') },
    uploads: options,
    isDroppedIfStopped: false,
  };
}

/** Someone who is fixing a test wants no re-run and no comparison, unless the command line asks for it. */
export function fixingMode(settings: Settings): RunMode {
  const { options, sources } = settings;
  const ordinary = ordinaryMode(settings);
  if (sources.thorough === 'flag' && options.thorough) return allowPlainFailures(ordinary);
  return allowPlainFailures({
    ...ordinary,
    policy: {
      ...ordinary.policy,
      effort: options.quick ? 'quick' : 'default',
      reruns: sources['rerun-failed'] === 'flag' ? options['rerun-failed'] : 0,
    },
    base: sources.base === 'flag' ? ordinary.base : NO_BASE,
    followsRules: { ...ordinary.followsRules, reruns: false },
  });
}

/** Where neither re-runs nor a base are wanted, shows a failure as "failed" and not as one that lacks evidence. */
export function allowPlainFailures(mode: RunMode): RunMode {
  const firstPassOnly = mode.policy.reruns === 0 && mode.base?.kind === 'none';
  return { ...mode, policy: { ...mode.policy, firstPassOnly } };
}
