import type { Listener } from '../../../shared/model/events.js';
import { labelOf } from '../../../shared/util/package-name.js';
import type { Format } from '../../../shared/model/settings.js';
import { oneLine } from '../../../shared/util/text.js';
import { GoText, type GoTextStyle } from './go-text.js';
import { MARKS } from './marks.js';
import { packageLines, sentences } from './package-formats.js';
import type { Screen } from './screen.js';

/** Shows tests as they run. `go` is how `go test` would, given the user's arguments. Failures show in every format. */
export function testPrinter(format: Format, go: GoTextStyle, screen: Screen, module: string | null = null): Listener {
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

function testNames(screen: Screen, label: (importPath: string) => string): Listener {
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
