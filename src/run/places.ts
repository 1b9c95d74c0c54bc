import path from 'node:path';
import { allFlags, binaryWords, reproduceWords, type Selector } from '../go/command-line.js';
import { withoutOutputs } from '../go/arguments.js';
import { isOn } from '../go/flags.js';
import { type GoEnvironment, GoFailure, goList, readGoEnvironment } from '../go/toolchain.js';
import type { PackageEvidence } from '../model/evidence.js';
import { asPackageArgument, below } from '../model/posix-path.js';
import { shellCommand } from '../model/text.js';
import { pathInside, realPath, relativePath } from '../system/files.js';
import type { Guide } from '../triage/decide.js';
import { type Job, type Session, siteAt } from './session.js';

/** Where a package was tested, and how. */
export interface Place {
  package: string;
  job: Job;
  go: GoEnvironment;
  /** Absolute; null if Go does not know it. */
  dir: string | null;
  selector: Selector;
}

export type Places = Map<PackageEvidence, Place>;

export const FROM_FILES = 'command-line-arguments';

/**
 * Asks Go what a green run never needs to know: its settings, and where the packages lie. The packages that
 * -failfast kept from starting are added, with no run.
 */
export async function findPlaces(
  subjects: Map<PackageEvidence, Job | null>,
  jobs: Job[],
  session: Session,
): Promise<Places> {
  const places: Places = new Map();
  for (const job of jobs) {
    const { go, dirs } = await describe(job, session);
    const own = [...subjects].flatMap(([subject, owner]) => (owner === job ? [subject] : []));
    const seen = new Set(own.map((subject) => subject.package));
    const failfast = isOn(allFlags({ inherited: go.flags, args: job.args }), 'failfast');
    const unstarted = failfast ? [...dirs.keys()].filter((name) => !seen.has(name)) : [];
    for (const subject of [
      ...own,
      ...unstarted.map((name): PackageEvidence => ({ package: name, runs: [], addedTests: [] })),
    ]) {
      const selector = { args: job.args, inherited: go.flags, seed: subject.runs[0]?.result.shuffleSeed ?? null };
      places.set(subject, { package: subject.package, job, go, dir: dirs.get(subject.package) ?? null, selector });
    }
  }
  return places;
}

/** The words that name a package on the head. */
export function headTarget({ package: name, job, dir }: Place): string[] {
  if (name === FROM_FILES) return job.args.packages;
  // Outside GOPATH and any module, Go makes a name up that it does not accept back.
  return [name.startsWith('_/') && dir ? asPackageArgument(relativePath(job.cwd, dir)) : name];
}

export function guideTo(places: Places, session: Session): Guide {
  const root = session.root ?? session.cwd;
  return {
    whereabouts(subject) {
      const place = subject && places.get(subject);
      return {
        root,
        dir: place?.dir ? pathInside(root, place.dir) : null,
        cwd: relativePath(root, place?.job.cwd ?? session.cwd),
      };
    },
    reproduce(subject, tests, { plain, count }) {
      const place = subject && places.get(subject);
      const { cwd, args, env } = place?.job ?? session;
      const selector = place?.selector ?? { args, inherited: [], seed: null };
      const inModule =
        place?.dir && place.package !== FROM_FILES && pathInside(path.dirname(place.go.modFile), place.dir) !== null;
      const target =
        place?.dir && inModule
          ? [asPackageArgument(relativePath(cwd, place.dir))]
          : place
            ? headTarget(place)
            : subject
              ? [subject.package]
              : args.packages;
      return shellCommand([
        ...(env.GOWORK === session.env.GOWORK ? [] : ['GOWORK=off']),
        ...['go', 'test', ...(cwd === process.cwd() ? [] : ['-C', relativePath(process.cwd(), cwd)])],
        ...(plain ? [] : ['-json']),
        ...reproduceWords(selector, tests, count),
        ...target,
        ...binaryWords(withoutOutputs(args.binary)),
      ]);
    },
  };
}

async function describe(job: Job, { lifetime }: Session): Promise<{ go: GoEnvironment; dirs: Map<string, string> }> {
  const site = siteAt(job.cwd, job.env, lifetime.signal);
  // A go command that fails here has failed the first pass too, which says why.
  const orElse =
    <Value>(fallback: Value) =>
    (error: unknown): Value => {
      if (error instanceof GoFailure) return fallback;
      throw error;
    };
  const [go, listed] = await Promise.all([
    readGoEnvironment(site).catch(orElse<GoEnvironment>({ flags: [], workFile: '', modFile: '' })),
    job.targets?.map((target) => ({
      ImportPath: target.package,
      Dir: path.join(job.cwd, below(target.dir, target.module)),
    })) ??
      goList<{ ImportPath: string; Dir?: string }>(
        ['ImportPath', 'Dir'],
        ['-find', ...job.args.packages],
        job.args.flags,
        site,
      ).catch(orElse([])),
  ]);
  return { go, dirs: new Map(listed.flatMap(({ ImportPath, Dir }) => (Dir ? [[ImportPath, realPath(Dir)]] : []))) };
}
