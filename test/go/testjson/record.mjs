// Records testdata/streams/module.txtar with the Go on the PATH.
import path from 'node:path';
import { PROJECT } from '../../support/sandbox.mjs';
import { build, readScenario } from '../../support/scenario.mjs';

const streams = path.join(PROJECT, 'testdata', 'streams');
const sandbox = build(readScenario(path.join(streams, 'module.txtar')));
try {
  const [version, goroot] = (await sandbox.exec('go', ['env', 'GOVERSION', 'GOROOT'])).stdout.split('\n');
  const { stdout, stderr } = await sandbox.exec('go', ['test', '-json', '-count=1', '-timeout=1s', './...']);
  const anywhere = (text) => text.replaceAll(sandbox.repo, '/repo').replaceAll(goroot, '/goroot');
  const dir = path.join(streams, /^go\d+\.\d+/.exec(version)[0]);
  sandbox.write({ [`${dir}/stdout`]: anywhere(stdout), [`${dir}/stderr`]: anywhere(stderr) });
} finally {
  await sandbox.dispose();
}
