import path from 'node:path';
import { parseGoArguments } from '../../go/arguments.js';
import { type GoFlag, isOn, valueOf } from '../../go/flags.js';
import { findImportPath, findModuleDir } from '../../go/module.js';
import { listTestFiles } from '../../go/test-files.js';
import { listTestsOfPackage } from '../../go/test-functions.js';
import type { Outcome } from '../../shared/model/results.js';
import type { Target } from '../../shared/model/selection.js';
import { relativePath } from '../../shared/system/files.js';
import { lazy, unique } from '../../shared/util/collections.js';
import { ancestorsOf, isTopLevel, topLevelOf } from '../../shared/util/test-name.js';
import type { FailedPackage, TestSite } from './store.js';

/** What one run showed of one package. */
export interface Seen {
  site: TestSite;
  /** As they were given to Go. */
  flags: GoFlag[];
  /** --last-failed ran it, so the user means these flags to settle the matter. */
  isRetry: boolean;
  outcomes: Map<string, Outcome>;
  /** Every selected test got its turn. */
  isComplete: boolean;
  isBroken: boolean;
  failing: string[];
  /** One of them has passed without the tests that ran before it. */
  inCompany: boolean;
  /** The one that -shuffle chose. */
  seed: string | undefined;
  checkout: string | undefined;
  after: string[];
  /** The packages whose tests this run did not take from Go's cache. */
  ran: ReadonlySet<string>;
}

/** The part of an entry that this run has not cleared. Only a pass clears a test, in the company that it failed in. */
export function whatIsLeft(entry: FailedPackage, seen: Seen, top: string): FailedPackage[] {
  const { flags, outcomes, isComplete, isRetry } = seen;
  const { before, isSame, isNoNarrower } = compareFlags(entry, seen);
  if (entry.tests === null) {
    const { known = [], ...site } = entry;
    const isSameBuild = isRetry ? !buildsLess(seen, entry) : isSame('tags') && isSame('race');
    if (!((isComplete || seen.isBroken) && isNoNarrower && isSameBuild)) return [entry];
    return whatIsLeft({ ...site, tests: known }, seen, top);
  }
  const asked = parseGoArguments(seen.site.flags).flags;
  const runsSubtests = ['run', 'skip'].every(
    (name) => !valueOf(asked, name)?.includes('/') || valueOf(asked, name) === valueOf(before, name),
  );
  const { hasCompany, inCompany } = weighCompany(entry, seen, top);
  const failing = new Set(seen.failing);
  const declared = lazy(() => (entry.dir === null ? [] : listTestsOfPackage(path.join(top, entry.dir))));
  const isSettled = (name: string): boolean => {
    const own = outcomes.get(name);
    const parent = outcomes.get(topLevelOf(name));
    // One that fails again is listed anew, with this run's flags. That run need not show that it wants company.
    if (failing.has(name)) return !inCompany;
    if (own !== undefined) return own === 'pass' && hasCompany;
    if (!isComplete || !runsSubtests) return false;
    // A subtest has gone. Below a test that skipped, it has only not been started.
    if (parent) {
      return parent === 'pass' && hasCompany && !ancestorsOf(name).some((one) => outcomes.get(one) === 'skip');
    }
    // A test has gone. It may live on under another name, so all the others have to have run.
    const ranAll = !valueOf(flags, 'run') && (!valueOf(flags, 'skip') || isSame('skip'));
    return ranAll && isSame('tags') && !declared().includes(topLevelOf(name));
  };
  const idle = new Set(entry.idle);
  const newlySkipped = [...outcomes].flatMap(([name, outcome]) =>
    outcome === 'skip' && !idle.has(name) && !entry.tests?.includes(name) ? name : [],
  );
  // A test that has gone may have a new name, and a skip is no pass under that name either.
  const findNewNames = (name: string): string[] =>
    outcomes.has(name) || failing.has(name)
      ? []
      : newlySkipped.filter((one) =>
          outcomes.has(topLevelOf(name)) ? topLevelOf(one) === topLevelOf(name) : isTopLevel(one),
        );
  const tests = unique(entry.tests.flatMap((name) => (isSettled(name) ? findNewNames(name) : name)));
  return tests.length > 0 ? [{ ...entry, tests, ...(inCompany && { inCompany }) }] : [];
}

function compareFlags(
  entry: FailedPackage,
  { flags }: Seen,
): { before: GoFlag[]; isSame: (name: string) => boolean; isNoNarrower: boolean } {
  const before = parseGoArguments(entry.flags).flags;
  const isSame = (name: string): boolean => valueOf(flags, name) === valueOf(before, name);
  return { before, isSame, isNoNarrower: ['run', 'skip'].every((name) => !valueOf(flags, name) || isSame(name)) };
}

/** Whether this run gave the tests the company that they need, and whether they are now known to need it. */
function weighCompany(entry: FailedPackage, seen: Seen, top: string): { hasCompany: boolean; inCompany: boolean } {
  const { isSame, isNoNarrower } = compareFlags(entry, seen);
  if (entry.inCompany) {
    const isSameOrder = isSame('shuffle') && findEarlier(entry, top).every((one) => seen.ran.has(one.package));
    return {
      hasCompany: isNoNarrower && isSameOrder && (isSame('short') || !isOn(seen.flags, 'short')),
      inCompany: true,
    };
  }
  if (entry.checkout === undefined || entry.checkout !== seen.checkout) return { hasCompany: true, inCompany: false };
  // With nothing changed, --last-failed runs the whole package only once they have passed alone.
  const hasPassedAlone = isNoNarrower
    ? seen.isRetry
    : (entry.tests ?? []).some((name) => seen.outcomes.get(name) === 'pass');
  return { hasCompany: isNoNarrower, inCompany: hasPassedAlone };
}

/** The packages that have to run before it, as far as they still have tests. */
export function findEarlier({ after = [] }: FailedPackage, top: string): Target[] {
  return after.flatMap((dir) => {
    const name = findImportPath(top, dir);
    const module = relativePath(top, findModuleDir(path.join(top, dir)) ?? top);
    return name && listTestFiles(path.join(top, dir)).length > 0 ? { package: name, dir, module } : [];
  });
}

/** A race or a file behind a tag cannot show without its flag. */
export function buildsLess({ flags }: Seen, entry: FailedPackage): boolean {
  const before = parseGoArguments(entry.flags).flags;
  const tagsIn = (some: GoFlag[]): string[] => valueOf(some, 'tags')?.match(/[^,\s]+/g) ?? [];
  return (isOn(before, 'race') && !isOn(flags, 'race')) || tagsIn(before).some((tag) => !tagsIn(flags).includes(tag));
}
