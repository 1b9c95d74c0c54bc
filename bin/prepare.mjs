// npm's prepare script: builds the bundle for `npm pack` and for an install from git.
import { execSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

// Standard output is left to `npm pack`, which prints the tarball's name there.
const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

// Under `npm install -g` from git, npm means to install the build tools into its temporary clone. It inherits the
// -g, so it installs none, and links the clone into the global folder instead.
if (!fs.existsSync('node_modules/tsup')) run('npm ci --global=false --location=project --ignore-scripts --include=dev');
run('tsup --silent');

// `gotriage init` has CI fetch the same commit from the same place. A folder on this machine is of no use to it.
const ask = (question) => spawnSync('git', question.split(' '), { encoding: 'utf8' }).stdout?.trim();
const origin = fs.existsSync('.git')
  ? `${ask('config remote.origin.url')}#${ask('rev-parse HEAD')}`
  : (process.env._PACOTE_NO_PREPARE_?.split('\n').at(-1) ?? '');
if (/^[\w@.+-]{2,}:/.test(origin) && !/^(git\+)?file:/.test(origin)) {
  fs.writeFileSync(
    'dist/origin.txt',
    origin.replace(/^((?:git\+)?https?:\/\/)[^/]*@|^((?:git\+)?ssh:\/\/[^/:@]*):[^/]*(?=@)/, '$1$2'),
  );
}

// Once that inner install is over, the link has to go: npm would unpack through it, and then delete the clone.
const { npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: isInnerInstall } = process.env;
if (prefix && !isInnerInstall && path.basename(process.cwd()).startsWith('git-clone')) {
  const installed = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'gotriage');
  if (fs.existsSync(installed) && fs.realpathSync(installed) === fs.realpathSync('.')) {
    fs.unlinkSync(installed);
    fs.mkdirSync(installed);
  }
}
