import fs from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { goFile, range } from '../../support/go-source.mjs';
import { tick } from '../revisions.js';

// The test looks at one place, writes to it, and fails if it found it as a fresh machine has it. So on the head it
// fails every time under go test, and any green comes from what an earlier run left.
const SOURCE = goFile(
  'a',
  `func TestA(t *testing.T) {
    self, _ := os.Executable()
    root, _ := filepath.Abs("..")
    file := strings.NewReplacer("BINARY", self, "BESIDE", filepath.Dir(self), "TEMP", os.TempDir(), "ROOT", root).Replace(os.Getenv("PLACE"))
    script := "if [ -d $0 ]; then echo folder; else cksum <$0; fi 2>/dev/null; mkdir -p $(dirname $0); " + os.Getenv("WRITE")
    if os.Getenv("IS_OPENED") == "true" { os.Stat(file) }
    found, _ := exec.Command("sh", "-c", script, file).Output()
    first := os.Getenv("OUT") + "/" + Side
    if probe.Run(Side) == 1 { os.WriteFile(first, found, 0o600) }
    atFirst, _ := os.ReadFile(first)
    isFresh := string(found) == string(atFirst)
    if os.Getenv("IS_FLAKE") == "true" {
      if !isFresh || (Side == "head" && probe.Run("flake") == 1) { t.Fatal("wrong") }
    } else if isFresh == (Side == "head") {
      t.Fatal("wrong")
    }
  }`,
).replace('(', '("path/filepath"; ');

const PLACES = [
  ...['ROOT/a/tracked.txt', 'ROOT/a/untracked.txt', 'ROOT/a/new.log', 'ROOT/a/testdata/new', 'ROOT/a/old.local'],
  ...['ROOT/a/new.local', 'ROOT/.cache/old', 'ROOT/.cache/new/file', 'ROOT/large/new', 'ROOT/large/7', 'ROOT/new'],
  ...[
    'TEMP/new',
    'TEMP/old',
    'TEMP/fixtures/old',
    'TEMP/fixtures/new',
    'TEMP/large/new',
    'TEMP/large/7',
    'BESIDE/new',
    'BESIDE/../new',
    'BINARY',
  ],
];
const WRITES = ['echo $$ >$0', 'echo $$ >>$0', 'echo $$ >$0.new; mv $0.new $0', 'rm $0', 'mkdir $0'];
const isNew = (place) => /new/.test(place);
const canDo = (place, write) =>
  place === 'BINARY' ? write.includes('mv') : write !== (isNew(place) ? 'rm $0' : 'mkdir $0');
/** Nothing is kept of these from the start. */
const cannotBeHad = (place) => /large/.test(place);

test('whatever a failing test writes, and wherever, it is never green for that; a true flake stays green', async ({
  repo,
}) => {
  const side = (name) => ({ 'a/a.go': `package a\n\nconst Side = "${name}"\n` });
  const tracked = { 'a/a_test.go': SOURCE, '.gitignore': '*.local\n/.cache/\n/large/\n', 'a/tracked.txt': 'old' };
  repo.withChange({ ...tracked, ...side('base') }, side('head'));
  const check = async (place, write, isOpened, isFlake) => {
    // What is removed from a folder that is too large to list cannot be known.
    fc.pre(canDo(place, write) && !(place.endsWith('large/7') && write === 'rm $0'));
    repo.git('checkout', '-q', '.');
    repo.git('clean', '-qfdx', '-e', '/large/[0-9]*');
    for (const folder of [repo.tmp, repo.env.PROBE_DIR]) {
      fs.rmSync(folder, { recursive: true });
      fs.mkdirSync(folder);
    }
    const old = ['a/untracked.txt', 'a/old.local', '.cache/old', '../tmp/old', '../tmp/fixtures/old'];
    repo.write(
      Object.fromEntries(
        [...old, ...range(600).map((at) => `large/${at}`), ...range(60).map((at) => `../tmp/large/${at}`)].map(
          (file) => [file, 'old'],
        ),
      ),
    );
    tick();
    const env = { PLACE: place, WRITE: write, IS_OPENED: String(isOpened), IS_FLAKE: String(isFlake) };
    const { exitCode, report } = await repo.triage(['-vet=off', '-count=1', './a'], { env });
    const [{ verdict, reason }] = report.findings;
    if (!isFlake) expect(exitCode, reason).toBe(1);
    else if (!cannotBeHad(place)) expect(verdict, reason).toBe('flaky');
  };
  const choices = [fc.constantFrom(...PLACES), fc.constantFrom(...WRITES), fc.boolean(), fc.boolean()];
  const examples = PLACES.toReversed().map((place) => [place, WRITES[2], false, false]);
  await fc.assert(fc.asyncProperty(...choices, check), { numRuns: examples.length + 25, examples, endOnFailure: true });
}, 900_000);
