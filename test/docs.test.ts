import fs from 'node:fs';
import path from 'node:path';
import { toJsonSchema } from '@valibot/to-json-schema';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { parseConfig } from '../src/cli/config/config-file.js';
import { GROUPS } from '../src/cli/config/groups.js';
import { OPTION_NAMES, OPTIONS, usageOf } from '../src/cli/config/options.js';
import { reportSchema } from '../src/report/report-schema.js';
import { build, readScenario } from './support/scenario.mjs';

const PAGES = [
  'README.md',
  ...fs
    .readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (file) => fs.readFileSync(file, 'utf8');

function formatGroup([group, { title, introduction, example }]) {
  const rows = OPTION_NAMES.filter((name) => OPTIONS[name].group === group).map((name) => {
    const { shownDefault = '', meaning, commands } = OPTIONS[name];
    const [shown, text] = [shownDefault, meaning].map((cell) => cell.replace(/(?<!\S)--?[a-z][\w-]*/g, '`$&`'));
    return [`\`${usageOf(name)}\``, text, shown, commands.join(', ')];
  });
  const lines = [['Option', 'Meaning', 'Default', 'Commands'], Array(4).fill('---'), ...rows];
  const table = lines.map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`).join('\n');
  const commands = example.map(([command, remark]) => `# ${remark}\n${command}\n`).join('');
  return [`### ${title}`, introduction, `\`\`\`sh\n${commands}\`\`\``, table].filter(Boolean).join('\n\n');
}

test('the groups of options follow the source', async () => {
  const groups = Object.entries(GROUPS).map(formatGroup).join('\n\n');
  const page = read('docs/options.md').replace(/(?<=<!-- Generated .* -->)[^]*(?=<!-- End)/, () => `\n\n${groups}\n\n`);
  expect(page).toContain(groups);
  await expect(page).toMatchFileSnapshot('../docs/options.md');
});

test('the JSON Schema follows the source', async () => {
  const schema = { title: 'gotriage report', ...toJsonSchema(reportSchema, { target: 'draft-2020-12' }) };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../docs/report.schema.json');
});

test("the demo's report fits the schema, and its findings are those in the README", async ({ onTestFinished }) => {
  const repo = build(readScenario('testdata/demo.txtar'));
  onTestFinished(() => repo.dispose());
  const { report, stdout } = await repo.triage(['./...']);
  const isValid = new Ajv2020().compile(JSON.parse(read('docs/report.schema.json')));
  expect([isValid(report), isValid.errors, isValid({ ...report, verdict: 'amber' })]).toEqual([true, null, false]);
  const steady = (text) => text.replace(/\b[\da-f]{7}\b|[\d.]+s$/gm, '');
  expect(steady(read('README.md'))).toContain(steady(stdout.slice(stdout.indexOf('\nflaky'))));
});

test.each(PAGES)('the links and the configuration examples in %s hold', (page) => {
  for (const [, file, anchor] of read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)) {
    const headings = read(file ? path.join(path.dirname(page), file) : page).match(/^#+ .*/gm) ?? [];
    if (anchor) {
      expect(
        headings.map((heading) =>
          heading
            .replace(/^#+ |[^\w -]/g, '')
            .replaceAll(' ', '-')
            .toLowerCase(),
        ),
      ).toContain(anchor);
    }
  }
  for (const [, example] of read(page).matchAll(/```yaml\n(?!jobs:|test:|- uses:)(.*?)```/gs)) {
    expect(() => parseConfig(example, page)).not.toThrow();
  }
});
