// Records the named files of testdata/failures again, or all of them. It downloads their libraries.
import { Sandbox } from '../../support/sandbox.mjs';
import { NAMES, readRecording, RUNS, SHIFT, SHOP, writeRecording } from './recordings.mjs';

for (const name of process.argv.length > 2 ? process.argv.slice(2) : NAMES) {
  const recording = readRecording(name);
  for (const run of RUNS) recording[run] = await record(recording, run);
  writeRecording(name, recording);
}

async function record({ header, files }, run) {
  const sandbox = new Sandbox();
  try {
    const shift = '\n'.repeat(run === 'base' ? SHIFT : 0);
    sandbox.write({
      'go.mod': `module example.com/m\n\ngo 1.26\n\n${header.replaceAll('require:', 'require')}`,
      'shop/shop.go': shift + SHOP,
      ...Object.fromEntries(Object.entries(files).map(([file, text]) => [`a/${file}`, shift + text])),
    });
    const env = { ...process.env, GOFLAGS: '-mod=mod', WORSE: run === 'worse' ? '1' : '' };
    const [goroot, modules] = (await sandbox.exec('go', ['env', 'GOROOT', 'GOMODCACHE'])).stdout.split('\n');
    const { stdout, stderr } = await sandbox.exec('go', ['test', '-json', '-count=1', './a'], { env });
    const texts = {};
    const failed = [];
    for (const { Action, Test, Output } of stdout.trim().split('\n').map(JSON.parse)) {
      if (Test && Action === 'fail') failed.push(Test);
      if (Test && Output && !/^(=== |--- FAIL: )/.test(Output)) texts[Test] = (texts[Test] ?? '') + Output;
    }
    if (failed.length === 0) throw new Error(`no test failed:\n${stdout}${stderr}`);
    const anywhere = (text) =>
      text
        .replace(/PATH=.*/g, 'PATH=/bin')
        .replaceAll(sandbox.repo, run === 'base' ? '/base' : '/repo')
        .replaceAll(goroot, '/goroot')
        .replaceAll(modules, '/modules')
        .replace(/\/tmp\/\S*\/(?=Test\w+\d+\/)/g, '/tmp/');
    return Object.fromEntries(failed.filter((test) => texts[test]).map((test) => [test, anywhere(texts[test])]));
  } finally {
    await sandbox.dispose();
  }
}
