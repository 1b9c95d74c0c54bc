import fs from 'node:fs';
import { UserError } from '../../shared/util/errors.js';
import type { Environment } from '../../shared/model/settings.js';
import { oneLine } from '../../shared/util/text.js';
import { causeOf, tryStat } from '../../shared/system/files.js';

/** Above this GitHub discards a step's whole summary. */
const MAX_SUMMARY_BYTES = 1024 * 1024;

export function writeStepOutputs(env: Environment, outputs: Record<string, string | number | boolean>): void {
  const lines = Object.entries(outputs).map(([name, value]) => `${name}=${oneLine(String(value))}\n`);
  if (env.GITHUB_OUTPUT) append(env.GITHUB_OUTPUT, lines.join(''), 'outputs');
}

export function writeStepSummary({ GITHUB_STEP_SUMMARY: file }: Environment, markdown: string): void {
  if (!file) return;
  const text = `\n${markdown}`;
  if ((tryStat(file)?.size ?? 0) + Buffer.byteLength(text) > MAX_SUMMARY_BYTES) {
    throw new UserError("the step's summary is full, so ours was left out");
  }
  append(file, text, 'summary');
}

function append(file: string, text: string, what: string): void {
  try {
    fs.appendFileSync(file, text);
  } catch (error) {
    throw new UserError(`cannot write the step's ${what}: ${causeOf(error)}`);
  }
}
