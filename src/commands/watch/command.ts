import v8 from 'node:v8';
import { goCommand, openChange } from '../../cli/environment.js';
import { setUp, type Setup } from '../../cli/setup.js';
import { type Classify, NEVER_READ } from '../../git/classify.js';
import { splitOnNul, tryGit } from '../../git/command.js';
import type { GoArguments } from '../../go/arguments.js';
import { isConfigFile, isGoInput } from '../../go/file-kinds.js';
import { leftOutModules } from '../../select/nested-modules.js';
import { UserError } from '../../shared/util/errors.js';
import { nameOf } from '../../shared/util/posix-path.js';
import { count, listOf } from '../../shared/util/text.js';
import { Authorship } from './authorship.js';
import { END_OF_INPUT, readKeys, RESUMED } from './keyboard.js';
import type { FileChange } from './saved-files.js';
import { type Request, WatchRuns } from './watch-runs.js';
import { WatchedPackages, type WatchScope } from './watched-packages.js';
import { WatchedTrees } from './watched-trees.js';

const KEYS: Record<string, Request> = { r: 'again', '\r': 'again', a: 'all', f: 'failed', c: 'compare' };
const HINT = 'watching · r run again · a all · f failed · c compare with the base · q quit';
/** What editors and tools write first, and then rename. */
const DRAFT = /\.(tmp|bak|orig|new|crswap)$|\.tmp\.[\w.]+$|___jb_\w+___$|^(4913|sed\w{6}|\.goutputstream-\w+)$/;
/** A file's time comes from a coarser clock than ours. */
const CLOCK_TICK_MS = 15;

/** Runs at once, and again on each save, until a key or a signal ends it. */
export function watch(setup: Setup, given: GoArguments): Promise<number> {
  // By default V8 lets garbage grow to several times what is live, which a process that stays all day should not hold.
  v8.setFlagsFromString('--heap-growing-percent=20');
  const packages = given.packages.length > 0 || setup.settings.options['all-modules'] ? given.packages : ['./...'];
  return setup.lifetime.within((lifetime) => new Watch({ ...setup, lifetime }, { ...given, packages }).run());
}

/** Decides when to run. `WatchRuns` knows what, and does it. */
class Watch {
  private readonly packages: WatchedPackages;
  private readonly files: WatchedTrees;
  private readonly authorship: Authorship;
  private readonly runs: WatchRuns;
  private readonly hasKeys: boolean;
  private classify: Classify;
  /** Files that are only named like logs or drafts, such as a committed access.log that a test reads. */
  private fixtures = new Set<string>();
  private next: Request | null = 'changed';
  private wake: () => void = () => {};
  private isConfigOutdated: boolean = false;
  private isQuitting: boolean = false;
  private failure: { error: unknown } | null = null;
  private ready: Promise<unknown> = Promise.resolve();

  constructor(
    private setup: Setup,
    private readonly args: GoArguments,
  ) {
    const { terminal, lifetime } = setup;
    this.hasKeys = process.stdin.isTTY && terminal.isInteractive;
    this.classify = openClassifier(setup, args);
    this.packages = new WatchedPackages(this.scope(), lifetime.signal);
    this.authorship = new Authorship(this.packages.isHandWritten);
    this.runs = new WatchRuns(args, this.packages);
    const listener = {
      isIgnored: (file: string) => this.isIgnored(file, this.fixtures.has(file)),
      onChanges: (changes: FileChange[]) => this.ready.then(() => this.onSaves(this.authorship.savesAmong(changes))),
      onError: (error: unknown) => this.fail(error),
    };
    this.files = new WatchedTrees(setup.project.top, listener, lifetime.signal);
  }

  async run(): Promise<number> {
    const { terminal, lifetime } = this.setup;
    lifetime.signal.addEventListener('abort', () => this.wake());
    try {
      if (this.hasKeys) readKeys(process.stdin, lifetime, (key) => this.onKey(key));
      await (this.ready = this.start());
      while (!lifetime.signal.aborted) {
        const request = this.next;
        this.next = null;
        if (request) await this.take(request);
        else await this.waitForRequest();
      }
    } catch (error) {
      this.fail(error);
    }
    terminal.endProgress();
    await Promise.all([this.files.close(), this.packages.settle()]);
    if (this.failure) throw this.failure.error;
    const untested = this.runs.packagesYetToRun;
    if (untested > 0) terminal.note(`${count(untested, 'package')} had yet to run, so this is not green`);
    return this.runs.isAllGreen ? 0 : 1;
  }

  private isIgnored(file: string, isTracked: boolean): boolean {
    const kind = this.classify(file, isTracked);
    return NEVER_READ.includes(kind) || kind === 'log' || (!isTracked && DRAFT.test(nameOf(file)) && !isGoInput(file));
  }

  private async start(): Promise<void> {
    const { terminal, settings, project, lifetime } = this.setup;
    if (this.hasKeys) terminal.showHint('listing packages');
    const tracked = await tryGit({ root: project.top, signal: lifetime.signal }, 'ls-files', '-z');
    this.fixtures = new Set(splitOnNul(tracked ?? '').filter((file) => this.isIgnored(file, false)));
    // In this order, so that what is saved while Go lists the packages counts as a change.
    await this.files.add(['.']);
    await this.packages.load();
    await this.files.add(this.packages.outsideModules);
    const remark = !settings.sources['all-modules'] && leftOutModules(this.packages.leftOut, this.packages.targets);
    if (remark) terminal.note(remark);
    const first = await this.runs.prepare(this.setup);
    if (this.next === 'changed') this.next = first;
  }

  private waitForRequest(): Promise<void> {
    if (this.hasKeys) this.setup.terminal.showHint(HINT);
    return new Promise((resolve) => (this.wake = resolve));
  }

  private async take(request: Request): Promise<void> {
    this.authorship.runStarted(Date.now());
    // Before the last line, to which the user may answer with a save.
    const beforeVerdict = async (): Promise<string[]> => {
      await this.files.flush();
      this.authorship.runEnded(Date.now());
      await new Promise((resolve) => setTimeout(resolve, CLOCK_TICK_MS));
      await this.files.flush();
      return this.reviewHeldChanges();
    };
    const outcome = await this.runs
      .run(request, this.setup, beforeVerdict)
      .catch((error: unknown) => this.explain(error));
    if (outcome !== 'cancelled' && outcome !== 'finished') this.authorship.runEnded(Date.now());
  }

  /** Returns the source files whose last change stays untested. */
  private async reviewHeldChanges(): Promise<string[]> {
    const { saves, learnt, stale } = this.authorship.review();
    const written = await this.reaching(learnt);
    if (written.length > 0) {
      this.setup.terminal.note(
        `tests seem to write ${listOf(written, 3)}; a change there during a run starts no other`,
      );
    }
    await this.onSaves(saves);
    if (stale.length > 0) this.runs.enqueue((await this.packages.reachedBy(stale)).packages, []);
    return stale.map(({ file }) => file);
  }

  private async reaching(files: string[]): Promise<string[]> {
    const changes = files.map((file) => ({ file, before: undefined, after: '', at: 0 }));
    return files.length > 0 && (await this.packages.reachedBy(changes)).packages.length > 0 ? files : [];
  }

  private async onSaves(saves: FileChange[]): Promise<void> {
    if (saves.length === 0) return;
    const files = saves.map(({ file }) => file);
    const { configFile } = this.scope().project;
    this.isConfigOutdated ||= files.some((file) => file === configFile || isConfigFile(file));
    try {
      const { packages, notes } = await (this.isConfigOutdated ? this.reconfigure() : this.packages.reachedBy(saves));
      this.runs.enqueue(packages, packages.length > 0 ? files : [], notes);
      // The save may have brought in another module.
      this.packages
        .settle()
        .then(() => this.files.add(this.packages.outsideModules))
        .catch((error: unknown) => this.fail(error));
      // A deleted package may have been the last that was red.
      if (packages.length > 0 || this.runs.forgetGone(this.setup.project.top)) this.request('changed');
    } catch (error) {
      this.runs.enqueue(this.packages.targets, []);
      this.runs.cancel();
      this.explain(error);
      this.wake();
    }
  }

  private async reconfigure(): ReturnType<WatchedPackages['reachedBy']> {
    this.setup = await setUp(this.setup.invocation, this.setup, this.args.chdir);
    this.classify = openClassifier(this.setup, this.args);
    await this.packages.load(this.scope());
    this.isConfigOutdated = false;
    return { packages: this.packages.targets, notes: [] };
  }

  private onKey(key: string): void {
    const request = KEYS[key.toLowerCase()];
    if (key.toLowerCase() === 'q' || key === END_OF_INPUT) return void this.quit();
    if (key === RESUMED) this.wake();
    if (!request) return;
    this.authorship.userActed();
    this.request(request);
  }

  /** A save just before the key leaves its packages yet to run, so the exit code has to know of it. */
  private async quit(): Promise<void> {
    if (this.isQuitting) return;
    this.isQuitting = true;
    if (this.runs.isAllGreen) await this.files.lookAtAll();
    this.setup.lifetime.stop('quit');
  }

  private request(request: Request): void {
    if (this.isQuitting) return;
    // A request that has yet to start takes the new change along.
    if (request !== 'changed' || this.next === null || this.next === 'failed') this.next = request;
    this.runs.cancel();
    this.wake();
  }

  /** What the user can fix with a save does not end the watch. */
  private explain(error: unknown): void {
    if (this.setup.lifetime.signal.aborted) return;
    if (!(error instanceof UserError)) throw error;
    this.setup.terminal.error(error.message);
    this.setup.terminal.note('nothing runs until a save fixes that');
  }

  private fail(error: unknown): void {
    if (!this.setup.lifetime.signal.aborted) this.failure = { error };
    this.setup.lifetime.stop('an error');
  }

  private scope(): WatchScope {
    const { project, cwd, settings } = this.setup;
    const entersModules = settings.options['all-modules'] || settings.options.touched !== false;
    return { project, command: goCommand(cwd, this.args, settings.options), entersModules };
  }
}

function openClassifier(
  { project, cwd, settings: { options }, lifetime: { signal } }: Setup,
  args: GoArguments,
): Classify {
  // Outside a repository paths count from the module.
  const change = openChange({
    root: project.top,
    command: goCommand(cwd, args, options),
    options,
    signal,
    isSelecting: false,
  });
  return change.classify;
}
