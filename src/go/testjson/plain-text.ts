import { BoundedLog, MAX_FAILURE_TEXT } from '../../shared/util/bounded-log.js';
import type { TestRecorder } from './test-recorder.js';

// Not anchored at the start: a test that prints no final newline glues its text to the header.
const HEADER = /--- FAIL: (\S+) \((\d+\.\d+)s\)$/;
const INDENT = 4;

interface Block {
  name: string;
  indent: number;
  elapsed: number;
}

/**
 * Reads failures from the text of `go test -json -v=false`. Go's own events are guesses in that mode:
 * they miss a glued header, and hand one test the raw prints of the next.
 */
export class PlainFailureReader {
  private readonly blocks: Block[] = [];
  private rawText = new BoundedLog(MAX_FAILURE_TEXT);

  /** `ownsRawText` suits a run of failing tests only, where what precedes a header is that test's own. */
  constructor(
    private readonly tests: TestRecorder,
    private readonly ownsRawText: boolean,
  ) {}

  /** Returns whether the line belongs to a failure. */
  read(line: string): boolean {
    const indent = line.length - line.trimStart().length;
    const header = line.endsWith('s)') ? HEADER.exec(line) : null;
    if (header) {
      const [, name = '', elapsed] = header;
      const nested = header.index === indent && indent > 0;
      // A header that a test merely logged is indented, yet names no subtest of the open test.
      if (!nested || name.startsWith(`${this.blocks[0]?.name}/`)) {
        this.startBlock({ name, indent: nested ? indent : 0, elapsed: Number(elapsed) });
        return true;
      }
    }
    if (!this.runsUnindented(line)) this.closeBlocksFrom(indent - INDENT + 1);
    const owner = this.blocks.at(-1);
    if (owner) this.tests.append(owner.name, `${line.slice(owner.indent)}\n`);
    else this.rawText.append(`${line}\n`);
    return owner !== undefined;
  }

  close(): void {
    this.closeBlocksFrom(0);
  }

  private inPanic: boolean = false;

  /** An example's got and want, and a panic, follow their header without an indent. */
  private runsUnindented(line: string): boolean {
    if (this.blocks.length > 0 && line.startsWith('panic: ')) {
      this.closeBlocksFrom(1);
      this.inPanic = true;
    }
    return this.inPanic || (this.blocks[0]?.name.startsWith('Example') ?? false);
  }

  private startBlock(block: Block): void {
    this.closeBlocksFrom(block.indent);
    this.inPanic = false;
    this.blocks.push(block);
    this.tests.start(block.name);
    if (this.ownsRawText) this.tests.append(block.name, this.rawText.text());
    else this.tests.setNearby(block.name, this.rawText.text(), this.rawText.clipped);
    this.rawText = new BoundedLog(MAX_FAILURE_TEXT);
  }

  private closeBlocksFrom(indent: number): void {
    for (let block = this.blocks.at(-1); block && block.indent >= indent; block = this.blocks.at(-1)) {
      this.blocks.pop();
      this.tests.end(block.name, 'fail', block.elapsed);
    }
  }
}
