import { describe, test } from 'vitest';
import { BIN, findingsOf } from '../support/sandbox.mjs';
import { build, readScenarios } from '../support/scenario.mjs';

const words = (text) => text.split(/\s+/).filter(Boolean);

describe.each(['verdict', 'select', 'thorough'])('%s', (kind) => {
  test.concurrent.for(readScenarios(kind).map((scenario) => [scenario.name, scenario]))(
    '%s',
    async ([, scenario], { expect, onTestFinished }) => {
      const repo = build(scenario);
      onTestFinished(() => repo.dispose());
      const status = repo.git('status', '--porcelain');
      await (scenario.all('select').length > 0 ? checkSelection : checkRun)(scenario, repo, expect);
      expect(repo.git('status', '--porcelain')).toBe(status);
      expect(repo.leftovers()).toEqual([]);
    },
  );
});

async function checkRun({ all, one }, repo, expect) {
  const cwd = one('cwd', '.');
  const line = [one('flags'), one('go'), one('packages', './...'), one('tail')].join(' ');
  const result = await repo.shell(`'${process.execPath}' '${BIN}' --report="$OUT/report.json" ${line}`, { cwd });
  expect(result.exitCode, result.all).toBe(Number(one('exit')));
  if (result.exitCode !== 2) {
    const found = findingsOf(JSON.parse(repo.read(`${repo.out}/report.json`)));
    const wanted = all('finding').map((pattern) => new RegExp(`^(?:${pattern})$`));
    expect(
      wanted.filter((pattern) => !found.some((finding) => pattern.test(finding))),
      result.all,
    ).toEqual([]);
    expect(
      found.filter((finding) => !wanted.some((pattern) => pattern.test(finding))),
      result.all,
    ).toEqual([]);
    expect(result.stdout).toMatch(result.exitCode === 0 ? /\nGREEN .*\n$/ : /\nRED .*\n$/);
  }
  for (const [name, count] of all('runs').map(words)) expect(repo.runs(name), `runs of ${name}`).toBe(Number(count));
  for (const text of all('prints')) expect(result.all).toContain(text);
  for (const command of all('then')) expect((await repo.shell(command, { cwd })).exitCode, command).toBe(0);
}

async function checkSelection({ one }, repo, expect) {
  const selected = await repo.select(words(`${one('flags')} ${one('go')}`), { cwd: one('cwd', '.') });
  const optional = words(one('may-select'));
  expect(selected.filter((name) => !optional.includes(name)).sort()).toEqual(words(one('select')).sort());
}
