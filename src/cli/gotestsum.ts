// What a team that comes from gotestsum will type, and our answer. docs/from-gotestsum.md has the same in a table.

const NAMES = 'write --junitfile-names=full, relative or short, which names both suite and class';
const SUMMARY = 'the summary shows each cause of failure once and no skipped test, so there is nothing to hide';

export const GOTESTSUM_FLAGS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    debug: 'write -x to see the commands that Go runs, and --report=FILE for every attempt',
    'format-hide-empty-pkg': 'write --format=testdox, dots or quiet, which leave out packages without tests',
    'format-hivis': 'the signs are fixed; --format=testname shows words instead',
    'format-icons': 'the signs are fixed; --format=testname shows words instead',
    'hide-summary': SUMMARY,
    'no-summary': SUMMARY,
    'ignore-non-json-output-lines': 'leave it out: --stdin passes such lines on',
    'jsonfile-timing-events': 'write --report=FILE, which has the time of each test',
    junit: 'did you mean --junitfile?',
    'junitfile-hide-empty-pkg': 'leave it out: in --junitfile a package without tests is always an empty suite',
    'junitfile-hide-skipped-tests': 'leave it out: --junitfile always has them, since an inherited failure is one',
    'junitfile-project-name': 'leave it out: --junitfile always names its root "gotriage"',
    'junitfile-testcase-classname': NAMES,
    'junitfile-testsuite-name': NAMES,
    'no-color': 'set NO_COLOR=1',
    packages: 'name the packages as for go test',
    'raw-command': 'pipe the command into gotriage --stdin',
    'rerun-fails': 'did you mean --rerun-failed?',
    'rerun-fails-abort-on-data-race': 'did you mean --rerun-failed-abort-on-data-race?',
    'rerun-fails-max-failures': 'did you mean --rerun-failed-max-failures?',
    'rerun-fails-report': 'did you mean --report?',
    'rerun-fails-run-root-test': 'gotriage always re-runs the top-level test',
    'watch-chdir': 'write --watch --all-modules, which tests each module from its own folder',
    'watch-clear': 'write --watch, which keeps earlier runs on the screen',
  }),
);

/** What we have for each of its formats that we do not call by the same name. */
export const GOTESTSUM_FORMAT_NAMES: ReadonlyMap<string, string[]> = new Map(
  Object.entries({
    'dots-v1': ['--format=dots'],
    'dots-v2': ['--format=dots'],
    'github-actions': [],
    'github-action': [],
    gotestdox: ['--format=testdox'],
    none: ['--format=quiet'],
    'pkgname-and-test-fails': ['--format=pkgname'],
    short: ['--format=pkgname'],
    'short-verbose': ['--format=testname'],
    'short-with-failures': ['--format=pkgname'],
    'standard-json': ['-json'],
    'standard-quiet': [],
    'standard-verbose': ['-v'],
  }),
);

const FORMAT_ADVICE: Record<string, string> = {
  'github-actions': 'leave it out: annotations and a step summary come by themselves',
  'github-action': 'leave it out: annotations and a step summary come by themselves',
  'pkgname-and-test-fails': 'write --format=pkgname, since every format shows failures',
  'standard-quiet': 'leave it out, since that is the default',
};

export const GOTESTSUM_FORMATS: ReadonlyMap<string, string> = new Map(
  [...GOTESTSUM_FORMAT_NAMES].map(([name, ours]) => [name, FORMAT_ADVICE[name] ?? `write ${ours.join(' ')}`]),
);

export const GOTESTSUM_TOOLS: ReadonlyMap<string, string> = new Map([
  ['slowest', 'write gotriage --slowest=10 ./...'],
  ['ci-matrix', 'write gotriage plan --legs=N --timings=GLOB'],
]);

/** Those that gotestsum would obey, and that a job which is moved over would silently lose. */
export const GOTESTSUM_VARIABLES = {
  GOTESTSUM_FORMAT: 'format',
  GOTESTSUM_JUNITFILE: 'junitfile',
  GOTESTSUM_JSONFILE: 'jsonfile',
} as const;
