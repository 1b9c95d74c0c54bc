import { expect, test } from 'vitest';
import YAML from 'yaml';
import { legsWorkflow } from '../../../src/commands/init/workflows.js';

test('an artifact is unpacked apart from the installed command, where the next step reads it', () => {
  const source = { spec: 'https://example.com/gotriage.tgz', action: null, committed: null };
  const { jobs } = YAML.parse(legsWorkflow({ source, defaultBranch: 'main', versionFile: null }, 2));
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
});
