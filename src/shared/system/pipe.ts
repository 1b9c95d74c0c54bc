import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { UserError } from '../util/errors.js';
import { capture, type ChunkReader } from './process.js';

/** A real pipe for a child's output. Node would give the child a socket, on which opening /dev/stdout fails. */
export class Pipe {
  readonly writer: number;
  private readonly reader: net.Socket;
  private isWriterOpen: boolean = true;
  private mayHoldBack: boolean = true;

  constructor(
    fifo: string,
    private readonly read: ChunkReader,
  ) {
    const fd = fs.openSync(fifo, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    this.writer = fs.openSync(fifo, fs.constants.O_WRONLY);
    this.reader = new net.Socket({ fd, readable: true, writable: false }).setEncoding('utf8');
  }

  /** Once the child has the writer. It settles when the last process has closed that, or on `close`. */
  async readToEnd(): Promise<void> {
    this.closeWriter();
    this.reader.on('data', (chunk: string) => {
      const held = this.read(chunk);
      if (!held || !this.mayHoldBack) return;
      this.reader.pause();
      void held.then(() => this.reader.resume());
    });
    await once(this.reader, 'close');
  }

  /** Reads on however slow our own reader is, so that its slowness is not taken for the child's. */
  stopHoldingBack(): void {
    this.mayHoldBack = false;
    this.reader.resume();
  }

  close(): void {
    this.closeWriter();
    this.reader.destroy();
  }

  private closeWriter(): void {
    if (this.isWriterOpen) fs.closeSync(this.writer);
    this.isWriterOpen = false;
  }
}

export async function openPipe(fifo: string, signal: AbortSignal, read: ChunkReader): Promise<Pipe> {
  const { exit } = await capture({ file: 'mkfifo', args: [fifo], cwd: '/', env: process.env, signal });
  if (exit !== 0) throw new UserError(`the pipe ${fifo} cannot be made; set TMPDIR to another folder`);
  return new Pipe(fifo, read);
}
