import path from 'node:path';
import { mergeCoverProfiles } from '../go/cover-profile.js';
import { type GoFlag, isOn, valueOf } from '../go/flags.js';
import { isStream, writeOutput } from '../shared/system/output.js';
import type { Scratch } from '../shared/system/private-folders.js';
import type { Job } from '../go/arguments.js';

/** Gathers the profiles of a run's processes into the one file that -coverprofile names. */
export class Coverage {
  private readonly firstPass: string[] = [];
  private readonly later: string[] = [];
  private flags: readonly GoFlag[] = [];

  constructor(
    private readonly cwd: string,
    private readonly scratch: Scratch,
  ) {}

  get target(): string | null {
    const file = valueOf(this.flags, 'coverprofile');
    return file ? path.resolve(this.cwd, valueOf(this.flags, 'outputdir') ?? '', file) : null;
  }

  /** Go's own settings can name a profile too, and are read only after a failure. */
  learn(flags: readonly GoFlag[]): void {
    if (this.target === null) this.flags = flags;
  }

  /** A lone process writes the user's file itself. Several each get their own. */
  redirect(jobs: Job[]): Job[] {
    if (this.target === null || jobs.length === 1) return jobs;
    return jobs.map((job) => {
      const value = this.scratch.file('cover.out');
      this.firstPass.push(value);
      return { ...job, args: { ...job.args, flags: [...job.args.flags, { name: 'coverprofile', value }] } };
    });
  }

  fileForLaterRun(): string | null {
    if (this.target === null) return null;
    const file = this.scratch.file('cover.out');
    this.later.push(file);
    return file;
  }

  /** With no process at all the profile is empty, so that a later step never reads a stale one. */
  async write(processes: number, signal: AbortSignal): Promise<void> {
    const { target, flags, firstPass, later } = this;
    if (target === null || (processes === 1 && later.length === 0)) return;
    // Go has written its profile to the pipe, whose reader has gone.
    if (processes === 1 && isStream(target)) return;
    const mode = valueOf(flags, 'covermode') ?? (isOn(flags, 'race') ? 'atomic' : 'set');
    await writeOutput(target, mergeCoverProfiles(processes === 1 ? [target] : firstPass, later, mode), signal);
  }
}
