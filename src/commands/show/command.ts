import fs from 'node:fs';
import path from 'node:path';
import type { Invocation } from '../../cli/command-line.js';
import { openDestination, setUp, type Setup, type Tools } from '../../cli/setup.js';
import { type Destination, removeOutputs } from '../../report/destination.js';
import { findingsText } from '../../report/formats/terminal/findings.js';
import { wholeText } from '../../report/formats/terminal/whole-text.js';
import { findingTitle } from '../../report/formats/cause-wording.js';
import { maskReport } from '../../report/formats/mask-report.js';
import { publish } from '../../report/publish.js';
import { readReport } from '../../report/stored-files.js';
import type { Finding, Report } from '../../shared/model/report.js';
import type { OptionName, Options } from '../../shared/model/settings.js';
import { causeOf, displayPath, exists, readStart } from '../../shared/system/files.js';
import { UserError } from '../../shared/util/errors.js';
import { isoTime, shorten, shortSha } from '../../shared/util/text.js';
import { compilePattern } from '../../go/regex.js';
import { lastRunFile, PLACEHOLDER_BYTES } from './last-run.js';

/** Prints the last run again and writes its reports. It exits as that run's verdict did. */
export async function showCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const setup = await setUp(invocation, tools);
  const { terminal } = setup;
  const [pattern, ...others] = invocation.words.filter((word) => word !== '--');
  const stray = pattern?.startsWith('-') ? pattern : others[0];
  if (stray !== undefined) {
    throw new UserError(`show runs no tests and takes one pattern, so it has no use for ${shorten(stray, 80)}`);
  }
  const regex = pattern === undefined ? null : compilePattern(pattern);
  removeOutputs(setup.outputs);
  // The run masked the secrets that it knew of. --redact may name another by now.
  const report = maskReport(readLastRun(lastRunFile(setup.cwd)), setup.masker);
  const commit = report.head ? ` on ${shortSha(report.head.sha)}` : '';
  terminal.note(`from ${isoTime(report.startedAt)}${commit}: ${report.command}`);
  for (const warning of report.warnings) terminal.warn(warning);
  const wanted =
    regex && report.findings.filter((finding) => namesOf(finding, report).some((name) => regex.test(name)));
  if (wanted?.length === 0) terminal.note(`no finding of that run matches "${shorten(pattern ?? '', 80)}"`);
  terminal.openFence();
  return publish(report, {
    ...openOwnDestination(setup),
    renderFindings: () => (wanted ? wholeText(wanted, report, terminal) : findingsText(report, terminal, 'all')),
  });
}

/** "package test", with the import path and as the findings print it. A test's name alone lets `^TestTotal$` match. */
function namesOf(finding: Finding, report: Report): string[] {
  const { package: name, test } = finding;
  return [[name, test].filter(Boolean).join(' '), findingTitle(report, finding), ...(test === null ? [] : [test])];
}

function readLastRun(file: string): Report {
  if (!exists(file)) throw new UserError('no run has been kept in this checkout; run the tests, as in: gotriage ./...');
  try {
    fs.accessSync(path.dirname(file), fs.constants.W_OK);
  } catch (error) {
    throw new UserError(`${displayPath(file)} may not be the last run, since no run can replace it: ${causeOf(error)}`);
  }
  const start = readStart(file, PLACEHOLDER_BYTES);
  if (start.startsWith('{"startedBy"')) {
    throw new UserError(
      'the last run in this checkout has no verdict: it is still running, was killed, or could not start',
    );
  }
  if (start.startsWith('{"tooLarge"')) {
    throw new UserError('the last run was too large to keep; run it again with --report or --htmlfile');
  }
  return readReport(file);
}

/** What the configuration asks for is for test runs. Looking at one again sends nothing unless a flag asks. */
function openOwnDestination(setup: Setup): Destination {
  const { options: given, sources } = setup.settings;
  const fileOf = (name: OptionName): string | null => setup.outputs.find((one) => one.name === name)?.file ?? null;
  const ifFlag = <Name extends OptionName>(name: Name): Options[Name] | false =>
    sources[name] === 'flag' && given[name];
  const options: Options = {
    ...given,
    report: fileOf('report'),
    junitfile: fileOf('junitfile'),
    markdownfile: fileOf('markdownfile'),
    htmlfile: fileOf('htmlfile'),
    'flakiness-output-dir': fileOf('flakiness-output-dir') && given['flakiness-output-dir'],
    'flakiness-upload': ifFlag('flakiness-upload'),
    annotations: ifFlag('annotations'),
    comment: ifFlag('comment'),
    issue: ifFlag('issue'),
  };
  return openDestination({ ...setup, settings: { ...setup.settings, options } }, options);
}
