import { describe, test } from 'vitest';
import { BIN } from '../support/sandbox.mjs';
import { build, commandLineOf, findMismatches, readScenarios } from '../support/scenario.mjs';

describe.each(['verdict', 'thorough', 'libraries', 'select'])('%s', (kind) => {
  const runningTests = readScenarios(kind).filter(({ all }) => all('select').length === 0);
  test.concurrent.for(runningTests.map((scenario) => [scenario.name, scenario]))(
    '%s',
    async ([, scenario], { expect, onTestFinished }) => {
      const { all, one } = scenario;
      const cwd = one('cwd', '.');
      const run = async (flags) => {
        const repo = build(scenario);
        onTestFinished(() => repo.dispose());
        const status = repo.git('status', '--porcelain');
        const line = `'${process.execPath}' '${BIN}' --report="$OUT/report.json" ${flags} ${commandLineOf(scenario)}`;
        const result = await repo.shell(line, { cwd });
        expect(result.exitCode, result.all).toBe(Number(one('exit')));
        // A library's test may write files of its own.
        if (kind !== 'libraries') expect(repo.git('status', '--porcelain')).toBe(status);
        expect(repo.leftovers()).toEqual([]);
        return { repo, result };
      };
      const { repo, result } = await run('');
      if (result.exitCode !== 2) {
        expect(findMismatches(scenario, JSON.parse(repo.read(`${repo.out}/report.json`))), result.all).toEqual([]);
        expect(result.stdout).toMatch(result.exitCode === 0 ? /\nGREEN .*\n$/ : /\nRED .*\n$/);
      }
      for (const text of all('prints')) expect(result.all).toContain(text);
      for (const command of all('then')) expect((await repo.shell(command, { cwd })).exitCode, command).toBe(0);
      // How many samples there are depends on the machine's speed.
      const needsQuick = all('runs').length > 0 && all('finding').length > 0 && kind !== 'thorough';
      const counted = needsQuick ? (await run('--quick')).repo : repo;
      for (const [name, count] of all('runs').map((line) => line.split(' '))) {
        expect(counted.runs(name), `runs of ${name}`).toBe(Number(count));
      }
    },
  );
});
