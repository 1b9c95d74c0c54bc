import { expect } from 'vitest';
import { test } from '../support/fixtures.js';

const HEADER = 'package a\n\nimport (\n\t"testing"\n\n\t"example.com/m/check"\n)\n\nvar _ = check.Fail\n\n';
const MOVED = 'func TestMoved(t *testing.T) {\n\tt.Error("old")\n}\n';

const tests = (isHead) => `${HEADER}
func TestEdited(t *testing.T) {
	${isHead ? 't.Log("a new log")\n\tt.Log("and another")' : ''}
	t.Error("old")
}

func TestSameWords(t *testing.T) {
	if Side == "head" {
		t.Fatal("bad")
	}
	t.Fatal("bad")
}

func TestNumber(t *testing.T) { t.Errorf("got %d", Total) }

func TestHelper(t *testing.T) { check.Fail(t) }

func FuzzSeeds(f *testing.F) {
	${isHead ? 'f.Add("added")' : ''}
	f.Add("old")
	f.Add("broken")
	f.Fuzz(func(t *testing.T, s string) {
		if s == "old" || s == "broken" && Side == "head" {
			t.Error("bad")
		}
	})
}
${isHead ? '' : MOVED}`;

const files = (side, total) => ({
  'a/a.go': `package a\n\nconst Side, Total = "${side}", ${total}\n`,
  'a/a_test.go': tests(side === 'head'),
  'check/check.go': `package check\n\nimport "testing"\n${side === 'head' ? '\n\n' : ''}\nfunc Fail(t *testing.T) { t.Error("old") }\n`,
});

const WRITES_REPORT = `package a

import ("flag"; "os"; "testing")

var report = flag.String("suite.report", "", "")

func TestReport(t *testing.T) {
	file, _ := os.OpenFile((*report)[len("junit:"):], os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	file.WriteString(Side)
	t.Error("old")
}
`;

test('sites are followed through the change, and later runs leave the report of the suite alone', async ({ repo }) => {
  repo.withChange(
    { ...files('base', 90), 'a/report_test.go': WRITES_REPORT },
    { ...files('head', 5), 'a/moved_test.go': HEADER + MOVED },
  );
  const { report } = await repo.triage(['./a', '-args', `-suite.report=junit:${repo.out}/suite.xml`]);
  const told = report.findings.map(({ test: name, verdict, location, excerpt, baseExcerpt }) =>
    [name, verdict, `${location.file}:${location.line}`, excerpt, baseExcerpt].join(' | '),
  );
  expect(told.sort()).toEqual([
    'FuzzSeeds/seed#1 | inherited | a/a_test.go:35 | bad | bad',
    'FuzzSeeds/seed#2 | regression | a/a_test.go:35 | bad | ',
    'TestEdited | inherited | a/a_test.go:15 | old | old',
    'TestHelper | inherited | check/check.go:7 | old | old',
    'TestMoved | inherited | a/moved_test.go:12 | old | old',
    'TestNumber | changed-failure | a/a_test.go:25 | got 5 | got 90',
    'TestReport | inherited | a/report_test.go:10 | old | old',
    'TestSameWords | changed-failure | a/a_test.go:20 | bad | bad',
  ]);
  expect(repo.read(`${repo.out}/suite.xml`)).toBe('head');
});
