import type { TestSelection } from '../../go/command-line.js';
import type { Exit, PackageResult } from '../../shared/model/results.js';
import { exitFromShell } from '../../shared/system/signals.js';
import { BinaryOutput } from '../../go/testjson/binary-output.js';
import { StreamParser } from '../../go/testjson/stream-parser.js';
import { resultIn } from '../../run/executor.js';
import { eventLine, startTestBinary, type TestBinary } from '../../run/test-binary.js';

// Node takes several times as long to start a process as a quick test takes to run. A shell does not, so one starts
// the binary many times, and prints a mark and the exit code after each. The last takes the shell's place. The
// shell's own remarks, such as "Killed", stay out of the output.
const LOOP = `gotriage_left=$1 gotriage_mark=$2; shift 2; exec 2>/dev/null
while [ "$((gotriage_left -= 1))" -gt 0 ]; do (exec "$@" 2>&1); printf '%s%3d' "$gotriage_mark" "$?"; done
exec "$@" 2>&1`;
const CODE_LENGTH = 3;

/** A shell drops the variables whose names it could not use itself. */
export function canRunSeries({ env }: TestBinary): boolean {
  return Object.keys(env).every((name) => /^[A-Za-z_]\w*$/.test(name));
}

/** Runs a binary so many times in a row, each in a process of its own. It gives fewer results if one had to be killed. */
export async function runSeries(
  binary: TestBinary,
  selection: TestSelection,
  times: number,
  signal: AbortSignal,
): Promise<PackageResult[]> {
  const mark = crypto.randomUUID();
  const results: PackageResult[] = [];
  let [current, held] = [recorderFor(binary), ''];
  const read = (chunk: string): void => {
    held += chunk;
    for (let at: number; (at = held.indexOf(mark)) >= 0;) {
      const end = at + mark.length + CODE_LENGTH;
      if (held.length < end) return;
      current.push(held.slice(0, at));
      results.push(current.end(exitFromShell(Number(held.slice(end - CODE_LENGTH, end))), null));
      [current, held] = [recorderFor(binary), held.slice(end)];
    }
    // The end may be the start of a mark.
    if (held.length > mark.length) current.push(held.slice(0, -mark.length));
    held = held.slice(-mark.length);
  };
  const command = ['/bin/sh', '-c', LOOP, 'sh', String(times), mark, ...binary.command];
  const { exit, remark } = await startTestBinary({ ...binary, command }, selection, signal, read);
  current.push(held);
  return [...results, current.end(exit, remark)];
}

function recorderFor({ importPath, marksErrors }: TestBinary): {
  push(text: string): void;
  end(exit: Exit, remark: string | null): PackageResult;
} {
  const [parser, began] = [new StreamParser({ mode: 'json' }), performance.now()];
  const output = new BinaryOutput(importPath, marksErrors, (event) => parser.pushStdout(eventLine(importPath, event)));
  return {
    push: (text) => output.push(text),
    end(exit, remark) {
      output.end(exit, (performance.now() - began) / 1000, remark);
      return resultIn(parser.finish(exit === 0 && remark === null ? 0 : 1), importPath);
    },
  };
}
