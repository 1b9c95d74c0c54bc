import { expect } from 'vitest';
import YAML from 'yaml';
import { findTool, test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';

const WORKFLOW = '.github/workflows/gotriage.yml';
const actionlint = findTool('actionlint');
const CHECKOUT = { uses: 'actions/checkout@v7' };

const oldWorkflow = (job, on = 'pull_request') => ({
  '.github/workflows/ci.yml': YAML.stringify({ on, jobs: { test: { 'runs-on': 'ubuntu-latest', ...job } } }),
});

/** Runs init, and has actionlint check the workflow. */
async function init(repo, files, ...args) {
  repo.write(files);
  const result = await repo.run(['init', '--package=acme/gotriage@v1', ...args]);
  expect(result.exitCode, result.all).toBe(0);
  if (actionlint) expect(await repo.exec(actionlint, [WORKFLOW])).toMatchObject({ exitCode: 0, all: '' });
  const text = repo.read(WORKFLOW);
  return { ...result, text, jobs: YAML.parse(text).jobs };
}

const findStep = (job, text) => job.steps.find((step) => JSON.stringify(step).includes(text));

test('the matrix, services, variables, checkout and flags are carried over', async ({ repo }) => {
  const kept = {
    'runs-on': '${{ matrix.os }}',
    services: { db: { image: 'postgres:17' } },
    env: { DB: 'postgres://db' },
  };
  const matrix = { os: ['ubuntu-latest', 'windows-latest'], go: ['1.26', '1.27'] };
  const steps = [
    { uses: 'actions/checkout@v3', with: { lfs: true, submodules: 'recursive' } },
    { uses: 'actions/setup-go@v6', with: { 'go-version': '${{ matrix.go }}' } },
    { run: 'gotestsum -- -race ./...', env: { GOTESTSUM_FORMAT: 'dots', TZ: 'UTC' } },
  ];
  const { stdout, jobs } = await init(repo, oldWorkflow({ ...kept, strategy: { matrix }, steps }));
  const job = jobs['triage-test'];
  expect(job).toMatchObject({ ...kept, strategy: { matrix, 'fail-fast': false } });
  expect(findStep(job, 'checkout')).toEqual({ ...steps[0], ...CHECKOUT });
  expect(findStep(job, 'Test and triage')).toMatchObject({
    shell: 'bash',
    'timeout-minutes': 60,
    env: { TZ: 'UTC', GOTRIAGE_LABEL: 'test ${{ matrix.os }} ${{ matrix.go }}' },
    run: expect.stringMatching(/^exec gotriage .*--fail-on=inherited.*--format=dots -race \.\/\.\.\.\n$/s),
  });
  expect(findStep(job, 'cache/save').if).toContain("github.event_name == 'push'");
  // A result that Go cached against one service must not stand in for another.
  expect(findStep(job, 'cache/restore').with['restore-keys']).toMatch(/strategy\.job-index.*hashFiles/);
  expect(findStep(jobs.gotriage, 'merge --issue').env.GOTRIAGE_LABELS).toBe(
    'test ubuntu-latest 1.26\ntest ubuntu-latest 1.27\ntest windows-latest 1.26\ntest windows-latest 1.27\n',
  );
  expect(stdout).toMatch(/old command +gotestsum -- -race \S+\n +new command +gotriage --format=dots -race \.\/\.\.\./);
  expect(stdout).not.toContain('Not carried over');
});

test('what is not carried over is named, in the output and in the workflow', async ({ repo }) => {
  const job = {
    needs: 'build',
    permissions: { packages: 'write' },
    strategy: { matrix: { go: ['1.20', '1.26'] } },
    steps: [
      CHECKOUT,
      { uses: 'actions/setup-go@v7', with: { 'go-version': '${{ matrix.go }}' } },
      { uses: 'actions/download-artifact@v8' },
      { run: 'go test ./...', env: { BIN: '${{ needs.build.outputs.bin }}' } },
      { uses: 'codecov/codecov-action@v5' },
    ],
  };
  const on = { pull_request: {}, push: { branches: ['main', 'release/*'] } };
  const files = { ...oldWorkflow(job, on), '.github/workflows/bad.yml': 'jobs: [', Jenkinsfile: '' };
  const { stdout, text } = await init(repo, files);
  const losses = ['needs: build', 'packages: write', 'runs 1.20', 'download-artifact, which', 'variable BIN'];
  for (const loss of [...losses, 'codecov', 'a push to release/*', 'bad.yml', 'Jenkinsfile']) {
    expect(stdout).toContain(loss);
    expect(text.slice(0, text.indexOf('\nname:'))).toContain(loss);
  }
});

test.for([
  [{ strategy: { matrix: { os: '${{ fromJSON(vars.SYSTEMS) }}' } } }, 'its matrix or its machine'],
  [{ if: "github.event_name == 'schedule'" }, 'it runs only if'],
  [{ 'continue-on-error': true }, 'it may fail'],
  [{ environment: 'staging', env: { KEY: '${{ secrets.LIVE }}' } }, 'without its `environment`'],
])('a job with %j is left out, and named', async ([fields, why], { repo }) => {
  const { stdout, text } = await init(
    repo,
    oldWorkflow({ ...fields, steps: [CHECKOUT, { run: 'go test -tags=live' }] }),
  );
  expect(stdout).toContain(`all of it: ${why}`);
  expect(text).not.toMatch(/tags=live|LIVE/);
});

test('test-touched has the prerequisites, variables and packages of the target test', async ({ repo }) => {
  const Makefile = 'test: gen\n\tTZ=UTC go test -race $$(go list ./... | grep -v e2e)\ngen:\n\tgo generate\n';
  await init(repo, { Makefile });
  expect((await repo.exec('make', ['-n', 'test-touched', 'GOTRIAGE=gotriage'])).stdout).toBe(
    'go generate\nTZ=UTC gotriage --touched -race  $(go list ./... | grep -v e2e)\n',
  );
});

test('test-touched keeps to no packages if the target test also runs tests that init cannot read', async ({ repo }) => {
  await init(repo, { Makefile: 'test:\n\tgo test ./unit\n\tfor db in a b; do go test ./store; done\n' });
  expect(repo.read('Makefile')).toMatch(/--touched \$\(GOTRIAGE_FLAGS\)\n$/);
});

test('a command that cannot be read is a warning, and every module is tested', async ({ repo }) => {
  const { stdout, stderr, text } = await init(repo, oldWorkflow({ steps: [CHECKOUT, { run: 'mage test' }] }));
  expect(stdout).toContain('`mage test`: init cannot see what it runs');
  expect(stderr).toContain('tests every module with no flags');
  expect(text).toContain('--all-modules');
});

test('a step that only some runs take has only their labels', async ({ repo }) => {
  const steps = [CHECKOUT, { run: 'go test ./...' }, { if: "matrix.db == 'a'", run: 'go test -race ./...' }];
  const { jobs } = await init(repo, oldWorkflow({ strategy: { matrix: { db: ['a', 'b'] } }, steps }));
  expect(findStep(jobs.gotriage, 'gotriage merge').env.GOTRIAGE_LABELS).toBe(
    'test a part 1\ntest b part 1\ntest a part 2\n',
  );
});

test("a variable that an earlier step sets wins over the makefile's default", async ({ repo }) => {
  const steps = [CHECKOUT, { run: 'echo "TAGS=db" >> "$GITHUB_ENV"' }, { run: 'make test' }];
  const Makefile = 'TAGS ?= unit\ntest:\n\tgo test -tags="$(TAGS)" ./...\n';
  expect((await init(repo, { ...oldWorkflow({ steps }), Makefile })).text).toContain('-tags="${TAGS}"');
  expect(repo.read('Makefile')).toContain('$(GOTRIAGE) --touched -tags=unit $(GOTRIAGE_FLAGS)');
});

test('a makefile is read where the checkout has put it', async ({ repo }) => {
  const path = '${{ github.workspace }}/src/shop';
  const steps = [
    { ...CHECKOUT, with: { path } },
    { run: 'make test', 'working-directory': path },
  ];
  const { stdout } = await init(repo, { ...oldWorkflow({ steps }), Makefile: 'test:\n\tgo test -race ./...\n' });
  expect(stdout).toMatch(/new command +gotriage -race/);
});

test('a container job gets Node, and trusts a checkout only where gotriage would not', async ({ repo }) => {
  const write = async (checkout) => {
    const job = { container: 'golang:1.26', steps: [checkout, { run: 'go test ./...' }] };
    return init(repo, oldWorkflow(job));
  };
  const { jobs, text } = await write(CHECKOUT);
  expect([jobs.gotriage.container, jobs.gotriage.steps[0].uses]).toEqual(['golang:1.26', 'actions/setup-node@v7']);
  expect(text).not.toContain('safe.directory');
  repo.write({ [WORKFLOW]: null });
  const below = await write({ ...CHECKOUT, with: { path: 'src' } });
  expect(findStep(below.jobs.gotriage, 'safe.directory')['working-directory']).toBe('src');
});

test('pins are reused, and those left are named', async ({ repo }) => {
  const pinned = `actions/checkout@${'a'.repeat(40)}`;
  const { stdout, jobs } = await init(repo, oldWorkflow({ steps: [{ uses: pinned }, { run: 'go test ./...' }] }));
  expect(jobs.history.steps[0].uses).toBe(pinned);
  expect(stdout).toMatch(/Left to pin: acme\/gotriage@v1, actions\/cache@v6, actions\/upload-artifact@v7 and/);
});

test('with Task there is no Makefile, and the workflow does what its task does', async ({ repo }) => {
  const { stdout, text } = await init(repo, { 'Taskfile.yml': 'tasks: { test: go test -race ./... }' });
  expect(stdout).toContain('made no Makefile; give it a task that runs gotriage --touched -race');
  expect(text).toContain('-race ./...');
  expect(repo.git('status', '--porcelain')).not.toContain('Makefile');
});

test('on GitLab each new job extends the old one', async ({ repo }) => {
  const old = '.go: { image: golang, script: [go test -race ./...] }\nunit: { extends: .go, services: [postgres] }';
  repo.write({ '.gitlab-ci.yml': old });
  await repo.run(['init', '--package=git+https://git.example/gotriage.git#v1']);
  const { 'gotriage unit': job, ...others } = YAML.parse(repo.read('.gitlab/gotriage.yml'));
  expect([job.extends, job.script.at(-1), others]).toEqual(['unit', 'gotriage $GOTRIAGE_FLAGS -race ./...', {}]);
  expect(job.script.join()).toMatch(/--allow-git=all.*--fail-on=inherited/);
  expect(repo.git('status', '--porcelain')).not.toContain('.github');

  repo.write({ '.gitlab': null, '.gitlab-ci.yml': 'unit: { script: mage test }' });
  expect((await repo.run(['init', '--package=1.0.0'])).stderr).toContain('tests every module with no flags');
  expect(repo.read('.gitlab/gotriage.yml')).toMatch(/extends: unit.*--all-modules/s);
});

test('a dry run shows every file and the ignore lines, and writes nothing', async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: '' }));
  for (const text of ['1', '2']) repo.commit({ 'deploy/app.tf': text, 'a/testdata/in.txt': text });
  const { stdout } = await repo.run(['init', '--dry-run', '--package=https://example.com/gotriage.tgz']);
  expect(stdout).toMatch(/2 commits +\/deploy\n.*\n {2}ignore: \["\/deploy"\]/);
  expect(stdout).toMatch(/would create \.gotriage\.yml.*test-touched:.*npm install .*--allow-remote=all/s);
  expect(repo.git('status', '--porcelain')).toBe('');
});

test.skipIf(!actionlint)("actionlint accepts this project's own workflows", async ({ repo }) => {
  expect(await repo.exec(actionlint, [], { cwd: process.cwd() })).toMatchObject({ exitCode: 0, all: '' });
});
