// Plain JavaScript, since the demo and the benchmark run it without the test runner.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = path.join(PROJECT, 'bin', 'gotriage.js');
export const MODULE = 'example.com/m';

export const MODULE_FILES = {
  'go.mod': `module ${MODULE}\n\ngo 1.21\n`,
  'probe/probe.go': fs.readFileSync(path.join(PROJECT, 'testdata', 'probe.go'), 'utf8'),
};

/** Whatever would tell gotriage about the machine that runs this suite, or let it reach a real service. */
const AMBIENT =
  /^(CI$|(GITHUB|GH|GITLAB|CI|GOTRIAGE|GIT|ACTIONS|FLAKINESS|JENKINS|RUNNER|npm)_|BUILDKITE|CIRCLE|FORCE_COLOR|MAKE|MFLAGS|GOFLAGS|GOWORK)/;

/** A git repository in a fresh folder, with its own temporary folder and a fixed environment. */
export class Sandbox {
  #running = new Set();

  constructor(name = 'repo') {
    this.root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'sandbox-')));
    const [repo, probe, out, tmp] = [name, 'probe', 'out', 'tmp'].map((folder) => path.join(this.root, folder));
    for (const folder of [repo, probe, out, tmp]) fs.mkdirSync(folder);
    Object.assign(this, { repo, out, tmp });
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([variable]) => !AMBIENT.test(variable))),
      ...{ PROBE_DIR: probe, OUT: out, TMPDIR: tmp, TMP: tmp, TEMP: tmp, NO_COLOR: '1', GOTOOLCHAIN: 'local' },
      ...{ GIT_CONFIG_GLOBAL: path.join(PROJECT, 'testdata', 'gitconfig'), GIT_CONFIG_NOSYSTEM: '1' },
      // A test that wants one of these services starts its own fake.
      ...{ GITHUB_API_URL: 'unset', FLAKINESS_ENDPOINT: 'unset' },
    };
    // The template's sample hooks would be most of the files in a sandbox.
    this.git('init', '-q', '--template=', '-b', 'main');
    for (const folder of ['hooks', 'info']) fs.mkdirSync(path.join(repo, '.git', folder));
  }

  /** `base` is committed on main, and `head` on a branch from it. */
  withChange(base, head = {}) {
    this.base = this.commit({ ...MODULE_FILES, ...base });
    this.git('switch', '-q', '-c', 'change');
    this.head = this.commit(head);
    return this;
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.repo, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  /** Paths are relative to the repository. Null deletes. */
  write(files) {
    for (const [name, text] of Object.entries(files)) {
      const file = path.resolve(this.repo, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (text === null) fs.rmSync(file, { recursive: true });
      else fs.writeFileSync(file, text);
    }
  }

  read(name) {
    return fs.readFileSync(path.resolve(this.repo, name), 'utf8');
  }

  commit(files = {}) {
    this.write(files);
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', `commit ${(this.commits = (this.commits ?? 0) + 1)}`);
    return this.git('rev-parse', 'HEAD');
  }

  /** Returns execa's subprocess, which never rejects. */
  exec(file, args, { cwd = '.', env = {}, ...options } = {}) {
    const dir = path.resolve(this.repo, cwd);
    const defaults = {
      extendEnv: false,
      reject: false,
      all: !options.stdio,
      stripFinalNewline: false,
      timeout: 180_000,
    };
    const stdin = options.input === undefined && !options.stdio ? { stdin: 'ignore' } : {};
    const child = execa(file, args, {
      ...defaults,
      ...stdin,
      cwd: dir,
      env: { ...this.env, PWD: dir, ...env },
      ...options,
    });
    if (child.pid) this.#running.add(child.once('exit', () => this.#running.delete(child)));
    return child;
  }

  shell(command, options) {
    return this.exec('bash', ['-c', command], options);
  }

  run(args, options) {
    return this.exec(process.execPath, [BIN, ...args], options);
  }

  /** Runs with a JSON report, and gives its findings as "package test verdict". */
  async triage(args, options) {
    const file = path.join(this.out, `report-${(this.reports = (this.reports ?? 0) + 1)}.json`);
    const [first, rest] = args[0] === 'merge' ? [['merge'], args.slice(1)] : [[], args];
    const result = await this.run([...first, `--report=${file}`, ...rest], options);
    const report = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : null;
    return {
      ...result,
      file,
      report,
      findings: report && findingsOf(report),
      lastLine: result.stdout?.trimEnd().split('\n').at(-1),
    };
  }

  async select(args = [], options) {
    const result = await this.run(['select', ...args], options);
    if (result.exitCode !== 0) throw new Error(result.all);
    return result.stdout.split('\n').filter(Boolean).map(withinModule);
  }

  /** How often the tests called probe.Run(name). */
  runs(name) {
    return fs.statSync(path.join(this.env.PROBE_DIR, name), { throwIfNoEntry: false })?.size ?? 0;
  }

  /** The worktrees and private folders that a run has left. */
  leftovers() {
    const homes = fs.readdirSync(this.tmp).filter((name) => name.startsWith('gotriage-'));
    const worktrees = this.git('worktree', 'list').split('\n').slice(1);
    return [...worktrees, ...homes.flatMap((home) => fs.readdirSync(path.join(this.tmp, home)))];
  }

  /** What still runs, such as `--watch`, is ended first, or it would write into the folders as they are removed. */
  async dispose() {
    await Promise.all([...this.#running].map((child) => (child.kill(), once(child, 'exit'))));
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function findingsOf({ findings }) {
  return findings.map((finding) => `${withinModule(finding.package ?? '-')} ${finding.test ?? '-'} ${finding.verdict}`);
}

export function withinModule(name) {
  return name === MODULE ? '.' : name.replace(`${MODULE}/`, '');
}
