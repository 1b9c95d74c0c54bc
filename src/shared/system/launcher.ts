import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Exit } from '../model/results.js';
import type { Environment } from '../model/settings.js';
import { lazy } from '../util/collections.js';
import { errorCode, UserError } from '../util/errors.js';
import { GRACE_MS, ProcessTree } from './process-tree.js';
import { type ChunkReader, findProgram } from './process.js';
import { exitFromShell } from './signals.js';

// A shell starts test binaries for us, for two reasons. Node takes several times as long to start a process as a quick
// test takes to run. And it would give the process a socket, on which opening /dev/stdout fails, while a shell gives it
// a pipe. A named pipe is no substitute: macOS never signals its end.

export interface Program {
  words: readonly string[];
  dir: string;
  env: Environment;
}

export interface Launched {
  exited: Promise<Exit>;
  /** It settles once the program and all that it started have closed their output. */
  closed: Promise<void>;
}

interface Running {
  read: ChunkReader;
  exit(exit: Exit): void;
  close(): void;
}

/** What follows a mark in the output: an exit code, or this. */
const CLOSED = 'end';
/** A shell cannot export these. It keeps some names for itself, and macOS hides DYLD_* from it. */
const NOT_FOR_A_SHELL = /\W|^\d|^(E?UID|PPID|SHELLOPTS|BASH\w*|RANDOM|SECONDS|LINENO|OPTIND|DYLD_\w+)$/;

const findTools = lazy(() => {
  const searchPath = `/bin:/usr/bin:${process.env.PATH ?? ''}`;
  const [sh, cat, env] = ['sh', 'cat', 'env'].map((name) => findProgram(name, searchPath));
  return sh && cat && env ? { sh, cat, env } : null;
});

export function canLaunch(): boolean {
  return process.platform !== 'win32' && findTools() !== null;
}

/** Starts programs one after another, each with its standard output and error on one pipe. */
export class Launcher {
  private readonly mark = crypto.randomUUID();
  private shell: { child: ChildProcess; tree: ProcessTree; gone: Promise<void> } | null = null;
  private running: Running | null = null;
  private unread: string = '';
  private hasExited: boolean = false;

  launch(program: Program, read: ChunkReader): Launched {
    const { child, gone } = (this.shell ??= this.startShell());
    const running: Running = { read, exit: () => {}, close: () => {} };
    const exited = new Promise<Exit>((resolve, reject) => {
      running.exit = resolve;
      gone.catch(reject);
    });
    const closed = new Promise<void>((resolve) => (running.close = resolve));
    this.running = running;
    this.hasExited = false;
    child.stdin?.write(writeScript(program, this.mark));
    return { exited, closed };
  }

  /** As Go stops a binary that outlives its timeout. */
  quit(): void {
    this.shell?.tree.quit();
  }

  /** Such as a server that the last program started, and that the next would find. */
  killLeftovers(): void {
    this.shell?.tree.killOthers();
  }

  /** Interrupts what runs, and kills it after a grace period. */
  async stop(): Promise<void> {
    const tree = this.shell?.tree;
    tree?.interrupt();
    const timer = setTimeout(() => tree?.kill(), this.hasExited ? 0 : GRACE_MS);
    await this.close();
    clearTimeout(timer);
  }

  /** Kills what the programs left running. The next launch gets a new shell. */
  async close(): Promise<void> {
    const { shell } = this;
    shell?.child.stdin?.end();
    await shell?.gone.catch(() => {});
  }

  private startShell(): NonNullable<Launcher['shell']> {
    const tree = new ProcessTree();
    // The shell's own remarks, such as "Killed", stay out of the output.
    const child = spawn(findTools()?.sh ?? 'sh', [], {
      cwd: '/',
      env: {},
      stdio: ['pipe', 'pipe', 'ignore', ...tree.extraDescriptors],
    });
    if (child.pid !== undefined) tree.add(child.pid);
    // A shell that has gone says so by its exit.
    child.stdin?.on('error', () => {}).write('trap : INT QUIT\n');
    child.stdout?.setEncoding('utf8').on('data', (chunk: string) => this.readChunk(chunk));
    const awaitEnd = async (): Promise<void> => {
      try {
        const [, stoppedBy] = (await once(child, 'exit')) as [unknown, string | null];
        tree.remove(child.pid ?? 0);
        tree.kill();
        this.running?.read(this.unread)?.catch(() => {});
        this.running?.exit(stoppedBy ?? 'SIGKILL');
      } catch (error) {
        throw new UserError(`sh could not be started (${errorCode(error) ?? 'unknown error'})`);
      } finally {
        this.running?.close();
        child.stdout?.destroy();
        tree.release();
        this.shell = this.running = null;
        this.unread = '';
      }
    };
    return { child, tree, gone: awaitEnd() };
  }

  private readChunk(chunk: string): void {
    const { mark } = this;
    this.unread += chunk;
    for (let at: number; (at = this.unread.indexOf(mark)) >= 0;) {
      const end = at + mark.length + CLOSED.length;
      if (this.unread.length < end) return;
      const word = this.unread.slice(at + mark.length, end);
      this.handOn(this.unread.slice(0, at));
      this.unread = this.unread.slice(end);
      // From here on the output is read however slow our own reader is, so that its slowness is not taken for a child's.
      this.hasExited = true;
      this.shell?.child.stdout?.resume();
      this.running?.exit(word === CLOSED ? 'SIGKILL' : exitFromShell(Number(word)));
      if (word !== CLOSED) continue;
      this.running?.close();
      this.running = null;
    }
    // The end may be the start of a mark, which has no newline.
    const safe = Math.max(this.unread.lastIndexOf('\n') + 1, this.unread.length - mark.length);
    this.handOn(this.unread.slice(0, safe));
    this.unread = this.unread.slice(safe);
  }

  private handOn(text: string): void {
    const held = text !== '' && this.running?.read(text);
    const output = this.shell?.child.stdout;
    if (!held || this.hasExited) return;
    output?.pause();
    void held.then(() => output?.resume());
  }
}

/** `cat` ends when the last writer has closed the pipe. Only the program itself heeds a signal. */
function writeScript({ words, dir, env }: Program, mark: string): string {
  const settings = (isForShell: boolean): string[] =>
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined || NOT_FOR_A_SHELL.test(name) === isForShell ? [] : quote(`${name}=${value}`),
    );
  const others = settings(false);
  const command = [...(others.length > 0 ? [quote(findTools()?.env ?? ''), ...others] : []), ...words.map(quote)];
  const start = [
    `cd -P ${quote(dir)}`,
    'unset PWD OLDPWD SHLVL',
    ...settings(true).map((setting) => `export ${setting}`),
    `exec ${command.join(' ')} </dev/null 2>&1`,
  ].join(' && ');
  const copy = `trap '' INT QUIT; exec ${quote(findTools()?.cat ?? '')}`;
  return `{ trap : INT QUIT; (${start}); printf '%s%3d' ${mark} $?; } | { ${copy}; }; printf %s ${mark}${CLOSED}\n`;
}

function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
