// `make demo`: shows the built command on a small repository, and fails unless it gives the three verdicts.
import path from 'node:path';
import { PROJECT } from './support/sandbox.mjs';
import { build, readScenario } from './support/scenario.mjs';

const scenario = readScenario(path.join(PROJECT, 'testdata', 'demo.txtar'));
const sandbox = build(scenario);
try {
  console.log(
    'An example repository: its branch breaks one test, one is flaky, and one already fails.\n\n$ gotriage ./...',
  );
  const { NO_COLOR, FORCE_COLOR } = process.env;
  const options = { env: { NO_COLOR, FORCE_COLOR }, stdio: 'inherit' };
  const { exitCode, findings } = await sandbox.triage([...process.argv.slice(2), './...'], options);
  const isRight = exitCode === 1 && String(findings) === String(scenario.all('finding'));
  console.log(
    isRight ? '\nThe demo got its three verdicts.' : `\nThe demo expected: ${scenario.all('finding').join(', ')}`,
  );
  process.exitCode = isRight ? 0 : 1;
} finally {
  sandbox.dispose();
}
