// A file in testdata/failures holds a package that uses one library, and what its failing tests printed.
import fs from 'node:fs';
import path from 'node:path';
import { PROJECT } from '../../support/sandbox.mjs';

export const FOLDER = path.join(PROJECT, 'testdata', 'failures');
export const SHOP = fs.readFileSync(path.join(FOLDER, 'shop.go'), 'utf8');
export const NAMES = fs.readdirSync(FOLDER).flatMap((file) => /^(.+)\.txtar$/.exec(file)?.[1] ?? []);

/** The base's files lie this many lines lower. */
export const SHIFT = 2;

/** `head` and `base` fail alike, in two folders. `worse` is the head with other wrong values. */
export const RUNS = ['head', 'base', 'worse'];

export function readRecording(name) {
  const [header, ...sections] = fs.readFileSync(path.join(FOLDER, `${name}.txtar`), 'utf8').split(/^-- (.+) --\n/m);
  const recording = { header, files: {}, ...Object.fromEntries(RUNS.map((run) => [run, {}])) };
  for (let at = 0; at < sections.length; at += 2) {
    const [, run = 'files', key = sections[at]] = /^(\w+): (.+)$/.exec(sections[at]) ?? [];
    recording[run][key] = sections[at + 1].replaceAll('␛', '\x1b');
  }
  return recording;
}

export function writeRecording(name, recording) {
  const sections = [
    ...Object.entries(recording.files),
    ...RUNS.flatMap((run) => Object.entries(recording[run]).map(([test, text]) => [`${run}: ${test}`, text])),
  ];
  const body = sections.map(([title, text]) => `-- ${title} --\n${text.replaceAll('\x1b', '␛')}`);
  fs.writeFileSync(path.join(FOLDER, `${name}.txtar`), recording.header + body.join(''));
}
