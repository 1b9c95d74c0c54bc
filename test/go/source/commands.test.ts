import { expect, test } from 'vitest';
import { COMMAND_MARKS, findCommandKind } from '../../../src/go/source/commands.js';
import { goFile } from '../../support/go-source.mjs';

test.for([
  ['exec.Command("go", "run", "./testdata/x")', 'go'],
  ['exec.Command("sh", "-c", "cd x && go build")', 'go'],
  ['exec.Command(filepath.Join(root, "bin/go"))', 'go'],
  ['exec.Command(os.Getenv("GO"), "run", target)', 'go'],
  ['mustRun(t, "go",\n"build", "../cmd/x")', 'go'],
  ['shell("go run ../cmd/x")', 'go'],
  ['exec.Command("bash", "../scripts/build.sh")', 'script'],
  ['exec.Command("make", "build")', 'script'],
  ['exec.CommandContext(ctx, tool, words...)', 'computed'],
  ['exec.Command("./run")', 'computed'],
  ['&exec.Cmd{Path: tool}', 'computed'],
  ['exec.Command("git", "let it go on") // "go"', 'other'],
  ['exec.Command("go", "env", "GOROOT")', 'other'],
  ['exec.Command(os.Args[0], "run")', 'other'],
  ['func() { self, _ := os.Executable()\nexec.Command(self) }', 'other'],
  ['1 // mustRun(t, "go", "build")', null],
  ['fmt.Sprint("go")', null],
])('%s starts %s', ([code, wanted]) => {
  const source = goFile('x', `var _ = ${code}`);
  expect(findCommandKind(source)).toBe(wanted);
  if (wanted) expect(COMMAND_MARKS.filter((mark) => source.includes(mark))).not.toEqual([]);
});
