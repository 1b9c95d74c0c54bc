import os from 'node:os';
import pLimit from 'p-limit';
import { BIN } from '../support/sandbox.mjs';
import { build, readScenarios } from '../support/scenario.mjs';

/** How often each tool gives the wrong colour. gotriage gets no option, or --thorough, whatever the scenario says. */
export async function score(gotestsum) {
  const ours = (flags) => (go, packages) => `'${process.execPath}' '${BIN}' ${flags} ${go} ${packages}`;
  const tools = {
    'go test': (go, packages) => `go test ${go} ${packages}`,
    'gotestsum --rerun-fails=2': (go, packages) => `'${gotestsum}' --rerun-fails=2 --packages='${packages}' -- ${go}`,
    gotriage: ours(''),
    'gotriage --thorough': ours('--thorough'),
  };
  const limit = pLimit(os.availableParallelism());
  const rows = [];
  for (const kind of ['verdict', 'thorough', 'libraries']) {
    const scenarios = readScenarios(kind).filter(({ one }) => one('exit') !== '' && one('peers') !== 'no');
    // The other scenarios add their flakes in the change, which --thorough rightly calls red.
    for (const [tool, command] of Object.entries(tools).filter(
      ([name]) => kind === 'thorough' || !name.includes('--thorough'),
    )) {
      const results = await limit.map(scenarios, (scenario) => judge(scenario, command));
      const having = (result) => scenarios.filter((_, at) => results[at] === result).map(({ name }) => name);
      rows.push({
        kind,
        tool,
        cases: scenarios.length,
        falseGreens: having('false green'),
        falseReds: having('false red'),
      });
    }
  }
  return rows;
}

async function judge(scenario, command) {
  const { one } = scenario;
  const sandbox = build(scenario);
  try {
    const { exitCode } = await sandbox.shell(`${command(one('go'), one('packages', './...'))} ${one('tail')}`, {
      cwd: one('cwd', '.'),
    });
    if ((exitCode === 0) === (one('exit') === '0')) return 'right';
    return exitCode === 0 ? 'false green' : 'false red';
  } finally {
    await sandbox.dispose();
  }
}
