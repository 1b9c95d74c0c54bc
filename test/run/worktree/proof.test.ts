import { beforeAll, describe, expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { failsOnce, goTests } from '../../support/go-source.mjs';
import { BIN, Sandbox, withinModule } from '../../support/sandbox.mjs';

const value = (number) => ({ 'a/a.go': `package a\n\nconst Value = ${number}\n` });

test('a flake stays green beside its own dump, a log of the run and an edit elsewhere', async ({ repo }) => {
  const writes = 'os.WriteFile("dump.txt", nil, 0o600); os.WriteFile(os.Getenv("ELSEWHERE"), []byte("new"), 0o600)';
  repo.withChange({ ...goTests('a', { TestA: `${writes}; ${failsOnce('a')}` }), 'README.md': '' }, value(1));
  repo.env.ELSEWHERE = `${repo.repo}/README.md`;
  const { stdout } = await repo.shell(`'${process.execPath}' '${BIN}' --junitfile=a/junit.xml ./a | tee a/out.txt`);
  expect(stdout).toMatch(/\nGREEN +1 flaky test passed on a re-run .*\n$/);
});

test('a failure on source that one test generated, and the failing one wrote again, is no flake', async ({ repo }) => {
  const generate = (file) => `os.WriteFile("${file}", []byte("package a\\n\\nconst Value = 2\\n"), 0o600)`;
  const tests = {
    ...goTests('gen', { TestGenerate: generate('../a/a.go') }),
    ...goTests('a', {
      TestA: `if Value != 1 { time.Sleep(50 * time.Millisecond); ${generate('a.go')}; t.Fatal("wrong") }`,
    }),
  };
  repo.withChange({ ...value(1), ...tests }, { 'a/b.go': 'package a\n' });
  expect((await repo.triage(['-p=1', '-vet=off', './gen', './a'])).findings).toEqual(['a TestA unverified']);
});

test.for(['text.go', 'text_test.go'])('nor is one on a file that %s embeds', async (name, { repo }) => {
  const generate = (file) => `os.WriteFile("${file}", []byte("2"), 0o600)`;
  const TestA = `if text != "1" { time.Sleep(50 * time.Millisecond); ${generate('assets/text')}; t.Fatal("wrong") }`;
  repo.withChange(
    {
      [`a/${name}`]: 'package a\n\nimport _ "embed"\n\n//go:embed assets/text\nvar text string\n',
      'a/assets/text': '1',
      ...goTests('gen', { TestGenerate: generate('../a/assets/text') }),
      ...goTests('a', { TestA }),
    },
    value(1),
  );
  expect((await repo.triage(['-p=1', '-vet=off', './gen', './a'])).findings).toEqual(['a TestA unverified']);
});

test('an old failure stays green, with the check of its TestMain, beside source that a test generates', async ({
  repo,
}) => {
  const tests = { TestGenerate: 'os.WriteFile("zz.go", []byte("package a"), 0o600)', TestOld: 't.Error("old")' };
  const main = 'func TestMain(m *testing.M) { code := m.Run(); fmt.Println("done"); os.Exit(code) }';
  repo.withChange({ ...value(1), ...goTests('a', tests, main) }, value(2));
  expect(await repo.triage(['./a'])).toMatchObject({ exitCode: 0, findings: ['a TestOld inherited'] });
});

describe('in one run', () => {
  const main = `package leak\n\nimport ("os"; "testing")\n\nvar leaks int\n
func TestMain(m *testing.M) { code := m.Run(); os.Exit(code + leaks) }\n`;
  const TestOld = 'os.Remove("main_test.go"); t.Error("old")';
  const TestGolden = `want, _ := os.ReadFile("testdata/a.golden")
    if got := fmt.Sprint(Value); got != string(want) { os.WriteFile("testdata/a.golden", []byte(got), 0o600); t.Error("updated") }`;
  const [renamed] = Object.values(goTests('old', { TestOld: 't.Error("old")' }));
  const TestRead = '\nif !open { t.Fatal("not open") }\n';
  let findings;
  const findingsIn = (dir) => findings.filter((finding) => withinModule(finding.package) === dir);

  beforeAll(async () => {
    const repo = new Sandbox().withChange(
      {
        ...{ ...value(1), ...goTests('a', { TestGolden }), 'a/testdata/a.golden': '1' },
        ...{ ...goTests('leak', { TestOld, TestLeak: 'leaks++' }), 'leak/main_test.go': main },
        ...{ 'old/old_test.go': renamed, ...goTests('logs', { TestLog: failsOnce('log') }) },
        ...goTests('order', { TestOpen: 'open = true', TestRead }, 'var open bool'),
      },
      {
        ...{ ...value(2), 'leak/leak.go': 'package leak\n', old: null, 'moved/old/old_test.go': renamed },
        ...{ 'logs/access.log': 'GET /', ...goTests('order', { TestRead }, 'var open bool') },
      },
    );
    ({ findings } = (await repo.triage(['-vet=off', './...']).finally(() => repo.dispose())).report);
  });

  test('a golden file that the failing run rewrote clears nothing, and is named', () => {
    expect(findingsIn('a')).toMatchObject([
      { verdict: 'regression', reason: expect.stringContaining('a/testdata/a.golden') },
    ]);
  });

  test('a TestMain that is removed during the run still gets its check', () => {
    expect(findingsIn('leak').map(({ verdict }) => verdict)).toEqual(['inherited', 'crash']);
  });

  test('a renamed package is compared with its old self', () => {
    expect(findingsIn('moved/old')).toMatchObject([{ test: 'TestOld', verdict: 'inherited' }]);
  });

  test('a change to a log that git tracks reaches its package', () => {
    expect(findingsIn('logs')).toMatchObject([{ verdict: 'flaky', change: 'reaches' }]);
  });

  test('a test that needed one which the change removes is a regression', () => {
    expect(findingsIn('order')).toMatchObject([{ test: 'TestRead', verdict: 'regression' }]);
  });
});
