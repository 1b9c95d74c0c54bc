import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import fc from 'fast-check';
import { expect, onTestFinished } from 'vitest';
import { actionsEnv, pullRequestPayload } from './support/actions.js';
import { test } from './support/fixtures.js';
import { goTests } from './support/go-source.mjs';
import { runInProcess } from './support/in-process.js';
import { serve } from './support/loopback.js';

// Each way in which a test can pass a value on, for each of the variables that PLAN pairs with it.
const LEAKING_TESTS = `package a

import ("encoding/base64"; "encoding/json"; "flag"; "fmt"; "net/url"; "os"; "strings"; "testing"; "example.com/m/probe")

var _ = flag.String("dsn", "", "")

func each(place string, use func(text string)) {
	for _, item := range strings.Fields(os.Getenv("PLAN")) {
		parts := strings.Split(item, ",")
		value := os.Getenv(parts[2])
		inJSON, _ := json.Marshal(value)
		spellings := map[string]string{
			"plain": value, "quoted": fmt.Sprintf("%q", value), "url": url.QueryEscape(value), "json": string(inJSON),
			"base64": base64.StdEncoding.EncodeToString([]byte("user:" + value)),
			"long": strings.Repeat(value+" ", 2000),
		}
		if parts[0] == place { use(spellings[parts[1]]) }
	}
}

func name(text string) string { if len(text) > 200 { return "long" }; return text }

func TestPasses(t *testing.T) { each("name", func(text string) { t.Run(name(text), func(*testing.T) {}) }) }
func TestSkips(t *testing.T) { each("skip", func(text string) { t.Run("s", func(t *testing.T) { t.Skip(text) }) }) }
func TestFlakes(t *testing.T) {
	fails := probe.Run("flake") == 1
	each("flake", func(text string) { t.Run(name(text), func(t *testing.T) { if fails { t.Error(text) } }) })
}
func TestFails(t *testing.T) { each("print", func(text string) { fmt.Println(text) }); each("error", func(text string) { t.Error(text) }); t.Fail() }
`;

const PLACES = ['name', 'skip', 'flake', 'print', 'error'];
const SPELLINGS = ['plain', 'quoted', 'url', 'json', 'base64', 'long'];
const VARIABLES = ['STRIPE_KEY', 'PGPASSWORD', 'LICENCE', 'DATABASE_URL'];

const text = (alphabet, length) =>
  fc.string({ unit: fc.constantFrom(...alphabet), minLength: length, maxLength: length });
const word = fc.noBias(text('abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ0123456789', 8));
const secret = (signs) => fc.tuple(word, text(signs, 2), word).map((parts) => parts.join(''));
const item = fc.tuple(...[PLACES, SPELLINGS, VARIABLES].map((choices) => fc.noBias(fc.constantFrom(...choices))));
const trial = fc.record({
  values: fc.tuple(secret(`+/= "'&<\\é`), secret(`+/= "'&<\\é`), secret('-_.'), secret('-_.!'), secret('-_.!')),
  plan: fc.array(item, { minLength: 20, maxLength: 20 }),
});

test.for(fc.sample(trial, 2))('no file or request holds a secret (%#)', async ({ values, plan }, { repo, github }) => {
  const [key, password, licence, inVariable, inFlag] = values;
  const sent = [];
  const service = await serve(({ url, body }) => {
    sent.push(unpack(body));
    const start = { uploadToken: 'upload', presignedReportUrl: `${url.origin}/report`, webUrl: '/run/1' };
    return { body: { '/api/upload/start': start, '/api/upload/attachments': [] }[url.pathname] };
  });
  onTestFinished(service.stop);
  repo.withChange({ 'a/a_test.go': LEAKING_TESTS }, { 'a/a.go': 'package a\n' });
  const env = {
    ...actionsEnv(repo, { event: 'pull_request', payload: pullRequestPayload(repo.head), github }),
    ...{ FLAKINESS_ENDPOINT: service.address, FLAKINESS_ACCESS_TOKEN: 'token', GOTRIAGE_REDACT: 'LICENCE' },
    ...{ STRIPE_KEY: key, PGPASSWORD: password, LICENCE: licence, DATABASE_URL: `postgres://ci:${inVariable}@db/shop` },
    PLAN: [...plan, ['flake', 'plain', 'STRIPE_KEY']].join(' '),
  };
  const flags = ['./a', `-ldflags=-X=main.licence=${licence}`, '-args', `-dsn=mysql://ci:${inFlag}@db`];
  const outputs = ['report', 'junitfile', 'htmlfile', 'markdownfile', 'flakiness-output-dir'].map(
    (option) => `--${option}=${path.join(repo.out, option)}`,
  );
  const uploads = ['--comment', '--issue', '--flakiness-upload'];
  const run = await repo.run([...outputs, ...uploads, '--quick', '--base=main', ...flags], { env });
  await repo.run(['stress', '--runs=1', `--report=${repo.out}/stress`, ...flags], { env });

  const { findings } = JSON.parse(fs.readFileSync(path.join(repo.out, 'report'), 'utf8'));
  expect([run.exitCode, findings.at(-1).verdict, findings[0].verdict]).toEqual([0, 'inherited', 'flaky']);
  expect([github.issues.length, github.comments.length > 0, sent.length > 1]).toEqual([1, true, true]);
  expect(run.stdout).toContain(key.slice(0, 8));
  const files = fs
    .readdirSync(repo.root, { recursive: true })
    .map((name) => path.join(repo.root, name))
    .filter((file) => fs.lstatSync(file).isFile());
  expect(files.map((file) => path.basename(file))).toEqual(
    expect.arrayContaining(['stress', 'gotriage-last-failed.json']),
  );
  const kept = {
    ...Object.fromEntries(files.map((file) => [file, unpack(fs.readFileSync(file))])),
    github: JSON.stringify([github.issues, github.comments]),
    flakiness: sent.join(),
  };
  const traces = [...values, env.DATABASE_URL].flatMap((value) => [
    Buffer.from(`user:${value}`)
      .toString('base64')
      .slice(value === env.DATABASE_URL ? 28 : 8)
      .slice(0, 10),
    ...(value === env.DATABASE_URL ? [] : [value.slice(0, 8), value.slice(-8)]),
  ]);
  const leaks = Object.entries(kept).flatMap(([where, content]) =>
    traces.filter((trace) => content.includes(trace)).map((trace) => `${where}: ${trace}`),
  );
  expect(leaks).toEqual([]);
});

function unpack(bytes) {
  for (const decompress of [zlib.unzipSync, zlib.brotliDecompressSync]) {
    try {
      return decompress(bytes).toString();
    } catch {
      // It is in another form.
    }
  }
  return bytes.toString();
}

const KEY = 'q7Lx2Rb9Zt4mW1cV';

test('two failures that differ only in a secret are not the same', async ({ repo }) => {
  const failsWith = (variable) => ({ 'a/a.go': `package a\n\nconst variable = "${variable}"\n` });
  repo.withChange(
    { ...goTests('a', { TestA: 't.Fatal("sent " + os.Getenv(variable))' }), ...failsWith('OLD_TOKEN') },
    failsWith('NEW_TOKEN'),
  );
  const { findings, report } = await repo.triage(['./a'], {
    env: { OLD_TOKEN: 'first-value', NEW_TOKEN: 'second-value' },
  });
  expect([findings, report.findings[0].excerpt]).toEqual([
    ['a TestA changed-failure'],
    expect.stringContaining('sent ***'),
  ]);
});

test.for([['stress', '--runs=2'], ['blame']])('%s prints no secret', async (command, { repo }) => {
  const body = 't.Run(os.Getenv("API_TOKEN"), func(t *testing.T) { t.Fatal(t.Name()) })';
  repo.withChange(goTests('a', { TestA: '' }), goTests('a', { TestA: body }));
  const { all } = await repo.run([...command, './a'], { env: { API_TOKEN: 'made-up-4f9a' } });
  expect([all.includes('TestA/***'), all.includes('made-up')]).toEqual([true, false]);
});

test('a flag with a secret is refused in a plan, and asked for again by --last-failed', async ({ repo }) => {
  repo.withChange({}, goTests('a', { TestA: 't.Fail()' }));
  const run = (...args) => runInProcess(repo, args, { env: { API_KEY: KEY } });
  const flag = `-ldflags=-X=main.key=${KEY}`;
  expect(await run('plan', flag)).toMatchObject({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringContaining('key=***;'),
  });
  await run('--no-base', '--rerun-failed=0', flag, './a');
  expect(await run('--last-failed')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('flags again') });
  repo.write(goTests('a', { TestA: '' }));
  expect((await run('--last-failed', flag)).exitCode).toBe(0);
  expect((await run('--last-failed')).stdout).toContain('no failure is left');
});
