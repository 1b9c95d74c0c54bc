import type { Listener, Outcome } from '../../../shared/model/results.js';
import type { Format } from '../../../shared/model/settings.js';
import { labelOf } from '../../../shared/util/posix-path.js';
import { deepest } from '../../../shared/util/test-name.js';
import { oneLine } from '../../../shared/util/text.js';
import { GoText, type GoTextStyle } from './go-text.js';
import { MARKS, type Screen } from './screen.js';

type Label = (importPath: string) => string;

/** Shows tests as they run. `go` is how `go test` would, given the user's arguments. Failures show in every format. */
export function testPrinter(format: Format, go: GoTextStyle, screen: Screen, module: string | null): Listener {
  if (format === 'brief') return () => {};
  const label = (name: string): string => labelOf(name, module);
  const detail = format === 'testname' ? 'packages' : 'failures';
  const text = new GoText(format === 'go' ? go : { detail, closingFail: false }, screen);
  if (format === 'go' || format === 'quiet') return (event) => text.handle(event);
  const progress = { dots, testname: testNames, pkgname: packageLines, testdox: sentences }[format](screen, label);
  return (event) => {
    // A test's mark comes before its failure, and a package's after it.
    if (event.type !== 'packageEnded') progress(event);
    text.handle(event);
    if (event.type === 'packageEnded') progress(event);
  };
}

function testNames(screen: Screen, label: Label): Listener {
  return (event) => {
    if (event.type !== 'testEnded') return;
    const { name, outcome, elapsed } = event.result;
    const { word, colour } = MARKS[outcome];
    screen.freshLine();
    screen.write(
      `${screen.paint[colour](word)} ${oneLine(`${label(event.package)}.${name}`)} (${elapsed.toFixed(2)}s)\n`,
    );
  };
}

function dots(screen: Screen): Listener {
  let inRow = 0;
  return (event) => {
    if (event.type === 'toolPrinted') screen.freshLine();
    if (event.type !== 'testEnded') return;
    const { dot, colour } = MARKS[event.result.outcome];
    screen.write(screen.paint[colour](dot));
    // A failure's own text follows its dot, and starts a new row.
    if (++inRow < screen.columns && dot !== 'F') return;
    inRow = 0;
    screen.freshLine();
  };
}

/** "✓  store (0.31s) (coverage: 81.0% of statements)". */
function packageLines(screen: Screen, label: Label): Listener {
  return (event) => {
    if (event.type !== 'packageEnded') return;
    const { package: name, outcome, tests, cached, elapsed, summary, failuresOnly } = event.result;
    const isEmpty = outcome === 'pass' && tests.length === 0 && !failuresOnly;
    const time = cached ? 'cached' : elapsed > 0 && outcome !== 'skip' ? `${elapsed.toFixed(2)}s` : null;
    const remarks = [time, /coverage: [\d.]+% of statements/.exec(summary)?.[0]].filter(Boolean);
    const text = [label(name), ...remarks.map((remark) => `(${remark})`)].join(' ');
    screen.freshLine();
    screen.write(`${signOf(isEmpty ? 'skip' : outcome, screen)}  ${oneLine(text)}\n`);
  };
}

/** Each package's tests as sentences. A test with subtests is told by them, unless it failed on its own. */
function sentences(screen: Screen, label: Label): Listener {
  return (event) => {
    if (event.type !== 'packageEnded' || event.result.tests.length === 0) return;
    const { package: name, tests } = event.result;
    const failed = tests.filter(({ outcome }) => outcome === 'fail');
    const told = new Set([tests, failed].flatMap((some) => deepest(some.map((test) => test.name))));
    const lines = tests
      .filter((test) => told.has(test.name))
      .map((test) => {
        const time = screen.paint.dim(`(${test.elapsed.toFixed(2)}s)`);
        return ` ${signOf(test.outcome, screen)} ${oneLine(sentenceOf(test.name))} ${time}\n`;
      });
    screen.freshLine();
    screen.write(`${screen.paint.bold(oneLine(label(name)))}:\n${lines.join('')}\n`);
  };
}

const WORD = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}[\p{Lu}\d]+(?!\p{Ll})|\p{Lu}?[^\p{Lu}_]+|\p{Lu}/gu;

/**
 * TestParseURLRejectsSpaces/in_the_host is "Parse URL rejects spaces in the host". What stands before an underscore in
 * the function's name is taken for the name of what it tests, and stays whole.
 */
export function sentenceOf(test: string): string {
  const [top = '', ...subtests] = test.split('/');
  const name = top.replace(/^Test_?/, '') || top;
  const [, subject, rest = name] = /^([^_]+)_(.+)$/.exec(name) ?? [];
  const words = (rest.match(WORD) ?? []).map((word) =>
    /^.(\p{Ll}[^\p{Lu}]*)?$/u.test(word) ? word.toLowerCase() : word,
  );
  const text = [...words, ...subtests.map((level) => level.replaceAll('_', ' '))].join(' ');
  return subject ? `${subject} ${text}` : text.replace(/^./u, (first) => first.toUpperCase());
}

function signOf(outcome: Outcome, { paint }: Screen): string {
  return paint[MARKS[outcome].colour](MARKS[outcome].sign);
}
