// What action.yml runs. The repository holds no bundle, so the first use in a job builds one.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const SOURCES = ['bin', 'src', 'package.json', 'package-lock.json', 'tsconfig.json', 'tsup.config.ts'];
const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;

const { INPUT_ARGS = '', INPUT_INSTALL_ONLY = '', INPUT_TOKEN, RUNNER_TEMP = '', GITHUB_PATH } = process.env;
for (const name of ['INPUT_ARGS', 'INPUT_INSTALL_ONLY', 'INPUT_TOKEN', 'MSYS2_ENV_CONV_EXCL']) delete process.env[name];

const source = path.resolve(fileURLToPath(import.meta.url), '../..');
const home = path.join(RUNNER_TEMP, `gotriage-${createHash('sha256').update(source).digest('hex').slice(0, 8)}`);

if (parseInt(process.versions.node) < 20) fail('the action needs Node 20 or later; put actions/setup-node before it');
if (!RUNNER_TEMP || !GITHUB_PATH) fail('this is the script of a GitHub action; run bin/gotriage.js instead');
if (!/^(true|false|)$/i.test(INPUT_INSTALL_ONLY)) fail('install-only must be true or false');
const words = wordsOf(INPUT_ARGS);
const command = path.join(isBuilt(source) ? source : build(), 'bin', 'gotriage.js');
addToPath();

if (INPUT_INSTALL_ONLY.toLowerCase() !== 'true') {
  // Without a word, Go would test only the current folder, and that would look like a green run of everything.
  process.argv = [process.execPath, command, ...(words.length > 0 ? words : ['./...'])];
  if (INPUT_TOKEN) process.env.GITHUB_TOKEN = INPUT_TOKEN;
  createRequire(import.meta.url)(command);
}

/** Quotes work as in a shell. A backslash is text, as in a regex or a Windows path, unless it ends a line. */
function wordsOf(text) {
  const joined = text.replace(/(?<!\S)\\\r?\n/g, ' ');
  if (joined.replace(WORD, '').trim() !== '') fail('args has a quote that is never closed');
  return (joined.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** The licences are the last thing that a build writes. */
function isBuilt(dir) {
  return fs.existsSync(path.join(dir, 'dist', 'THIRD-PARTY-LICENSES.txt'));
}

/** In a copy, since the action may lie in the workspace, where Go and git would see what the build leaves. */
function build() {
  if (isBuilt(home)) return home;
  for (const name of SOURCES) fs.cpSync(path.join(source, name), path.join(home, name), { recursive: true });
  console.log('::group::Build gotriage');
  try {
    for (const step of ['ci --ignore-scripts --include=dev --no-audit --no-fund', 'run --silent build -- --silent']) {
      execSync(`npm ${step}`, { cwd: home, stdio: ['ignore', 1, 1] });
    }
  } catch {
    fail("the action could not be built; it needs npm and its registry, and npm's words are above");
  }
  console.log('::endgroup::');
  return home;
}

function addToPath() {
  const dir = path.join(home, 'path');
  const quoted = [process.execPath, command].map((file) => `'${file.replaceAll("'", "'\\''")}'`);
  fs.mkdirSync(dir, { recursive: true });
  fs.writeFileSync(path.join(dir, 'gotriage'), `#!/bin/sh\nexec ${quoted.join(' ')} "$@"\n`, { mode: 0o755 });
  fs.writeFileSync(path.join(dir, 'gotriage.cmd'), `@"${process.execPath}" "${command}" %*\r\n`);
  fs.writeFileSync(path.join(dir, 'gotriage.ps1'), formatPowerShellScript());
  fs.appendFileSync(GITHUB_PATH, `${dir}\n`);
}

/**
 * PowerShell prefers this to the .cmd file, where cmd would eat the ^ and | of a -run pattern. It hands a script a,b as
 * a list and -x:y as two words, so those are joined again. Windows PowerShell needs the BOM to read UTF-8.
 */
function formatPowerShellScript() {
  const quoted = [process.execPath, command].map((file) => `'${file.replace(/['\u2018-\u201b]/g, '$&$&')}'`);
  const run = `& ${quoted.join(' ')} @words`;
  return `\ufeff$words = @()
foreach ($word in $args) {
  if ($word -is [array]) { $word = $word -join ',' }
  if ($words.Count -gt 0 -and $words[-1] -match '^-[^-=:]+:$') { $words[-1] = "$($words[-1])$word" } else { $words += $word }
}
if ($MyInvocation.ExpectingInput) { $input | ${run} } else { ${run} }
exit $LASTEXITCODE
`;
}

function fail(message) {
  console.log(`::error::gotriage: ${message}`);
  process.exit(2);
}
