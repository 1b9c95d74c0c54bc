import { expect } from 'vitest';
import YAML from 'yaml';
import { test } from '../../support/fixtures.js';

test('an artifact is unpacked apart from the installed command, where the next step reads it', async ({ repo }) => {
  await repo.run(['init', '--legs=2', '--package=https://example.com/gotriage.tgz']);
  const { jobs } = YAML.parse(repo.read('.github/workflows/gotriage.yml'));
  const folders = Object.values(jobs).map(({ steps }) =>
    steps
      .filter(({ uses }) => uses?.startsWith('actions/download-artifact'))
      .map((step) => {
        const folder = step.with.path.replace('${{ runner.temp }}', '$RUNNER_TEMP');
        expect(steps.some(({ run }) => run?.includes(`"${folder}/`))).toBe(true);
        return folder.replace('$RUNNER_TEMP', '');
      }),
  );
  expect(folders).toEqual([[], ['/download'], ['/download', '/legs'], ['/download']]);
  // Enterprise Server's version of the action fails if there is nothing to download.
  expect(jobs.gotriage.steps.find((step) => step.with?.pattern).if).toBe("needs.plan.outputs.has-work == 'true'");
});
