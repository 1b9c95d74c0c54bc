import { expect } from 'vitest';
import { GROUPS } from '../../src/cli/config/groups.js';
import { isOptionName, OPTION_NAMES, OPTIONS, SUBCOMMANDS, usageOf } from '../../src/cli/config/options.js';
import { test } from '../support/fixtures.js';

test.for([[], ...SUBCOMMANDS.map((name) => [name])])(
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

test("--help=all has every command's options, each in its group and before that group's example", async ({ repo }) => {
  const { stdout } = await repo.run(['--help=all']);
  const sections = stdout.split(/\n(?=\S.*:\n)/).slice(1, Object.keys(GROUPS).length + 1);
  for (const [at, [group, { title, example }]] of Object.entries(GROUPS).entries()) {
    const usages = OPTION_NAMES.filter((name) => OPTIONS[name].group === group).map(usageOf);
    const shown = sections[at].match(/^\S.*|(?<=^ {2})(--(?!version)\S+|\$ .*)/gm);
    expect(shown).toEqual([`${title}:`, ...usages, ...example.map(([command]) => `$ ${command}`)]);
  }
  expect(stdout).toMatch(/--legs=N +for plan and init: /);
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
});

test("each group's example gives its command only options that it takes, with values that they take", () => {
  for (const [group, { example }] of Object.entries(GROUPS)) {
    const used = example.flatMap(([line]) => {
      const command = SUBCOMMANDS.find((name) => line.startsWith(`gotriage ${name}`)) ?? 'test';
      return [...line.matchAll(/ --([\w-]+)(?:=(\S+))?/g)].map(([, name, text]) => {
        expect(isOptionName(name) && OPTIONS[name].commands, line).toContain(command);
        OPTIONS[name].parse(text ?? OPTIONS[name].bare);
        return OPTIONS[name].group;
      });
    });
    expect(used).toContain(group);
  }
});
