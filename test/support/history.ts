import { readHistory } from '../../src/history/store/read.js';
import { recordingOf, writeRecording } from '../../src/history/store/write.js';
import { makeFinding, makeReport } from './reports.js';

export const HOUR = 3_600_000;
export const PACKAGE = 'example.com/m/a';
const OUTCOMES = { P: 'pass', S: 'skip', F: 'fail', X: 'fail', I: 'fail' };
const VERDICTS = { F: 'flaky', X: 'regression', I: 'inherited' };

/**
 * The report of a run in which each test Passed, was Skipped, Flaked, failed for good (X) or was Inherited. A key is a
 * test of package a, or "dir Test".
 */
export function runOf(tests, startedAt, { cached = false, ...fields } = {}) {
  const rows = Object.entries(tests).map(([key, letter]) => {
    const [name, dir = 'a'] = key.split(' ').reverse();
    return { name, dir, letter, package: `example.com/m/${dir}` };
  });
  const findings = rows.flatMap(({ name, letter, package: home }) =>
    letter in VERDICTS ? makeFinding(VERDICTS[letter], { test: name, package: home }) : [],
  );
  const packages = [...new Set(rows.map(({ dir }) => dir))].map((dir) => {
    const own = rows.filter((row) => row.dir === dir);
    const entry = { package: own[0].package, dir, cached, startedAt, elapsed: 1 };
    const outcome = own.some(({ letter }) => letter in VERDICTS) ? 'fail' : 'pass';
    return {
      ...entry,
      outcome,
      tests: own.map(({ name, letter }) => ({ name, outcome: OUTCOMES[letter], elapsed: 0 })),
    };
  });
  const span = { side: 'head', purpose: 'rerun', outcome: 'pass', startedAt, elapsed: 2 };
  const runs = findings.map((finding) => ({ ...span, package: finding.package }));
  return makeReport(findings, { packages, runs, startedAt, onDefaultBranch: true, ...fields });
}

/** A run for each letter of one test, an hour apart and ending an hour ago, each of another commit. */
export function series(letters, test = 'TestSave', now = Date.now()) {
  return [...letters].map((letter, at) =>
    runOf({ [test]: letter }, now - (letters.length - at) * HOUR, { head: { sha: commitAt(at) } }),
  );
}

export const commitAt = (at) => String(at + 1).padStart(40, 'c');

export function store(dir, reports) {
  for (const recording of reports.map((report) => recordingOf(report))) if (recording) writeRecording(dir, recording);
}

/** It fails on any warning. */
export function historyOf(dir, reports = [], now = Date.now()) {
  store(dir, reports);
  return readHistory(
    dir,
    (warning) => {
      throw new Error(warning);
    },
    now,
  );
}
