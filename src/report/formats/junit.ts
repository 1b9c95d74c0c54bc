import type { Finding, Report, TestRow } from '../../shared/model/report.js';
import type { Location } from '../../shared/model/results.js';
import { groupBy, sum } from '../../shared/util/collections.js';
import { oneLine } from '../../shared/util/text.js';
import { atBaseNote } from './cause-wording.js';
import { escapeMarkup } from './escape.js';
import { quarantinePhrase } from './history-wording.js';
import { type Suite, suitesOf, type TestCase } from './test-cases.js';

type Result = 'passed' | 'failure' | 'error' | 'skipped';

interface Case {
  name: string;
  elapsed: number;
  result: Result;
  children: string;
  location?: Location | undefined;
}

/** The suite of what belongs to no package. */
const WHOLE_RUN = 'gotriage';

/** One case per package and name. It holds a failure or an error exactly when the run is red. */
export function* junitReport(
  report: Report,
  nameOf: (importPath: string) => string = (name) => name,
  hasLocations: boolean = true,
): Generator<string> {
  const suites = [...suitesOf(report)].map((suite) => ({ ...suite, cases: casesOf(suite, report) }));
  if (report.verdict === 'red' && !report.findings.some(({ colour }) => colour === 'red')) {
    const children = element('error', { type: 'unverified', message: report.reason }, report.reason);
    const whole = suites.find((suite) => suite.package === null);
    const cases = [...(whole?.cases ?? []), { name: '(run)', elapsed: 0, result: 'error' as const, children }];
    if (whole) whole.cases = cases;
    else suites.push({ package: null, entry: undefined, general: [], cases });
  }
  // Jenkins fails a build whose report has no case.
  if (suites.every(({ cases }) => cases.length === 0)) {
    const run: Case = {
      name: '(run)',
      elapsed: 0,
      result: 'passed',
      children: element('system-out', {}, report.reason),
    };
    suites.push({ package: null, entry: undefined, general: [], cases: [run] });
  }
  const { tests, failures, errors } = countsOf(suites.flatMap(({ cases }) => cases));
  yield `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites${attributes({ name: WHOLE_RUN, tests, failures, errors, time: seconds(report.elapsed) })}>\n`;
  for (const { package: name, entry, cases } of suites) {
    const classname = name ? nameOf(name) : WHOLE_RUN;
    const timestamp = new Date(entry?.startedAt || report.startedAt).toISOString().slice(0, 19);
    yield `  <testsuite${attributes({ name: classname, ...countsOf(cases), time: seconds(entry?.elapsed ?? 0), timestamp })}>\n`;
    yield properties(entry?.tests ?? []);
    for (const { name: test, elapsed, children, location } of cases) {
      yield `    <testcase${attributes({ classname, name: test, time: seconds(elapsed), ...(hasLocations && location) })}${children ? `>${children}\n    </testcase>` : '/>'}\n`;
    }
    yield '  </testsuite>\n';
  }
  yield '</testsuites>\n';
}

function casesOf({ cases, general }: Suite, report: Report): Case[] {
  const synthetic = [...groupBy(general, ({ verdict }) => verdict)].map(([verdict, group]): Case => {
    const children = element(
      'error',
      { type: verdict, message: group[0]?.reason ?? '' },
      group.map(logOf).join('\n\n'),
    );
    return { name: `(${verdict})`, elapsed: 0, result: 'error', children, location: group[0]?.location };
  });
  return [
    ...cases.map((test) => {
      const { result, children } = resultOf(test, report);
      return {
        name: test.name,
        elapsed: test.elapsed,
        result,
        children: children + attributeLines(test),
        location: (test.finding ?? test.below)?.location,
      };
    }),
    ...synthetic,
  ];
}

function resultOf(
  { outcome, skipReason, finding, below }: TestCase,
  report: Report,
): Pick<Case, 'result' | 'children'> {
  const skipped = (message: string): Pick<Case, 'result' | 'children'> => ({
    result: 'skipped',
    children: element('skipped', { message }, message),
  });
  const failed = (type: string, message: string): Pick<Case, 'result' | 'children'> => ({
    result: 'failure',
    children: element('failure', { type, message }, message),
  });
  if (finding?.colour === 'red') {
    const failure = element('failure', { type: finding.verdict, message: finding.reason }, logOf(finding));
    return { result: 'failure', children: failure + failedAttempts('rerunFailure', finding, 1) };
  }
  if (finding?.quarantine) {
    return skipped(`${quarantinePhrase(finding.quarantine)} (${finding.verdict}: ${finding.reason})`);
  }
  if (finding?.verdict === 'inherited') return skipped(`inherited: ${finding.reason}`);
  if (finding) return { result: 'passed', children: failedAttempts('flakyFailure', finding, 0) };
  if (outcome === 'skip') return skipped(skipReason || 'skipped');
  if (outcome === 'unfinished') return skipped('did not finish');
  if (outcome === 'fail' && below?.colour === 'red') return failed(below.verdict, `its ${childOf(below)} failed`);
  if (outcome === 'fail' && below?.quarantine) {
    return skipped(`its ${childOf(below)} is ${quarantinePhrase(below.quarantine)}`);
  }
  if (outcome === 'fail' && below?.verdict === 'inherited') {
    return skipped(`inherited: its ${childOf(below)} ${below.reason}`);
  }
  if (outcome === 'fail' && !below && report.verdict === 'red') {
    return failed('unverified', "failed; see its package's other failures");
  }
  return { result: 'passed', children: '' };
}

function childOf({ test, spec }: Finding): string {
  return spec ? `spec ${spec}` : `subtest ${test}`;
}

/** What t.Attr gave. The schema allows properties only on a suite, so each is named for its test too. */
function properties(tests: TestRow[]): string {
  const lines = tests.flatMap((test) =>
    (test.attributes ?? []).map(
      ({ key, value }) => `      <property${attributes({ name: `${test.name} ${key}`, value })}/>\n`,
    ),
  );
  return lines.length > 0 ? `    <properties>\n${lines.join('')}    </properties>\n` : '';
}

/** The same beside the case, which is where a reader looks. */
function attributeLines({ attributes: pairs = [] }: TestRow): string {
  return pairs.length > 0 ? element('system-out', {}, pairs.map(({ key, value }) => `${key}=${value}`).join('\n')) : '';
}

function failedAttempts(tag: string, { attempts, verdict, reason }: Finding, from: number): string {
  return attempts
    .filter(({ side, outcome }) => side === 'head' && outcome === 'fail')
    .slice(from)
    .map(
      ({ output = '' }) =>
        `\n      <${tag}${attributes({ type: verdict, message: reason })}><stackTrace>${escapeMarkup(output)}</stackTrace></${tag}>`,
    )
    .join('');
}

/** GitLab shows only an element's text, so the reason goes there too. */
function logOf(finding: Finding): string {
  const { verdict, reason, output, baseOutput, reproduce } = finding;
  const parts = [
    [`${verdict}: ${reason}`, atBaseNote(finding)].filter(Boolean).join('; '),
    output.trimEnd(),
    baseOutput && `At the base:\n${baseOutput.trimEnd()}`,
    reproduce,
  ];
  return parts.filter(Boolean).join('\n\n');
}

function countsOf(cases: Case[]): Record<'tests' | 'failures' | 'errors' | 'skipped', number> {
  const having = (wanted: Result): number => sum(cases.map(({ result }) => Number(result === wanted)));
  return { tests: cases.length, failures: having('failure'), errors: having('error'), skipped: having('skipped') };
}

function element(tag: string, values: Record<string, string>, text: string): string {
  return `\n      <${tag}${attributes(values)}>${escapeMarkup(text)}</${tag}>`;
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escapeMarkup(oneLine(String(value)))}"`)
    .join('');
}

function seconds(elapsed: number): string {
  return elapsed.toFixed(3);
}
