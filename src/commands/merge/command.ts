import type { Invocation } from '../../cli/command-line.js';
import { openDestination, setUp, type Tools } from '../../cli/setup.js';
import { VERSION } from '../../cli/version.js';
import { buildsDefaultBranch } from '../../git/ci-base.js';
import { annotateFindings } from '../../history/annotate/findings.js';
import { EarlierRuns } from '../../history/store/earlier-runs.js';
import { recordRun } from '../../history/store/record.js';
import { type OutputOption, removeOutputs } from '../../report/destination.js';
import { maskReport } from '../../report/formats/mask-report.js';
import { readActionsContext } from '../../report/github/context.js';
import { publish } from '../../report/publish.js';
import { readPlan, readReport } from '../../report/stored-files.js';
import { SCHEMA_VERSION } from '../../shared/model/report.js';
import type { Plan } from '../../shared/model/selection.js';
import type { Options } from '../../shared/model/settings.js';
import { displayPath, exists, realPath } from '../../shared/system/files.js';
import { expandGlob } from '../../shared/system/glob.js';
import { UserError } from '../../shared/util/errors.js';
import { count } from '../../shared/util/text.js';
import { concludeReport, hasRedFinding } from '../../triage/conclude.js';
import { checkCoverageOptions, writeCoverage } from './coverage.js';
import { requireLabels } from './labels.js';
import { type LegFile, mergeReports } from './merge-reports.js';

export async function mergeCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const { terminal } = tools;
  const setup = await setUp(invocation, tools);
  const {
    root,
    cwd,
    settings: { options },
    outputs,
    lifetime,
    warn,
  } = setup;
  const patterns = invocation.words.filter((word) => word !== '--');
  const goFlag = patterns.find((word) => word.startsWith('-') && !exists(word));
  if (goFlag) throw new UserError(`merge runs no tests, so it has no use for ${goFlag}`);
  if (patterns.length === 0 && options.plan === null) {
    throw new UserError("name the legs' reports, as in: gotriage merge legs/*.json");
  }
  checkCoverageOptions(options);
  const { plan, legs } = readInputs(patterns, options, outputs);
  const reports = legs.flatMap((leg) => ('report' in leg ? leg.report : []));
  requireLabels(options.labels, reports);
  const own = {
    schemaVersion: SCHEMA_VERSION,
    gotriageVersion: VERSION,
    command: invocation.text,
    startedAt: setup.startedAt,
  } as const;
  const merged = mergeReports({ plan, files: legs, failOn: options['fail-on'], labels: options.labels, own });
  // Each leg has masked its own secrets. This is for the command line, and for what an older release wrote.
  const draft = maskReport(merged, setup.masker);
  const selected = draft.selection ? `; selected ${draft.selection.summary}` : '';
  terminal.note(`merged ${count(legs.length, 'report')}${selected}`);
  const errors = await writeCoverage(!hasRedFinding(draft), legs.length, setup);
  terminal.openFence();
  // A leg that was stopped has failures which never got their re-runs.
  const isWhole = !reports.some((report) => report.interrupted);
  const sources = { root, cwd, earlierRuns: new EarlierRuns(options, root, warn), signal: lifetime.signal, warn };
  const findings = isWhole ? await annotateFindings(draft, sources) : draft.findings;
  const report = concludeReport(
    { ...draft, findings },
    buildsDefaultBranch(process.env, readActionsContext(process.env)),
  );
  if (isWhole) await recordRun(report, options, root, warn);
  const warnings = [...report.warnings, ...setup.warnings];
  return publish({ ...report, warnings }, openDestination(setup, options), { errors, events: null });
}

/** Earlier outputs go first, since reading can fail or wait. */
function readInputs(
  patterns: string[],
  options: Options,
  outputs: OutputOption[],
): { plan: Plan | null; legs: LegFile[] } {
  const { plan: planFile, report: output } = options;
  const planPath = planFile && realPath(planFile);
  const outputPath = output && realPath(output);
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
