// Seeded mutation fuzzing: a few hundred inputs in the suite, and as many as fit in FUZZ_SECONDS under `make fuzz`.
import vm from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);
const BATCH = 200;
const MOST_FINDS = 5;
/** A regex that backtracks can be stopped only from outside. */
const HANG_MS = 30_000;
/** No input is above a megabyte or so, which a linear reader takes in a small part of this. */
const MOST_CPU_SECONDS = 5;
const MOST_REPEATED = 150_000;

const small = fc.noBias(fc.nat(2 ** 30));
const KINDS = ['insert', 'insert', 'replace', 'delete', 'copy', 'repeat', 'cut', 'drop line', 'copy line'];

/** One of the samples after a few edits. `words` are what means something to the parser. */
export function mutations(samples, words, { kinds = KINDS, most = 4 } = {}) {
  const word = fc.oneof(fc.constantFrom(...words), fc.constantFrom(...words), fc.constantFrom(...'\0\r\n\t é😀\ufeff'));
  const edit = fc.record({ kind: fc.constantFrom(...kinds), at: small, other: small, word });
  return fc
    .tuple(fc.noBias(fc.nat(samples.length - 1)), fc.array(edit, { minLength: 1, maxLength: most }))
    .map(([index, edits]) => ({ index, apply: () => edits.reduce(applyEdit, samples[index]) }));
}

function applyEdit(text, { kind, at, other, word }) {
  const place = at % (text.length + 1);
  const [before, after] = [text.slice(0, place), text.slice(place)];
  const length = 1 + (other % [2, 8, 40][other % 3]);
  const lines = text.split(/(?<=\n)/);
  switch (kind) {
    case 'insert':
      return before + word + after;
    case 'replace':
      return before + word + after.slice(length);
    case 'delete':
      return before + after.slice(length);
    case 'copy':
      return before + text.substr(other % (text.length + 1), length) + after;
    case 'repeat': {
      const piece = other % 2 ? word : after.slice(0, length) || word;
      return before + piece.repeat((SECONDS > 0 && at % 16 === 0 ? MOST_REPEATED : 600) / piece.length) + after;
    }
    case 'cut':
      return before;
    case 'drop line':
      return lines.toSpliced(at % lines.length, 1).join('');
    case 'copy line':
      return lines.toSpliced(at % lines.length, 0, lines[other % lines.length]).join('');
  }
}

/**
 * `check` gets each input and the position of its sample. Tests of one file share the time: each takes `share`. Some
 * inputs have to reach an assertion, or a parser that refuses everything would pass.
 */
export function fuzz(name, inputs, check, share = 1) {
  test(name, { timeout: SECONDS * 1000 + 600_000 }, () => {
    const [finds, end] = [[], Date.now() + SECONDS * 1000 * share];
    const { seed } = fc.readConfigureGlobal();
    let batches = 0;
    do {
      for (const { index, apply } of fc.sample(inputs, { numRuns: BATCH, seed: seed + batches++ })) {
        const input = apply();
        const fault = finds.length < MOST_FINDS && faultOf(() => check(input, index));
        if (fault) finds.push(`${fault}\nfor ${abridged(input)}`);
      }
    } while (Date.now() < end && finds.length < MOST_FINDS);
    if (SECONDS > 0) process.stderr.write(`${name}: ${batches * BATCH} inputs from SEED=${seed}\n`);
    expect(expect.getState().assertionCalls, 'assertions that the inputs reached').toBeGreaterThan(0);
    expect(finds.length, finds.join('\n\n')).toBe(0);
  });
}

const [script, context] = [new vm.Script('run()'), vm.createContext()];

export function withoutHanging(run) {
  return script.runInContext(Object.assign(context, { run }), { timeout: HANG_MS });
}

function faultOf(run) {
  const start = process.cpuUsage();
  try {
    withoutHanging(run);
  } catch (error) {
    return `${error.message}\n${error.stack.match(/^ +at .*\/src\/.*/m) ?? ''}`.slice(0, 600);
  }
  const seconds = process.cpuUsage(start).user / 1e6;
  return SECONDS > 0 && seconds > MOST_CPU_SECONDS && `it took ${seconds} s`;
}

function abridged(input) {
  const text = JSON.stringify(input).replace(
    /(.{1,80}?)\1{20,}/gs,
    (all, piece) => `«${piece}»×${all.length / piece.length}`,
  );
  return text.slice(0, 4000);
}
