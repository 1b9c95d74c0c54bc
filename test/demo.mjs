// `make demo`: shows the built command on a small repository, with blame and its history, and fails unless it gives the three verdicts.
import path from 'node:path';
import { PROJECT } from './support/sandbox.mjs';
import { build, readScenario } from './support/scenario.mjs';

const scenario = readScenario(path.join(PROJECT, 'testdata', 'demo.txtar'));
const sandbox = build(scenario);
sandbox.git('commit', '-q', '--amend', '-m', 'Add the tax');
try {
  console.log(
    'An example repository: its branch breaks one test, one is flaky, and one already fails.\n\n$ gotriage ./...',
  );
  const { NO_COLOR, FORCE_COLOR } = process.env;
  const options = { env: { NO_COLOR, FORCE_COLOR }, stdio: 'inherit' };
  const { exitCode, findings } = await sandbox.triage([...process.argv.slice(2), '--no-history', './...'], options);
  console.log('\nWhich of the changed lines broke the cart?\n\n$ gotriage blame ./cart');
  const blame = await sandbox.run(['blame', './cart'], options);
  console.log('\nAfter four runs of two of its packages, and with a CODEOWNERS file:\n\n$ gotriage history');
  sandbox.write({ CODEOWNERS: '* @shop/checkout\n/store/ @shop/storage\n/auth/ @shop/accounts\n' });
  for (const flakes of [false, true, false, false]) {
    if (flakes) sandbox.write({ [path.join(sandbox.env.PROBE_DIR, 'save')]: null });
    await sandbox.run(['-count=1', './store', './auth']);
  }
  const history = await sandbox.run(['history'], options);
  const isRight =
    exitCode === 1 &&
    blame.exitCode === 0 &&
    history.exitCode === 0 &&
    String(findings) === String(scenario.all('finding'));
  console.log(
    isRight ? '\nThe demo got its three verdicts.' : `\nThe demo expected: ${scenario.all('finding').join(', ')}`,
  );
  process.exitCode = isRight ? 0 : 1;
} finally {
  await sandbox.dispose();
}
