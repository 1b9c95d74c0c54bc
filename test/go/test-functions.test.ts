import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { listTestFiles } from '../../src/go/test-files.js';
import { listTestsOfPackage, readTestMain } from '../../src/go/test-functions.js';
import { test } from '../support/fixtures.js';

const SOURCE = `package p
import "testing"
type suite struct{}
func (suite) TestMethod(t *testing.T) {}
func Test(t *testing.T) {}; func Test_x(*testing.T) {}
func TestÉ(t *testing.T) {}
func Testé(t *testing.T) {}
func Testify() {}
func TestMain(t *testing.T) {}
func FuzzA(f *testing.F) {}
func BenchmarkA(b *testing.B) {}
func Example_silent() {}
func Example() {
	// Output:
}
var _ = \`
func TestQuoted(t *testing.T) {}\`
`;

test('the test functions are those that Go lists', ({ repo }) => {
  const hidden = 'package p\nfunc TestHidden(t *testing.T) {}';
  repo.write({ 'go.mod': 'module m\n', 'p/p_test.go': SOURCE, 'p/_a_test.go': hidden, 'p/.b_test.go': hidden });
  const dir = path.join(repo.repo, 'p');
  const listed = execFileSync('go', ['test', '-vet=off', '-list=^[TEF]'], { cwd: dir, encoding: 'utf8' });
  expect(listTestsOfPackage(dir)).toEqual(listed.match(/^[TEF].*/gm).sort());
  expect(readTestMain(dir)).toBe('none');
});

test('links to files are read, and pipes and folders are not', ({ repo }) => {
  repo.write({ 'shared.txt': SOURCE, 'p/folder_test.go/x': '' });
  const dir = path.join(repo.repo, 'p');
  execFileSync('mkfifo', [path.join(dir, 'pipe_test.go')]);
  expect(readTestMain(dir)).toBe('unknown');
  fs.symlinkSync('../shared.txt', path.join(dir, 'link_test.go'));
  expect(listTestFiles(dir)).toEqual(['link_test.go']);
});
