// The format is described in testdata/scenarios/README.md.
import fs from 'node:fs';
import path from 'node:path';
import { findingsOf, PROJECT, Sandbox } from './sandbox.mjs';

export function readScenarios(kind) {
  const dir = path.join(PROJECT, 'testdata', 'scenarios', kind);
  return fs.readdirSync(dir).map((name) => readScenario(path.join(dir, name)));
}

export function readScenario(file) {
  const [header, ...archive] = fs.readFileSync(file, 'utf8').split(/^-- (.+) --\n/m);
  const layers = { base: {}, head: {}, work: {} };
  for (let at = 0; at < archive.length; at += 2) {
    const [, layer, name] = /^(\w+)\/(.+)$/.exec(archive[at]);
    layers[layer][name] = archive[at + 1];
  }
  const fields = header.split('\n').map((line) => /^([a-z-]+):\s*(.*)$/.exec(line));
  const all = (key) => fields.flatMap((field) => (field?.[1] === key ? field[2].trim() : []));
  return { name: path.basename(file, '.txtar'), layers, all, one: (key, fallback = '') => all(key)[0] ?? fallback };
}

/** The scenario's repository. The caller disposes of it. */
export function build({ layers, all }) {
  const removed = Object.fromEntries(all('remove').map((name) => [name, null]));
  const sandbox = new Sandbox().withChange(layers.base, { ...removed, ...layers.head });
  sandbox.write(layers.work);
  for (const pair of all('env')) {
    const [name, value] = pair.replace('$REPO', sandbox.repo).split(/=(.*)/s);
    sandbox.env[name] = value;
  }
  return sandbox;
}

/** For a shell. */
export function commandLineOf({ one }) {
  return [one('flags'), one('go'), one('packages', './...'), one('tail')].join(' ');
}

/** The findings that a scenario wants and a report lacks, and those that it does not want. */
export function findMismatches({ all }, report) {
  const found = findingsOf(report);
  const wanted = all('finding').map((pattern) => new RegExp(`^(?:${pattern})$`));
  return [
    ...wanted.filter((pattern) => !found.some((finding) => pattern.test(finding))).map((pattern) => `no ${pattern}`),
    ...found.filter((finding) => !wanted.some((pattern) => pattern.test(finding))),
  ];
}
