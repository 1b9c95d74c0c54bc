// `make bench`: docs/performance.md gives the method.
import { execFileSync } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { PROJECT, Sandbox } from '../support/sandbox.mjs';
import { score } from './score.mjs';
import { WORKLOADS } from './workloads.mjs';

const known = [...Object.keys(WORKLOADS), 'score'];
const wanted = process.argv.length > 2 ? process.argv.slice(2) : known;
if (wanted.some((name) => !known.includes(name))) {
  console.error(`the parts of the benchmark are: ${known.join(' ')}`);
  process.exit(2);
}

const GOBIN = path.join(PROJECT, '.tools');
execFileSync('go', ['install', 'gotest.tools/gotestsum@v1.13.0'], { env: { ...process.env, GOBIN }, stdio: 'inherit' });
const gotestsum = path.join(GOBIN, 'gotestsum');
const go = execFileSync('go', ['env', 'GOVERSION'], { encoding: 'utf8' }).trim();
console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${go}, Node ${process.version}\n`);

for (const [name, workload] of Object.entries(WORKLOADS).filter(([name]) => wanted.includes(name))) {
  const sandbox = new Sandbox();
  try {
    for (const [what, figures, result, limit] of await workload(sandbox, gotestsum)) {
      const unit = what.endsWith('MB') ? (value) => `${value.toFixed(0)} MB` : (value) => `${value.toFixed(3)} s`;
      const details = Object.entries(figures).map(([tool, value]) => `${tool} ${unit(value)}`);
      console.log(
        `${name.padEnd(10)} ${what}: ${result.toFixed(2)} (${result <= limit ? 'within' : 'MISSES'} ${limit})`,
      );
      if (details.length > 0) console.log(`${' '.repeat(10)} ${details.join(', ')}`);
    }
  } finally {
    await sandbox.dispose();
  }
}

if (wanted.includes('score')) {
  console.log('\nThese scenarios were written to be hard.');
  for (const { kind, tool, cases, falseGreens, falseReds } of await score(gotestsum)) {
    console.log(
      `${kind.padEnd(9)} ${tool.padEnd(26)} ${cases} cases, ${falseGreens.length} false green, ${falseReds.length} false red`,
    );
    if (tool.startsWith('gotriage')) {
      for (const name of [...falseGreens, ...falseReds]) console.log(`${' '.repeat(12)}${name}`);
    }
  }
}
