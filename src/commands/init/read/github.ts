import { groupBy, unique } from '../../../shared/util/collections.js';
import { nameOf } from '../../../shared/util/posix-path.js';
import { count } from '../../../shared/util/text.js';
import {
  asFields,
  asList,
  asText,
  type Fields,
  isFields,
  type Loss,
  type ReadFile,
  type Reading,
  type RepositoryFacts,
  type TestJob,
} from '../model.js';
import { joinModuleJobs } from './join-modules.js';
import { isPrivileged, type OldJob, readJob } from './github-job.js';
import { parseFields } from './yaml.js';

const CHECKS_CHANGES = ['pull_request', 'merge_group'];

/** The test jobs of the team's workflows. */
export function readWorkflows(
  files: string[],
  readFile: ReadFile,
  { defaultBranch, versionFile }: RepositoryFacts,
): Reading {
  const losses: Loss[] = [];
  const all = files.flatMap((file): OldJob[] => {
    const parsed = parseFields(readFile(file) ?? '');
    if (typeof parsed === 'string') {
      losses.push({ origin: nameOf(file), what: `all of it: ${parsed}` });
      return [];
    }
    const { jobs, ...workflow } = parsed;
    return Object.entries(asFields(jobs)).map(([id, fields]) => {
      return { origin: `${nameOf(file)}, job ${id}`, id, workflow, fields: asFields(fields) };
    });
  });
  const readings = all.map((old) => ({ old, ...readJob(old, readFile) }));
  // What only a push starts may be a release, which must not run for a pull request. It counts if nothing else tests.
  const testing = readings.filter(({ job, hasUnread }) => job !== null || hasUnread);
  const isChecked = testing.some(({ old }) => checksChanges(old)) ? checksChanges : runsOnBranches;
  const wanted = testing.filter(({ old }) => isChecked(old));
  const [first] = wanted;
  if (first && wanted.every(({ job }) => job === null)) Object.assign(first, readJob(first.old, readFile, true));

  const jobs: TestJob[] = [];
  const otherJobs: OldJob[] = [];
  for (const { old, job, lost } of readings) {
    const lose = (what: string): number => losses.push({ origin: old.origin, what });
    if (job && !isChecked(old)) lose(`all of it: it runs only on ${Object.keys(readEvents(old.workflow)).join(', ')}`);
    else if (checksChanges(old) || runsOnBranches(old)) lost.forEach(lose);
    if (job && isChecked(old)) {
      jobs.push(job);
      const left = listOtherEvents(old, defaultBranch);
      if (left.length > 0) lose(`its runs on ${left.join(', ')}`);
      if (!checksChanges(old) && isPrivileged(job)) {
        lose('that only a push gets its secrets or its own runner; pull requests now do too');
      }
    } else if (!job && lost.length === 0 && (isChecked(old) || checksChanges(old))) {
      otherJobs.push(old);
    }
  }
  return { jobs: giveIds(joinModuleJobs(jobs, versionFile, losses)), losses, otherJobs: nameJobs(otherJobs) };
}

/** What starts the old job and not the new one. */
function listOtherEvents({ workflow }: OldJob, defaultBranch: string): string[] {
  const { push, ...events } = readEvents(workflow);
  const { branches, tags } = asFields(push);
  const refs = [...asList(branches).filter((branch) => branch !== defaultBranch), ...asList(tags)].map(asText);
  return [
    ...Object.keys(events).filter((event) => !CHECKS_CHANGES.includes(event)),
    ...(refs.length > 0 ? [`a push to ${refs.join(' or ')}`] : []),
  ];
}

function readEvents({ on }: Fields): Fields {
  return isFields(on) ? on : Object.fromEntries(asList(on).map((event) => [asText(event), null]));
}

/** A workflow that others call may well be called for pull requests. */
function checksChanges({ workflow }: OldJob): boolean {
  return [...CHECKS_CHANGES, 'workflow_call'].some((event) => event in readEvents(workflow));
}

function runsOnBranches({ workflow }: OldJob): boolean {
  const events = readEvents(workflow);
  const filters = asFields(events.push);
  return 'push' in events && (!('tags' in filters) || 'branches' in filters || 'branches-ignore' in filters);
}

function nameJobs(jobs: OldJob[]): string[] {
  return [...groupBy(jobs, ({ id }) => id)].map(([id, group]) => {
    const files = unique(group.map(({ origin }) => origin.replace(/, job .*/s, '')));
    return `${id} (${files.length > 2 ? count(files.length, 'workflow') : files.join(', ')})`;
  });
}

/** Two workflows may each have a job of one name. */
function giveIds(jobs: TestJob[]): TestJob[] {
  const taken = new Set<string>();
  return jobs.map((job) => {
    const isShared = jobs.some((other) => other !== job && other.id === job.id);
    const file = isShared ? `${job.origins[0]?.replace(/\.ya?ml, job .*/s, '')}-` : '';
    let id = `${file}${job.id}`.replace(/[^\w-]/g, '-').slice(0, 30);
    while (taken.has(id.toLowerCase())) id += '-2';
    taken.add(id.toLowerCase());
    return { ...job, id };
  });
}
