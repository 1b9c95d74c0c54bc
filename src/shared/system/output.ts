import fs from 'node:fs';
import net from 'node:net';
import { PassThrough, type Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../util/errors.js';
import { cannotWrite, OutputFile, piecesOf, type Writer } from './output-file.js';
import { findDescriptor } from './output-path.js';

/** For a path that the user gave, which may be a pipe or standard output. It never throws before `commit`. */
export function openWriter(file: string, signal: AbortSignal): Writer {
  return isStream(file) ? new OutputStream(file, findDescriptor(file), signal) : new OutputFile(file);
}

export async function writeOutput(
  file: string,
  content: string | Iterable<string>,
  signal: AbortSignal,
): Promise<void> {
  const output = openWriter(file, signal);
  try {
    for (const piece of piecesOf(content)) {
      output.write(piece);
      const held = output.holdBack();
      if (held) await held;
    }
    await output.commit();
  } finally {
    output.discard();
  }
}

/** It has a reader, and what is written cannot be taken back. */
export function isStream(file: string): boolean {
  if ([1, 2].includes(findDescriptor(file) ?? 0)) return true;
  try {
    const stats = fs.statSync(file);
    return stats.isFIFO() || stats.isSocket();
  } catch {
    return false;
  }
}

const MOST_UNREAD = 1024 * 1024;
const PIECE_BYTES = 64 * 1024;
const POLL_MS = 50;
/** After a signal, a reader that takes nothing for this long is given up. */
const STALLED_MS = 2000;

/** A pipe, a socket, or standard output or error. No call blocks, so a reader that stalls cannot make us deaf. */
class OutputStream implements Writer {
  private readonly queue = new PassThrough({ writableHighWaterMark: MOST_UNREAD, readableHighWaterMark: PIECE_BYTES });
  private readonly sent: Promise<void>;
  private failure: unknown = null;
  private onFailure: () => void = () => {};
  private progressAt: number = 0;
  private drained: Promise<void> | undefined;

  constructor(
    private readonly file: string,
    descriptor: number | null,
    signal: AbortSignal,
  ) {
    let stoppedAt = Infinity;
    const watchdog = setInterval(() => {
      if (signal.aborted) stoppedAt = Math.min(stoppedAt, performance.now());
      const isWaiting = this.queue.writableEnded || this.drained !== undefined;
      if (isWaiting && performance.now() - Math.max(stoppedAt, this.progressAt) > STALLED_MS) {
        this.fail(new Error('nothing reads it, and the run was stopped'));
      }
    }, POLL_MS);
    const failed = new Promise<void>((resolve) => (this.onFailure = resolve));
    const sending = this.send(descriptor).catch((error: unknown) => this.fail(error));
    this.sent = Promise.race([sending, failed]).then(() => clearInterval(watchdog));
  }

  write(text: string): void {
    if (this.failure === null) this.queue.write(text);
  }

  holdBack(): Promise<void> | undefined {
    if (this.failure !== null || !this.queue.writableNeedDrain) return undefined;
    return (this.drained ??= new Promise((resolve) => {
      const done = (): void => {
        this.queue.off('drain', done).off('close', done);
        this.drained = undefined;
        resolve();
      };
      this.queue.on('drain', done).on('close', done);
    }));
  }

  async commit(): Promise<void> {
    if (this.failure === null) this.queue.end();
    await this.sent;
    if (this.failure !== null) throw cannotWrite(this.file, this.failure);
  }

  discard(): void {
    this.fail(new Error('the run was given up'));
  }

  private fail(error: unknown): void {
    this.failure ??= error;
    this.queue.destroy();
    this.onFailure();
  }

  private async send(descriptor: number | null): Promise<void> {
    const standard = descriptor === 1 ? process.stdout : descriptor === 2 ? process.stderr : null;
    const stream = standard ?? (await this.open(descriptor));
    try {
      for await (const chunk of this.queue as AsyncIterable<Buffer>) {
        for (let at = 0; at < chunk.length && this.failure === null; at += PIECE_BYTES) {
          await writeTo(stream, chunk.subarray(at, at + PIECE_BYTES));
          this.progressAt = performance.now();
        }
      }
    } finally {
      if (!standard) stream.destroy();
    }
  }

  /** A socket cannot be opened by its name. A named pipe is waited for until it has a reader, as by the shell. */
  private async open(descriptor: number | null): Promise<Writable> {
    const isSocket = fs.statSync(this.file).isSocket();
    let fd = isSocket ? descriptor : null;
    while (fd === null) {
      try {
        fd = fs.openSync(this.file, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
      } catch (error) {
        if (errorCode(error) !== 'ENXIO' || isSocket || descriptor !== null || this.failure !== null) throw error;
        await sleep(POLL_MS);
      }
    }
    // Its errors also come to the callback of the write.
    return new net.Socket({ fd, readable: false, writable: true }).on('error', () => {});
  }
}

function writeTo(stream: Writable, piece: Buffer): Promise<void> {
  return new Promise((resolve, reject) => stream.write(piece, (error) => (error ? reject(error) : resolve())));
}
