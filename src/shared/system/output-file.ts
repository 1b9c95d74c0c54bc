import fs from 'node:fs';
import path from 'node:path';
import { errorCode, UserError } from '../util/errors.js';
import { causeOf, displayPath, listFolder, makeFolders, tryStat } from './files.js';
import { findDescriptor, isWindowsNull, writtenPath } from './output-path.js';
import { isAlive } from './private-folders.js';

export interface Writer {
  /** Never throws: a failure waits for `commit`, so that it cannot stop the run being recorded. */
  write(text: string): void;
  /** A promise while the reader is behind. */
  holdBack(): Promise<void> | undefined;
  commit(): Promise<void> | void;
  discard(): void;
}

const FLUSH_AT = 64 * 1024;

/** What is said of a file that can be written but not replaced: one mounted by itself, or in a folder of another's. */
const NOT_REPLACEABLE = ['EBUSY', 'EXDEV', 'EACCES', 'EPERM', 'EROFS'];

/** The permissions of the files that `removeOutput` took away, for their successors. */
const formerModes = new Map<string, number>();

/** Written piece by piece under another name and renamed when whole, so that no reader sees half a file. */
export class OutputFile implements Writer {
  private readonly target: string;
  private readonly draft: string | null = null;
  private descriptor: number | null = null;
  private pending: string = '';
  private failure: unknown = null;

  constructor(private readonly file: string) {
    this.target = file;
    if (isWindowsNull(file)) return;
    try {
      const existing = fs.statSync(file, { throwIfNoEntry: false });
      // A device cannot be replaced, and a file behind /dev/fd/3 must not be.
      if ((existing && !existing.isFile()) || findDescriptor(file) !== null) {
        this.descriptor = fs.openSync(file, 'a');
        return;
      }
      this.target = writtenPath(file);
      makeFolders(path.dirname(this.target));
      const draft = `${this.target}.${process.pid}.tmp`;
      try {
        this.descriptor = fs.openSync(draft, 'w', existing?.mode ?? formerModes.get(this.target));
        this.draft = draft;
      } catch (error) {
        if (!existing || !NOT_REPLACEABLE.includes(errorCode(error) ?? '')) throw error;
        this.descriptor = fs.openSync(this.target, 'w');
      }
    } catch (error) {
      this.failure = error;
    }
  }

  write(text: string): void {
    this.pending += text;
    if (this.pending.length >= FLUSH_AT) this.flush();
  }

  writeBytes(bytes: Buffer): void {
    this.flush();
    this.flush(bytes);
  }

  holdBack(): undefined {}

  commit(): void {
    this.flush();
    try {
      this.close();
      if (this.draft && this.failure === null) replace(this.target, this.draft);
    } catch (error) {
      this.failure = error;
    }
    this.discard();
    if (this.failure !== null) throw cannotWrite(this.file, this.failure);
  }

  discard(): void {
    this.close();
    if (this.draft && fs.existsSync(this.draft)) fs.rmSync(this.draft);
  }

  private flush(content: string | Buffer = this.pending): void {
    try {
      if (this.descriptor !== null && this.failure === null) fs.writeFileSync(this.descriptor, content);
    } catch (error) {
      this.failure = error;
    }
    this.pending = '';
  }

  private close(): void {
    const { descriptor } = this;
    this.descriptor = null;
    if (descriptor !== null) fs.closeSync(descriptor);
  }
}

function replace(file: string, draft: string): void {
  try {
    fs.renameSync(draft, file);
  } catch (error) {
    if (!NOT_REPLACEABLE.includes(errorCode(error) ?? '')) throw error;
    fs.copyFileSync(draft, file);
  }
}

export function cannotWrite(file: string, error: unknown): UserError {
  return new UserError(`cannot write ${displayPath(file)}: ${causeOf(error)}`, { cause: error });
}

export function piecesOf(content: string | Iterable<string>): Iterable<string> {
  return typeof content === 'string' ? [content] : content;
}

/** For a file of our own. A path that the user gave goes to `writeOutput`. */
export function writeFileAtomically(file: string, content: string | Buffer | Iterable<string>): void {
  const output = new OutputFile(file);
  try {
    if (Buffer.isBuffer(content)) output.writeBytes(content);
    else for (const piece of piecesOf(content)) output.write(piece);
    output.commit();
  } finally {
    output.discard();
  }
}

/** Removes the regular file that writing to this path would replace, and the drafts of it that a killed run left. */
export function removeOutput(file: string): void {
  if (isWindowsNull(file) || findDescriptor(file) !== null) return;
  const target = writtenPath(file);
  const dir = path.dirname(target);
  const stats = tryStat(target);
  const isDeadDraft = (name: string): boolean => {
    const [, of, pid] = /^(.*)\.(\d+)\.tmp$/.exec(name) ?? [];
    return of === path.basename(target) && !isAlive(Number(pid));
  };
  for (const name of listFolder(dir).filter(isDeadDraft)) removeOrEmpty(path.join(dir, name));
  if (!stats?.isFile()) return;
  formerModes.set(target, stats.mode);
  removeOrEmpty(target);
}

function removeOrEmpty(file: string): void {
  for (const clear of [fs.unlinkSync, fs.truncateSync]) {
    try {
      return clear(file);
    } catch {
      // If neither works, it cannot be written either, and that is reported.
    }
  }
}
