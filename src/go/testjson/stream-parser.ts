import {
  type Exit,
  type Outcome,
  type PackageResult,
  type Problem,
  unverifiedProblem,
} from '../../shared/model/results.js';
import { count, firstLine } from '../../shared/util/text.js';
import { BuildLog } from './build-log.js';
import { EventReader } from './event-reader.js';
import type { GoEvent } from './go-event.js';
import { LineSplitter } from './line-splitter.js';
import { PackageRecorder, type RecorderOptions } from './package-recorder.js';
import { TEXT_PER_PROCESS, type TextAllowance } from './test-recorder.js';

export interface StreamResult {
  packages: PackageResult[];
  problems: Problem[];
}

const BUILD_FAILED = /^FAIL\s+(\S+) \[(build|setup) failed\]\r?$/;

/** In a stream of several go commands, this is all that shows of one that tested nothing. */
const GO_GAVE_UP =
  /^go: (?!downloading|warning).*(requires go >=|errors parsing|updates to go.mod needed|inconsistent vendoring|cannot find main module|go.mod file not found)|^pattern \S+: /m;

/** Go removes its work folder and trims its cache after the last package, as when Windows still locks a binary. */
const CLEANUP_FAILED = /^go: (unlinkat|remove|failed to trim cache:) /;
const HARMLESS_LINE = /^(go: (downloading|warning:) |$)/;

/** Turns the output of one `go test -json` into results, as it arrives. */
export class StreamParser {
  private readonly stdout = new LineSplitter((line, cut) => this.readLine(line, cut));
  private readonly stderr = new LineSplitter((line) => this.readToolLine(line));
  private readonly events = new EventReader();
  private readonly builds = new BuildLog();
  private readonly allowance: TextAllowance = { remaining: TEXT_PER_PROCESS };
  private readonly recorders = new Map<string, PackageRecorder>();
  private readonly ended: { result: PackageResult; failedBuild: string | undefined }[] = [];
  private endedBeforeStop: number | null = null;
  private lineNumber: number = 0;
  private damage: { lines: number; first: number } | null = null;

  constructor(private readonly options: RecorderOptions) {}

  pushStdout(chunk: string): void {
    this.stdout.push(chunk);
  }

  pushStderr(chunk: string): void {
    this.stderr.push(chunk);
  }

  /** From here on a package that dies was stopped by us, which says nothing about its tests. */
  noteStop(): void {
    this.endedBeforeStop ??= this.ended.length;
  }

  /** `exit` is null for a stream whose producer we did not run. */
  finish(exit: Exit | null): StreamResult {
    this.stdout.end();
    this.stderr.end();
    const open = [...this.recorders.keys()].map((name) => this.endPackage(name, 'unfinished', {}));
    // Only a go command that ended by itself shows that the package, not the stream, stopped short.
    const cutShort = new Set(
      typeof exit === 'number' && exit <= 1 ? [] : open.filter(({ outcome }) => outcome === 'unfinished'),
    );
    for (const [at, { result }] of this.endedBeforeStop === null ? [] : this.ended.entries()) {
      if (diedOfStop(result, at >= (this.endedBeforeStop ?? 0))) cutShort.add(result);
    }
    const cause =
      exit === null ? 'the stream was cut short: go test was killed, or the file is incomplete' : 'go test was stopped';
    const problems = [...cutShort].map((result): Problem => {
      Object.assign(result, { outcome: 'unfinished', hardFailures: [] });
      return { ...unverifiedProblem(`it has no result, since ${cause}`), package: result.package };
    });
    const packages = this.ended.map(({ result, failedBuild }) => this.withBuildFailure(result, failedBuild));
    for (const build of this.builds.unclaimed(exit !== 0)) {
      problems.push({ verdict: 'build', reason: whyNotBuilt(build.output, 'it does not build'), ...build });
    }
    if (this.damage) {
      const lines = count(this.damage.lines, 'damaged event');
      problems.push(
        unverifiedProblem(
          `the stream has ${lines}, from line ${this.damage.first}: it was cut short or mixed with other output`,
        ),
      );
    }
    if (problems.length === 0) problems.push(...this.unexplained(packages, exit));
    return { packages, problems };
  }

  private readLine(line: string, cut: boolean): void {
    this.lineNumber++;
    const event = cut ? 'damaged' : this.events.read(line);
    if (event === 'damaged') (this.damage ??= { lines: 0, first: this.lineNumber }).lines++;
    else if (event === 'text') this.readStrayLine(line);
    else this.readEvent(event);
  }

  private readEvent(event: GoEvent): void {
    const { Action: action, Package: name } = event;
    if (action === 'build-output') {
      if (this.isWorkLine(event.Output ?? '')) return;
      this.builds.addEvent(event.ImportPath ?? '', event.Output ?? '');
      this.options.listener?.({ type: 'toolPrinted', text: event.Output ?? '' });
    } else if (action === 'build-fail') {
      this.builds.markFailed(event.ImportPath ?? '');
    } else if (!event.Test && (action === 'pass' || action === 'fail' || action === 'skip')) {
      this.endPackage(name ?? '', action, event);
    } else if (action === 'start' && this.recorders.has(name ?? '')) {
      // A second start means that an earlier run in the same stream never ended.
      this.endPackage(name ?? '', 'unfinished', {});
      this.recorderFor(name ?? '', event.Time);
    } else if (event.Test || action === 'start' || action === 'output') {
      this.recorderFor(name ?? '', event.Time).record(event);
    }
  }

  /** Up to Go 1.23 a failed build is a bare line among the events. */
  private readStrayLine(line: string): void {
    const name = BUILD_FAILED.exec(line)?.[1];
    if (name === undefined) return this.readToolLine(line);
    this.readEvent({ Action: 'output', Package: name, Output: `${line.trimEnd().replace(/\s+/, '\t')}\n` });
    this.endPackage(name, 'fail', {});
  }

  private readToolLine(line: string): void {
    if (line.trim() === '' || this.isWorkLine(line)) return;
    const text = line.replace(/\r$/, '');
    this.builds.addLine(text);
    this.options.listener?.({ type: 'toolPrinted', text: `${text}\n` });
  }

  private isWorkLine(line: string): boolean {
    const dir = /^WORK=(.*)\r?\n?$/.exec(line)?.[1];
    return dir !== undefined && (this.options.onWorkDir?.(dir) ?? false);
  }

  private recorderFor(name: string, time: string | undefined): PackageRecorder {
    let recorder = this.recorders.get(name);
    if (!recorder) this.recorders.set(name, (recorder = new PackageRecorder(name, time, this.allowance, this.options)));
    return recorder;
  }

  private endPackage(name: string, outcome: Outcome, event: Partial<GoEvent>): PackageResult {
    const result = this.recorderFor(name, event.Time).finish(outcome, event.Elapsed ?? 0, event.Time);
    this.recorders.delete(name);
    this.ended.push({ result, failedBuild: event.FailedBuild });
    this.options.listener?.({ type: 'packageEnded', result });
    return result;
  }

  /** Left to the end, because stderr and stdout do not arrive in order. */
  private withBuildFailure(result: PackageResult, failedBuild: string | undefined): PackageResult {
    const stage = BUILD_FAILED.exec(result.summary)?.[2];
    if (result.outcome !== 'fail' || (!failedBuild && !stage)) return result;
    const output = this.builds.explain(result.package, failedBuild);
    const reason = whyNotBuilt(
      output,
      stage === 'setup' ? 'Go could not load it' : 'it does not build, or fails the vet checks of go test',
    );
    return { ...result, hardFailures: [{ verdict: 'build', test: null, reason, output }] };
  }

  private unexplained(packages: PackageResult[], exit: Exit | null): Problem[] {
    const text = this.builds.text();
    if (exit === null && packages.length === 0) return [unverifiedProblem(whyNoEvents(text), text)];
    if (exit === null) {
      return GO_GAVE_UP.test(text) ? [unverifiedProblem('the stream holds an error of the go command', text)] : [];
    }
    if (exit === 0) return packages.length > 0 ? [] : [unverifiedProblem('go test reported on no package', text)];
    if (exit === 1 && packages.some((result) => result.outcome === 'fail')) return [];
    if (typeof exit === 'string') return [unverifiedProblem(`go test was stopped by ${exit}`, text)];
    if (exit === 1 && packages.length > 0 && failedOnlyToCleanUp(text)) return [];
    const reason = `go test exited with ${exit} ${packages.length > 0 ? 'though no test explains it' : 'before any test ran'}`;
    // Once packages have results, only a "# package" header shows that what failed was a build.
    const isBuild = packages.length === 0 || /^# /m.test(text);
    return [{ verdict: isBuild ? 'build' : 'unverified', package: null, reason, output: text }];
  }
}

function failedOnlyToCleanUp(text: string): boolean {
  const errors = text.split('\n').filter((line) => !HARMLESS_LINE.test(line));
  return errors.length > 0 && errors.every((line) => CLEANUP_FAILED.test(line));
}

/** Ctrl-C reaches the tests as it does us, so one may be seen to die of it just before our own signal comes. */
function diedOfStop({ outcome, ranToEnd, hardFailures }: PackageResult, endedAfterStop: boolean): boolean {
  if (outcome !== 'fail' || ranToEnd || hardFailures.some(({ verdict }) => verdict === 'timeout')) return false;
  return endedAfterStop || hardFailures.some(({ output }) => /signal: interrupt$/m.test(output));
}

function whyNotBuilt(output: string, otherwise: string): string {
  return output.includes('no space left on device') ? 'the disk is full; free some space, or set TMPDIR' : otherwise;
}

function whyNoEvents(text: string): string {
  if (text === '') return 'the stream is empty: go test probably failed before it began, so look at its stderr';
  if (text.includes('\0')) return 'the stream is not UTF-8: PowerShell, for one, redirects output as UTF-16';
  if (/^(ok |FAIL|PASS|=== RUN|--- |\? )/m.test(text)) return 'the stream is plain text: give go test the -json flag';
  return `the stream holds no go test -json events; it begins "${firstLine(text)}"`;
}
