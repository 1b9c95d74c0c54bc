import { goCommand, openChange } from '../../cli/environment.js';
import { renewSetup, type Setup } from '../../cli/setup.js';
import type { GoArguments } from '../../go/arguments.js';
import { valueOf } from '../../go/flags.js';
import { findModulePath } from '../../go/module.js';
import type { Paint } from '../../report/formats/terminal/screen.js';
import { sayVerdict } from '../../report/publish.js';
import { choosePackages } from '../../select/choose-packages.js';
import { NO_SCOPE } from '../../select/find-scope.js';
import { makeJobs } from '../../select/jobs.js';
import type { Target } from '../../shared/model/selection.js';
import type { Settings } from '../../shared/model/settings.js';
import type { Lifetime } from '../../shared/system/lifetime.js';
import { count, listOf, oneLine } from '../../shared/util/text.js';
import { loadFailures, runFailed } from '../last-failed/command.js';
import { readResults, type RunResults, updateFailures } from '../last-failed/failure-list.js';
import { dropMissing, namesOf } from '../last-failed/retry.js';
import { type FailedPackage, lastFailedFile, readLastFailedOrNone } from '../last-failed/store.js';
import { allowPlainFailures, fixingMode, ordinaryMode, type RunMode } from '../test/mode.js';
import { forgetLastRun } from '../show/last-run.js';
import { finishRun, testPackages } from '../test/run.js';
import type { TestedRun } from '../test/testing.js';
import { isWorthPreview, previewFailures } from './preview.js';
import type { WatchedPackages } from './watched-packages.js';

/** `changed` runs what is pending, and each other but `failed` runs that too. */
export type Request = 'changed' | 'again' | 'all' | 'failed' | 'compare';

const MOST_NAMED = 3;

/** The runs of one watch, and what they leave to each other. Packages go by their folders. */
export class WatchRuns {
  /** Those that a change has reached since they last ran to the end. */
  private readonly pending = new Set<string>();
  private readonly savedFiles = new Set<string>();
  private readonly notes = new Set<string>();
  private lastRun: string[] = [];
  private red: FailedPackage[] = [];
  /** Import paths. Before the first run, those that --last-failed would run. */
  private failedLast = new Set<string | null>();
  /** Those of them in which the rest of the tests would keep the user waiting. */
  private readonly slow = new Set<string>();
  private wasGreen: boolean = false;
  private running: Lifetime | null = null;
  private runs: number = 0;

  constructor(
    private readonly args: GoArguments,
    private readonly packages: WatchedPackages,
  ) {}

  get isAllGreen(): boolean {
    return this.wasGreen && this.red.length === 0 && this.pending.size === 0;
  }

  get packagesYetToRun(): number {
    return this.pending.size;
  }

  /** Chooses the first run: all the packages, or what --touched or --last-failed says. */
  async prepare(setup: Setup): Promise<Request> {
    const {
      root,
      cwd,
      project,
      settings: { options, origins },
      lifetime: { signal },
    } = setup;
    if (options['last-failed']) {
      this.red = loadFailures(setup, this.args);
      return 'failed';
    }
    this.failedLast = new Set(readLastFailedOrNone(lastFailedFile(project)).map((entry) => entry.package));
    if (!options.touched) return 'all';
    const command = goCommand(cwd, this.args, options);
    const change = openChange({ root, command, options, signal, isSelecting: true });
    await change.requireExplicitBase(origins.base);
    const request = { project, command, change, signal };
    const selection = await choosePackages({ ...request, reach: options.touched, inLegs: false, sinceGreen: null });
    this.enqueue(selection.packages, [], [`selected ${selection.summary}`, ...selection.notes]);
    return 'changed';
  }

  /** For the next run: its packages, the saved files that it names, and what it says first. */
  enqueue(targets: readonly Target[], files: readonly string[], notes: readonly string[] = []): void {
    for (const { dir } of targets) this.pending.add(dir);
    for (const file of files) this.savedFiles.add(file);
    for (const note of notes) this.notes.add(note);
  }

  /** Returns whether a failure has gone with its package. */
  forgetGone(top: string): boolean {
    const before = namesOf(this.red, null).length;
    this.red = dropMissing(this.red, top);
    return namesOf(this.red, null).length < before;
  }

  /** Only while tests run: once they have ended, their result is published. */
  cancel(): void {
    this.running?.stop('a save');
  }

  /** `beforeVerdict` returns the files that have changed too late for this run. */
  run(request: Request, shared: Setup, beforeVerdict: () => Promise<string[]>): Promise<'finished' | 'cancelled'> {
    return shared.lifetime.within(async (lifetime) => {
      const setup = renewSetup(shared, lifetime);
      const mode = watchMode(request, setup.settings);
      const { terminal, project } = setup;
      if (this.runs++ > 0) terminal.write('\n');
      forgetLastRun(setup.cwd);
      this.forgetGone(project.top);
      const targets = this.takeTargets(request);
      this.running = lifetime;
      let run: TestedRun | undefined;
      try {
        run = await (request === 'failed'
          ? runFailed(setup, { args: this.args, mode }, this.red)
          : this.test(request, targets, setup, mode));
      } catch (error) {
        if (!lifetime.signal.aborted) throw error;
      } finally {
        this.running = null;
        terminal.closeFence();
        if (!run || lifetime.signal.aborted) this.enqueue(targets, []);
      }
      // A cancelled run is no sample of anything: it is not reported, recorded or remembered.
      if (!run || lifetime.signal.aborted) {
        if (!shared.lifetime.signal.aborted) terminal.note('run cancelled');
        return 'cancelled';
      }
      this.remember(run, await readResults(run), targets, project.top);
      const delivery = await finishRun(run);
      this.wasGreen = delivery.report.verdict === 'green';
      const remark = this.remark(run, await beforeVerdict(), setup.cwd, terminal.paint);
      await sayVerdict(delivery, setup, remark);
      return 'finished';
    });
  }

  private takeTargets(request: Request): Target[] {
    if (request === 'failed') return [];
    const red = new Set(this.red.map((entry) => entry.package));
    const last = new Set(request === 'again' || (request === 'compare' && red.size === 0) ? this.lastRun : []);
    const targets = this.packages.targets.filter(
      ({ dir, package: name }) =>
        request === 'all' || this.pending.has(dir) || last.has(dir) || (request === 'compare' && red.has(name)),
    );
    this.pending.clear();
    return targets.length === 0 && request !== 'changed' ? this.packages.targets : targets;
  }

  private async test(request: Request, targets: Target[], setup: Setup, mode: RunMode): Promise<TestedRun> {
    const {
      project: { top },
      cwd,
      terminal,
    } = setup;
    const amount = count(targets.length, 'package');
    const cause = this.savedFiles.size > 0 ? `${listOf([...this.savedFiles], MOST_NAMED)} changed; ` : '';
    const summary = `${cause}running ${amount}${request === 'compare' ? ', with re-runs and the base' : ''}`;
    for (const text of [...this.notes, summary]) terminal.note(text);
    // Go's cache would answer a request to run again without running anything.
    const isFresh = request === 'again' && valueOf(this.args.flags, 'count') === undefined;
    const args = { ...this.args, flags: [...this.args.flags, ...(isFresh ? [{ name: 'count', value: '1' }] : [])] };
    // In a command of their own, since Go reports packages as they end.
    const jobs = [true, false].flatMap((failed) => {
      const some = targets.filter((target) => this.failedLast.has(target.package) === failed);
      const leg = { name: '', packages: some.map((target) => target.package), flags: [], shard: null };
      return makeJobs(
        leg,
        { packages: some, standalone: this.packages.standalone },
        top,
        goCommand(cwd, args, mode.uploads),
      );
    });
    this.savedFiles.clear();
    this.notes.clear();
    const slow = new Set(targets.map((target) => target.package).filter((name) => this.slow.has(name)));
    const awaited = this.red.filter((entry) => slow.has(entry.package ?? ''));
    if (request !== 'compare') await previewFailures(setup, { args, mode }, awaited);
    const scope = { ...NO_SCOPE, jobs, idleReason: 'nothing ran: no change reaches a package' };
    return testPackages(setup, { args, mode, scope });
  }

  private remember({ report }: TestedRun, results: RunResults, targets: Target[], top: string): void {
    const findings = report.findings.filter(({ colour }) => colour === 'red');
    this.red = updateFailures(this.red, { ...results, report: { ...report, findings } }, top);
    this.failedLast = new Set(this.red.map((entry) => entry.package));
    // Until this run has its verdict.
    this.wasGreen = false;
    for (const entry of targets.length > 0 ? report.packages : []) {
      if (isWorthPreview(entry)) this.slow.add(entry.package);
      else this.slow.delete(entry.package);
    }
    const outcomes = new Map(report.packages.map((entry) => [entry.package, entry.outcome]));
    // As after --max-fails or -failfast.
    const isUnfinished = ({ package: name }: Target): boolean => (outcomes.get(name) ?? 'unfinished') === 'unfinished';
    this.enqueue(
      targets.filter((target) => isUnfinished(target) && !target.package.endsWith('/...')),
      [],
    );
    const ran = this.packages.targets.filter((target) => outcomes.has(target.package));
    if (ran.length > 0) this.lastRun = ran.map(({ dir }) => dir);
  }

  /** What this run's own verdict does not cover. */
  private remark({ report }: TestedRun, untested: string[], cwd: string, paint: Paint): string {
    const shown = new Set(report.findings.filter(({ colour }) => colour === 'red').map((finding) => finding.package));
    const earlier = namesOf(
      this.red.filter((entry) => !shown.has(entry.package)),
      findModulePath(cwd),
    );
    return [
      earlier.length > 0 && paint.red(oneLine(`still red from earlier runs: ${listOf(earlier, MOST_NAMED)}`)),
      untested.length > 0 && paint.yellow(oneLine(`${listOf(untested, MOST_NAMED)} changed meanwhile`)),
      this.pending.size > 0 && paint.yellow(`${count(this.pending.size, 'package')} yet to run`),
    ]
      .filter(Boolean)
      .join(' · ');
  }
}

/** Only the key `c` asks for full triage. A save is no occasion to tell others, and a watch outlives many runs. */
function watchMode(request: Request, settings: Settings): RunMode {
  const mode = request === 'compare' ? allowPlainFailures(ordinaryMode(settings)) : fixingMode(settings);
  return {
    ...mode,
    policy: { ...mode.policy, killsLeftovers: true },
    uploads: { issue: false, 'flakiness-upload': false },
    isDroppedIfStopped: true,
  };
}
