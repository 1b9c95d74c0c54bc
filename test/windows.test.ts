import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withoutRoots } from '../src/triage/failure/text.js';
import { asStressCommand } from '../src/triage/wording.js';
import { Relocation } from '../src/run/worktree/relocate.js';
import { pathInside } from '../src/shared/system/files.js';
import { writeFileAtomically } from '../src/shared/system/output-file.js';
import { descriptorNamed, isWindowsNull } from '../src/shared/system/output-path.js';
import { normaliseNames } from '../src/shared/system/process.js';
import { hasProgramName } from '../src/shared/util/native-path.js';
import { commandFor, shellOf } from '../src/shared/util/shell.js';

const { raw } = String;
const [HEAD, BASE] = [raw`C:\Users\Ann Lee\shop`, raw`D:\tmp\base-0\shop`];
const relocation = (head) => new Relocation({ heads: [head], base: BASE, changedFiles: [], isHead: false }, null);

test.for([
  [raw`C:\Users\Ann Lee\shop`, raw`D:\tmp\base-0\shop`],
  [raw`-config=c:\users\ann lee\SHOP\a.yml`, raw`-config=D:\tmp\base-0\shop\a.yml`],
  ['file:///C:/Users/Ann Lee/shop/db', 'file:///D:/tmp/base-0/shop/db'],
  ['/c/Users/Ann Lee/shop/bin:/usr/bin', '/d/tmp/base-0/shop/bin:/usr/bin'],
  [raw`{"dir":"C:\\Users\\Ann Lee\\shop\\db"}`, raw`{"dir":"D:\\tmp\\base-0\\shop\\db"}`],
  [raw`C:\Go\bin;C:\Users\Ann Lee\shop\bin;C:\Windows`, raw`C:\Go\bin;D:\tmp\base-0\shop\bin;C:\Windows`],
  [raw`C:\Users\Ann Lee\shop2`, raw`C:\Users\Ann Lee\shop2`],
  [raw`E:\Users\Ann Lee\shop`, raw`E:\Users\Ann Lee\shop`],
])('at the base %s is %s', ([given, wanted]) => {
  expect(relocation(HEAD).text(given)).toBe(wanted);
});

test('a checkout on a share is pointed at the base too, and the home folder is not', () => {
  expect(relocation(raw`\\host\src\shop`).text(raw`\\HOST\src\shop\db //host/src/shop/db`)).toBe(
    raw`D:\tmp\base-0\shop\db D:/tmp/base-0/shop/db`,
  );
  expect(relocation(HEAD).environment({ USERPROFILE: HEAD, DATA: HEAD })).toEqual({ USERPROFILE: HEAD, DATA: BASE });
});

test("both sides' folders leave a failure's text, also as Go's stack traces spell them", () => {
  const text = raw`C:/Users/Ann Lee/shop/a_test.go:7 open d:\tmp\base-0\shop\x "C:\\Users\\Ann Lee\\shop"`;
  expect(withoutRoots(text, [HEAD, BASE])).toBe(raw`$ROOT/a_test.go:7 open $ROOT\x "$ROOT"`);
  expect(withoutRoots('/src/Shop /src/shop', ['/src/shop'])).toBe('/src/Shop $ROOT');
});

test.for([
  [raw`c:\users\ann lee\shop\a\b.go`, 'a/b.go'],
  ['C:/Users/Ann Lee/shop', '.'],
  [raw`C:\Users\Ann Lee\shop2\a`, null],
  [raw`D:\Users\Ann Lee\shop\a`, null],
  [raw`\\host\src\a`, null],
])('in the repository %s is %s', ([file, wanted]) => {
  expect(pathInside(HEAD, file, path.win32)).toBe(wanted);
});

test('programs are known by their names', () => {
  const programs = [raw`bin\tool.EXE`, 'a.dll', 'run.cmd', 'run.Bat', 'run.ps1', 'plugin.so'];
  expect([...programs, 'example.com', 'exe', 'a.exe.golden'].filter(hasProgramName)).toEqual(programs);
});

test('standard output and PATH have their usual names', () => {
  const files = [raw`C:\dev\stdout`, raw`d:\dev\fd\3`, raw`C:\src\dev\stdout`, '/proc/7/fd/2', '/proc/8/fd/2'];
  expect(files.map((file) => descriptorNamed(file, 7))).toEqual([1, 3, null, 2, null]);
  const env = { Path: 'a', GoFlags: 'b', ProgramFiles: 'c' };
  expect(normaliseNames(env, 'win32')).toEqual({ PATH: 'a', GOFLAGS: 'b', ProgramFiles: 'c' });
  expect(normaliseNames(env, 'linux')).toEqual(env);
});

test.for([
  ['-count=1', '-count=1'],
  ['./a/...', './a/...'],
  ['^TestA$|^TestB$/^row$', '"^TestA$|^TestB$/^row$"'],
  ['-test.v', '"-test.v"'],
  ['-tags=a,b', '"-tags=a,b"'],
  [raw`C:\My Files\a`, raw`"C:\My Files\a"`],
  ['', '""'],
  ['$HOME it’s', "'$HOME it’’s'"],
  ['%PATH%`\'"', "'%PATH%`''\"'"],
])('on Windows the word %s is typed %s', ([word, typed]) => {
  expect(commandFor('windows', ['go', word])).toBe(`go ${typed}`);
});

test('the shell decides how a variable is set', () => {
  const typed = (platform, env) => commandFor(shellOf(platform, env), ['go', '^A$'], { GOWORK: 'off' });
  expect(typed('win32', { SHELL: 'pwsh.exe' })).toBe(`$env:GOWORK='off'; go "^A$"`);
  expect(typed('win32', { MSYSTEM: 'MINGW64' })).toBe("GOWORK=off go '^A$'");
  expect(typed('darwin', {})).toBe("GOWORK=off go '^A$'");
});

test.for(['windows', 'posix'])('a command for %s becomes one for gotriage stress', (shell) => {
  const typed = (...words) => commandFor(shell, words, { GOWORK: 'off' });
  expect(asStressCommand(typed('go', 'test', '-C', "it's here", '-count=20', '.'))).toBe(
    typed('gotriage', 'stress', '-C', "it's here", '.'),
  );
});

test('what is written to NUL makes no file', () => {
  const devices = ['NUL', raw`C:\shop\nul`, raw`\\.\nul`, raw`C:\dev\null`];
  const files = [raw`C:\shop\annul`, raw`C:\shop\dev\null`, raw`C:\nul\a.xml`];
  expect([...devices, ...files].filter((file) => isWindowsNull(file, 'win32'))).toEqual(devices);
  expect(isWindowsNull('/shop/NUL', 'linux')).toBe(false);
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'nul-'));
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  onTestFinished(() => (platform.mockRestore(), fs.rmSync(dir, { recursive: true })));
  writeFileAtomically(path.join(dir, 'NUL'), 'text');
  expect(fs.readdirSync(dir)).toEqual([]);
});
