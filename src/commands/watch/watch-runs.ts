import { afterRun } from '../last-failed/failure-list.js';
import { namesOf, stillPresent } from '../last-failed/retry.js';
import type { GoArguments } from '../../go/arguments.js';
import { valueOf } from '../../go/flags.js';
import { modulePathAt } from '../../go/module.js';
import type { FailedPackage } from '../last-failed/types.js';
import type { Target } from '../../shared/model/selection.js';
import { sayVerdict } from '../../report/publish.js';
import { choosePackages } from '../../select/choose-packages.js';
import { NO_SCOPE } from '../../select/find-scope.js';
import { projectAt } from '../../select/project.js';
import { jobsFor } from '../../select/jobs.js';
import type { Lifetime } from '../../shared/system/lifetime.js';
import { count, listOf, oneLine } from '../../shared/util/text.js';
import type { WatchedPackages } from './watched-packages.js';
import { goCommand, openChange } from '../../cli/environment.js';
import { forRun, type Setup } from '../../cli/setup.js';
import { withoutTriage } from '../test/desk-settings.js';
import { finishRun } from '../test/finish-run.js';
import { readableFailures, runFailed, storedFailures } from '../last-failed/command.js';
import { isWorthPreview, previewFailures } from './preview.js';
import { type FinishedRun, runOnce } from '../test/run-once.js';

/** `changed` runs what is owed, and each other but `failed` runs that too. */
export type Request = 'changed' | 'again' | 'all' | 'failed' | 'compare';

const MOST_NAMED = 3;

/** The runs of one watch, and what they leave to each other. Packages go by their folders. */
export class WatchRuns {
  /** Those that a change has reached since they last ran to the end. */
  private readonly owed = new Set<string>();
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
    return this.wasGreen && this.red.length === 0 && this.owed.size === 0;
  }

  /** Chooses the first run: all the packages, or what --touched or --last-failed says. */
  async prepare(setup: Setup): Promise<Request> {
    const { root, cwd, settings, lifetime } = setup;
    const [{ args }, { options }, project] = [this, settings, projectAt(root, cwd, settings)];
    if (options['last-failed']) {
      this.red = storedFailures(setup, args);
      return 'failed';
    }
    this.failedLast = new Set(readableFailures(project).map((entry) => entry.package));
    if (!options.touched) return 'all';
    const change = openChange(setup, { args, isSelecting: true, timingFiles: [] });
    await change.requireExplicitBase(settings.origins.base);
    const request = { project, command: goCommand(setup, args), change, signal: lifetime.signal };
    const selection = await choosePackages({ ...request, reach: options.touched, inLegs: false, sinceGreen: null });
    this.owe(selection.packages, [], [`selected ${selection.summary}`, ...selection.notes]);
    return 'changed';
  }

  owe(targets: readonly Target[], files: readonly string[], notes: readonly string[] = []): void {
    for (const { dir } of targets) this.owed.add(dir);
    for (const file of files) this.savedFiles.add(file);
    for (const note of notes) this.notes.add(note);
  }

  /** Returns whether a failure has gone with its test or package. */
  forgetGone({ root, cwd, settings }: Setup): boolean {
    const before = namesOf(this.red, null).length;
    this.red = stillPresent(this.red, projectAt(root, cwd, settings).top);
    return namesOf(this.red, null).length < before;
  }

  /** Only while tests run: once they have ended, their result is published. */
  cancel(): void {
    this.running?.stop('a save');
  }

  /** `beforeVerdict` returns the files that have changed too late for this run. */
  run(request: Request, shared: Setup, beforeVerdict: () => Promise<string[]>): Promise<'finished' | 'cancelled'> {
    return shared.lifetime.within(async (lifetime) => {
      const setup = settingsFor(request, forRun(shared, lifetime));
      const { terminal } = setup;
      if (this.runs++ > 0) terminal.write('\n');
      this.forgetGone(setup);
      const targets = this.takeTargets(request);
      this.running = lifetime;
      let run: FinishedRun | undefined;
      try {
        run = await (request === 'failed' ? runFailed(setup, this.args, this.red) : this.test(request, targets, setup));
      } catch (error) {
        if (!lifetime.signal.aborted) throw error;
      } finally {
        this.running = null;
        terminal.closeFence();
        if (!run || lifetime.signal.aborted) this.owe(targets, []);
      }
      // A cancelled run is no sample of anything: it is not reported, recorded or remembered.
      if (!run || lifetime.signal.aborted) {
        if (!shared.lifetime.signal.aborted) terminal.note('run cancelled');
        return 'cancelled';
      }
      this.remember(run, targets, setup);
      const delivery = await finishRun(setup, this.args, run);
      const remark = this.remark(run, await beforeVerdict(), setup);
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
        request === 'all' || this.owed.has(dir) || last.has(dir) || (request === 'compare' && red.has(name)),
    );
    this.owed.clear();
    return targets.length === 0 && request !== 'changed' ? this.packages.targets : targets;
  }

  private async test(request: Request, targets: Target[], setup: Setup): Promise<FinishedRun> {
    const { root, cwd, settings, terminal } = setup;
    const { top } = projectAt(root, cwd, settings);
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
      return jobsFor(leg, { packages: some, standalone: this.packages.standalone }, top, goCommand(setup, args));
    });
    this.savedFiles.clear();
    this.notes.clear();
    const slow = new Set(targets.map((target) => target.package).filter((name) => this.slow.has(name)));
    const awaited = this.red.filter((entry) => slow.has(entry.package ?? ''));
    if (request !== 'compare') await previewFailures(setup, args, awaited);
    return runOnce(setup, args, { ...NO_SCOPE, jobs, idleReason: 'nothing ran: no change reaches a package' });
  }

  private remember(run: FinishedRun, targets: Target[], { root, cwd, settings }: Setup): void {
    const { report } = run;
    const findings = report.findings.filter(({ colour }) => colour === 'red');
    this.red = afterRun(this.red, { ...run, report: { ...report, findings } }, projectAt(root, cwd, settings).top);
    this.failedLast = new Set(this.red.map((entry) => entry.package));
    this.wasGreen = report.verdict === 'green';
    for (const entry of targets.length > 0 ? report.packages : []) {
      if (isWorthPreview(entry)) this.slow.add(entry.package);
      else this.slow.delete(entry.package);
    }
    const outcomes = new Map(report.packages.map((entry) => [entry.package, entry.outcome]));
    // As after --max-fails or -failfast.
    const isUnfinished = ({ package: name }: Target): boolean => (outcomes.get(name) ?? 'unfinished') === 'unfinished';
    this.owe(
      targets.filter((target) => isUnfinished(target) && !target.package.endsWith('/...')),
      [],
    );
    const ran = this.packages.targets.filter((target) => outcomes.has(target.package));
    if (ran.length > 0) this.lastRun = ran.map(({ dir }) => dir);
  }

  /** What this run's own verdict does not cover. */
  private remark({ report }: FinishedRun, untested: string[], { cwd, terminal: { paint } }: Setup): string {
    const shown = new Set(report.findings.filter(({ colour }) => colour === 'red').map((finding) => finding.package));
    const earlier = namesOf(
      this.red.filter((entry) => !shown.has(entry.package)),
      modulePathAt(cwd),
    );
    return [
      earlier.length > 0 && paint.red(oneLine(`still red from earlier runs: ${listOf(earlier, MOST_NAMED)}`)),
      untested.length > 0 && paint.yellow(oneLine(`${listOf(untested, MOST_NAMED)} changed meanwhile`)),
      this.owed.size > 0 && paint.yellow(`${count(this.owed.size, 'package')} yet to run`),
    ]
      .filter(Boolean)
      .join(' · ');
  }
}

function settingsFor(request: Request, setup: Setup): Setup {
  const { settings } = request === 'compare' ? setup : withoutTriage(setup);
  // A save is no occasion to tell others.
  const options = { ...settings.options, watch: true, issue: false as const, 'flakiness-upload': false };
  return { ...setup, settings: { ...settings, options } };
}
