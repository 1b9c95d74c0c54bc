import { asText, EVERY_MODULE, type Fields, type Part, type ReadFile, type Reading, type TestJob } from '../model.js';
import { readJob } from './github-job.js';
import { MAKEFILES } from './makefile.js';
import { readScript } from './script.js';
import { TASKFILES } from './taskfile.js';

/** The parts of `make test` or `task test`. */
export function readLocalTests(runner: 'make' | 'task', readFile: ReadFile): Part[] {
  return readScript(`${runner} test`, { readFile, dir: '.', variables: [], callers: [], state: [] });
}

/** Where no CI runs the tests: a job that does what `make test` or `task test` does, or else tests every module. */
export function readLocalJob(readFile: ReadFile, versionFile: string | null): Omit<Reading, 'otherJobs'> {
  const version = versionFile === null ? { 'go-version': 'stable' } : { 'go-version-file': versionFile };
  const opening: Fields[] = [{ uses: 'actions/checkout@v7' }, { uses: 'actions/setup-go@v7', with: version }];
  const files = [...MAKEFILES, ...TASKFILES].filter((file) => /(^|[{,])\s*"?test"?\s*:/m.test(readFile(file) ?? ''));
  const losses = [];
  for (const origin of files) {
    const steps = [...opening, { run: MAKEFILES.includes(origin) ? 'make test' : 'task test' }];
    const { job, lost } = readJob(
      { origin, id: 'test', workflow: {}, fields: { 'runs-on': 'ubuntu-latest', steps } },
      readFile,
    );
    losses.push(...lost.map((what) => ({ origin, what })));
    if (job?.steps.some(({ fields }) => /^task /m.test(asText(fields.run)))) {
      losses.push({ origin, what: 'Task itself, which a step of the new job calls; add a step that installs it' });
    }
    if (job) return { jobs: [job], losses };
  }
  const job: TestJob = {
    id: 'test',
    origins: [],
    fields: { 'runs-on': 'ubuntu-latest' },
    matrix: null,
    rows: [{}],
    labelKeys: [],
    steps: [
      ...opening.map((fields) => ({ kind: 'copied' as const, fields })),
      { kind: 'test', command: EVERY_MODULE, fields: {}, rows: [0] },
    ],
    spansModules: true,
  };
  return { jobs: [job], losses };
}
