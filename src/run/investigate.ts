import { allFlags } from '../go/command-line.js';
import { isOn, valueOf } from '../go/flags.js';
import { testMainOf } from '../go/test-functions.js';
import { lazy } from '../model/collections.js';
import type { Evidence, Policy } from '../model/evidence.js';
import type { Finding } from '../model/report.js';
import { listOf } from '../model/text.js';
import { pathInside } from '../system/files.js';
import { decide } from '../triage/decide.js';
import { unrepeatedTests } from '../triage/thorough/added-tests.js';
import type { BaseSide } from './base-side.js';
import type { BaseSource } from './base-source.js';
import type { Workshop } from './executor.js';
import type { FirstPass } from './first-pass.js';
import { guideTo } from './guide.js';
import { findPlaces } from './places.js';
import { type Job, linkedRoots } from './session.js';
import { gatherEvidence } from './triage-loop.js';

export interface Case extends Omit<Workshop, 'baseSide'> {
  pass: FirstPass;
  jobs: Job[];
  /** By absolute directory. */
  addedTests: Map<string, string[]>;
  source(): Promise<BaseSource>;
}

/** Triages a first pass. It completes `evidence`, and returns the findings and the packages' directories. */
export async function investigate(
  evidence: Evidence,
  policy: Policy,
  work: Case,
): Promise<{ findings: Finding[]; dirs: Map<string, string | null> }> {
  const { session, pass, scratch, coverage } = work;
  const places = await findPlaces(pass.subjects, work.jobs, session);
  evidence.packages = [...new Set([...pass.subjects.keys(), ...places.keys()])];
  for (const [subject, { dir, selector }] of places) {
    const flags = allFlags(selector);
    subject.addedTests = work.addedTests.get(dir ?? '') ?? [];
    const failed = subject.runs[0]?.result.outcome === 'fail';
    if (failed && dir && !valueOf(flags, 'overlay')) subject.testMain = testMainOf(dir);
    evidence.failfast ||= isOn(flags, 'failfast');
    evidence.iterates ||= Number(valueOf(flags, 'count')) > 1 || Boolean(valueOf(flags, 'cpu')?.includes(','));
    evidence.benchmarks ||= Boolean(valueOf(flags, 'bench'));
    coverage.learn(flags);
  }
  // The policy reads these as soon as the first run at the base is recorded.
  const onBase = ({ base, root }: BaseSide): void => {
    evidence.base = base;
    evidence.roots = [session.root ?? session.cwd, ...linkedRoots(session), ...(root ? [root] : [])];
  };
  const baseSide = lazy(
    async () => new (await import('./base-side.js')).BaseSide(session, await work.source(), scratch, onBase),
  );
  if (!policy.streamOnly) await gatherEvidence(evidence, policy, places, { session, scratch, coverage, baseSide });
  const unrepeated = evidence.budgetSpent ? evidence.packages.flatMap(unrepeatedTests) : [];
  if (unrepeated.length > 0)
    session.warn(`--thorough-budget ended before these new tests were repeated in full: ${listOf(unrepeated, 5)}`);
  const root = session.root ?? session.cwd;
  return {
    findings: decide(evidence, policy, guideTo(places, pass, session)),
    dirs: new Map([...places.values()].map((place) => [place.package, place.dir && pathInside(root, place.dir)])),
  };
}
