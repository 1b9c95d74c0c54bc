import { describe, expect, test } from 'vitest';
import { newComplaints } from '../../../src/triage/failure/compare.js';
import { byWeight, excerptOf, locationOf } from '../../../src/triage/failure/describe.js';
import { fileFor, splitSite } from '../../../src/triage/failure/sites.js';
import { readFailure, seedIn, sitesIn } from '../../../src/triage/failure/read.js';
import { failedSpecs, ofSpec } from '../../../src/triage/failure/complaint.js';
import { readLines } from '../../../src/go/source/calls.js';
import { FOLDER, NAMES, readRecording, SHIFT, SHOP } from './recordings.mjs';

const roots = ['/repo', '/base'];

/** What the adapters would find in the recorded package's source. */
function read(recording, run, name, text = recording[run][name]) {
  const lines = {};
  for (const site of sitesIn(text, roots)) {
    const { path, line } = splitSite(site);
    const file = fileFor(path, { importPath: 'example.com/m/a', dir: 'a' });
    const source = file === 'shop/shop.go' ? SHOP : recording.files[file?.slice('a/'.length)];
    if (!source) continue;
    const onHead = { file, line: line - (run === 'base' ? SHIFT : 0) };
    const facts = file.endsWith('.go') ? readLines(source).factsAt(onHead.line) : {};
    lines[site] = { file, line, ...facts, ...(run === 'base' && { onHead }) };
  }
  return readFailure(text, { roots, lines });
}

const isSame = (judged, base, others = [judged, judged]) =>
  newComplaints({ judged, head: [judged, ...others], base: [base] }).length === 0;

describe.each(NAMES)('%s', (library) => {
  const recording = readRecording(library);
  const tests = Object.keys(recording.head);

  test.each(tests)('%s fails the same way in another folder, at other lines', (name) => {
    // Its dump of a time holds a reading of the clock that only another attempt shows to be one.
    const others = name === 'TestStruct' ? [read(recording, 'base', name)] : undefined;
    expect(isSame(read(recording, 'head', name), read(recording, 'base', name), others)).toBe(true);
  });

  test.each(tests)('%s fails differently with other values', (name) => {
    // This mock names only the types of the call that it misses.
    expect(isSame(read(recording, 'worse', name), read(recording, 'base', name))).toBe(name === 'TestMock');
  });

  // An example names no line, nor does a later row of godog's outline.
  test.each(tests.filter((name) => !/^Example|rates#01/.test(name)))('%s fails differently at another line', (name) => {
    const base = read(recording, 'base', name);
    const lines = Object.fromEntries(
      Object.entries(base.lines).map(([site, line]) => [site, { ...line, onHead: null }]),
    );
    expect(isSame(read(recording, 'head', name), { ...base, lines })).toBe(false);
  });
});

test('each recorded failure is told by its own line and its complaint', async () => {
  const told = NAMES.flatMap((library) => {
    const recording = readRecording(library);
    return Object.keys(recording.head).flatMap((name) => {
      const failure = read(recording, 'head', name);
      const seed = seedIn(recording.head[name]);
      return [...failedSpecs(failure), null].flatMap((spec) => {
        const own = { ...failure, complaints: byWeight(ofSpec(failure, spec).complaints) };
        if (own.complaints.length === 0) return [];
        const place = locationOf(own);
        const flags = [...((spec && failure.suite?.focus?.(spec)) || []), ...(seed ? [seed.flag] : [])];
        const title = [library, name, spec, place && `${place.file}:${place.line}`, ...flags].filter(Boolean);
        return `== ${title.join(' | ')}\n${excerptOf(own)}\n`;
      });
    });
  });
  await expect(told.join('\n')).toMatchFileSnapshot(`${FOLDER}/excerpts.golden`);
});
