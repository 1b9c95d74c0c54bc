import { asFields, asList, asText, EVERY_MODULE, type Fields, type Loss, type Part, type ReadFile } from '../model.js';
import { quoteScript, readScript } from './script.js';
import { parseFields } from './yaml.js';

export const GITLAB_FILE = '.gitlab-ci.yml';

/** A job that runs tests. The new one extends it, and so needs only its script. */
export interface GitLabJob {
  /** Null if init found none. */
  name: string | null;
  parts: Part[];
}

export interface GitLabReading {
  jobs: GitLabJob[];
  losses: Loss[];
  otherJobs: string[];
}

const NO_JOBS = 'default include stages variables workflow image services cache before_script after_script spec'.split(
  ' ',
);
const MOST_DEPTH = 11;

export function readGitLab(readFile: ReadFile): GitLabReading {
  const parsed = parseFields(readFile(GITLAB_FILE) ?? '');
  const file = asFields(parsed);
  const reading: GitLabReading = { jobs: [], losses: [], otherJobs: [] };
  let unreadJob: string | null = null;
  if (typeof parsed === 'string') reading.losses.push({ origin: GITLAB_FILE, what: `all of it: ${parsed}` });
  if (file.include !== undefined) {
    reading.losses.push({ origin: GITLAB_FILE, what: 'the jobs of the files that it includes' });
  }
  for (const name of Object.keys(file).filter((key) => !key.startsWith('.') && !NO_JOBS.includes(key))) {
    const job = { before_script: file.before_script, ...asFields(file.default), ...inherit(file, name, 0) };
    const parts = readJobScript(job, Object.keys(asFields(file.variables)), readFile);
    const hasTests = parts.some(({ kind }) => kind === 'test');
    const kept = parts.filter((part) => hasTests && part.kind !== 'lost' && !asText(part).includes('«'));
    const last = kept.findLastIndex(({ kind }) => kind === 'test');
    const lost = parts.flatMap((part) => {
      if (kept.slice(0, last + 1).includes(part) || part.kind === 'test') return [];
      return part.kind !== 'setup' ? part.what : hasTests ? `${quoteScript(part.script)}, which follows the tests` : [];
    });
    reading.losses.push(...lost.map((what) => ({ origin: `${GITLAB_FILE}, job ${name}`, what })));
    if (hasTests) reading.jobs.push({ name, parts: kept.slice(0, last + 1) });
    else if (lost.length === 0) reading.otherJobs.push(name);
    if (parts.some(({ kind }) => kind === 'unread')) unreadJob ??= name;
  }
  if (reading.jobs.length === 0) {
    reading.jobs.push({
      name: unreadJob,
      parts: [{ kind: 'test', command: { ...EVERY_MODULE, options: ['--all-modules'] } }],
    });
  }
  return reading;
}

function inherit(file: Fields, name: string, depth: number): Fields {
  const own = asFields(file[name]);
  const parents = depth < MOST_DEPTH ? asList(own.extends).filter((parent) => parent !== name) : [];
  return [...parents.map((parent) => inherit(file, asText(parent), depth + 1)), own].reduce((all, next) => ({
    ...all,
    ...next,
    variables: { ...asFields(all.variables), ...asFields(next.variables) },
  }));
}

function readJobScript(job: Fields, outerVariables: string[], readFile: ReadFile): Part[] {
  const lines = asList(job.script).flat(MOST_DEPTH);
  if (lines.some((line) => typeof line !== 'string')) {
    return [{ kind: 'lost', what: 'all of it: its script has a !reference' }];
  }
  return readScript(lines.map(asText).join('\n'), {
    readFile,
    // The script goes on in the shell of before_script.
    dir: /\b(cd|pushd)\s/.test(asText(job.before_script)) ? null : '.',
    variables: [...outerVariables, ...Object.keys(asFields(job.variables))],
    callers: [],
    state: [],
  });
}
