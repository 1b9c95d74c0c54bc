import { expect } from 'vitest';
import { OPTION_NAMES, OPTIONS } from '../../src/cli/config/options.js';
import { test } from '../support/fixtures.js';

test.for([[], ['select'], ['plan'], ['merge'], ['init']])(
  'the help of %s fits 80 columns and has examples',
  async (command, { repo }) => {
    const { exitCode, stdout } = await repo.run([...command, '--help']);
    expect([exitCode, stdout.split('\n').filter((line) => line.length > 80)]).toEqual([0, []]);
    expect(stdout).toContain('Examples:\n  gotriage');
  },
);

test('the help fits two screens and names every option, and --help=all explains them', async ({ repo }) => {
  const [short, all] = await Promise.all([repo.run(['--help']), repo.run(['--help=all'])]);
  const own = OPTION_NAMES.filter((name) => OPTIONS[name].commands.includes('test'));
  expect(own.filter((name) => ![short, all].every(({ stdout }) => stdout.includes(`--${name}`)))).toEqual([]);
  expect([short.stdout.split('\n').length <= 50, all.stdout.includes('Exit codes')]).toEqual([true, true]);
});
