import { readPlan, readReport } from '../../report/stored-files.js';
import { UserError } from '../../shared/util/errors.js';
import type { Plan } from '../../shared/model/selection.js';
import { SCHEMA_VERSION } from '../../shared/model/report.js';
import { count } from '../../shared/util/text.js';
import { displayPath, exists, realPath } from '../../shared/system/files.js';
import { expandGlob } from '../../shared/system/input.js';
import { type LegFile, mergeReports } from './merge-reports.js';
import type { Invocation } from '../../cli/command-line.js';
import { destinationOf } from '../destination.js';
import { remember } from '../annotate/remember.js';
import { checkCoverageOptions, writeCoverage } from './coverage.js';
import { publish } from '../../report/publish.js';
import { removeOutputs } from '../../report/destination.js';
import { type Setup, setUp, type Tools } from '../../cli/setup.js';
import { VERSION } from '../../cli/version.js';

export async function mergeCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const { terminal } = tools;
  const setup = await setUp(invocation, tools);
  const { options } = setup.settings;
  const patterns = invocation.words.filter((word) => word !== '--');
  const goFlag = patterns.find((word) => word.startsWith('-') && !exists(word));
  if (goFlag) throw new UserError(`merge runs no tests, so it has no use for ${goFlag}`);
  if (patterns.length === 0 && options.plan === null) {
    throw new UserError("name the legs' reports, as in: gotriage merge legs/*.json");
  }
  checkCoverageOptions(options);
  const { plan, legs } = readInputs(patterns, setup);
  const own = {
    schemaVersion: SCHEMA_VERSION,
    gotriageVersion: VERSION,
    command: invocation.text,
    startedAt: setup.startedAt,
  } as const;
  const report = mergeReports({ plan, files: legs, failOn: options['fail-on'], labels: options.labels, own });
  terminal.note(
    `merged ${count(legs.length, 'report')}${report.selection ? `; selected ${report.selection.summary}` : ''}`,
  );
  const errors = await writeCoverage(report.verdict, legs.length, setup);
  terminal.openFence();
  // A leg that was stopped has failures which never got their re-runs.
  const isWhole = !legs.some((leg) => 'report' in leg && leg.report.interrupted);
  const remembered = isWhole ? await remember(report, setup, null) : report;
  return publish({ ...remembered, warnings: [...report.warnings, ...setup.warnings] }, destinationOf(setup), {
    errors,
    events: null,
  });
}

/** Earlier outputs go first, since reading can fail or wait. */
function readInputs(patterns: string[], { settings, outputs }: Setup): { plan: Plan | null; legs: LegFile[] } {
  const { plan: planFile, report: output } = settings.options;
  const [planPath, outputPath] = [planFile && realPath(planFile), output && realPath(output)];
  const matches = patterns.map((pattern) => ({ pattern, files: expandGlob(pattern).map(realPath) }));
  removeOutputs(outputs, [planPath ?? '', ...matches.flatMap(({ files }) => files)]);
  const plan = planFile === null ? null : readPlan(planFile);
  const legs = matches.flatMap(({ pattern, files }): LegFile[] => {
    // A pattern such as *.json also finds the plan, and this command's last result, which must not stand in for a leg.
    const found = files
      .filter((file) => file !== planPath)
      .flatMap((file) => {
        const leg = readLeg(file);
        return file === outputPath && !exists(pattern) && 'report' in leg && leg.report.mergedFrom ? [] : leg;
      });
    // With a plan it is known which legs are missing, and there may be none.
    return found.length > 0 || plan ? found : [{ file: pattern, error: `${pattern} matches no report` }];
  });
  return { plan, legs };
}

function readLeg(file: string): LegFile {
  try {
    return { file: displayPath(file), report: readReport(file) };
  } catch (error) {
    if (error instanceof UserError) return { file: displayPath(file), error: error.message };
    throw error;
  }
}
