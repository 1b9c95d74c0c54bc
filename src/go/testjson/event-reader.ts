import { type GoEvent, parseEvent } from './go-event.js';

const PLAIN = String.raw`[^"\\\0-\x1f]*`;
const ESCAPED = String.raw`${PLAIN}(?:\\["\\nt]${PLAIN})*`;
const SECONDS = String.raw`(?:0|[1-9]\d{0,8})(?:\.\d+)?`;
const FRAMING = String.raw`=== RUN   \3|--- PASS: \3 \([\d.]+s\)`;

/** The groups are the action, the package, the test, and then one of: Go's own line, the test's text, its time. */
const USUAL_EVENT = new RegExp(
  String.raw`^\{"Time":"${PLAIN}","Action":"(run|output|pass)","Package":"(${PLAIN})","Test":"(${PLAIN})"` +
    String.raw`(?:,"Output":(?:"(${FRAMING})\\n"|("${ESCAPED}"))|,"Elapsed":(${SECONDS}))?\}$`,
);
const LONGEST_MATCHED_LINE = 4096;

/**
 * Reads the events of a passing test, which are nearly all of a long stream, in half the time of JSON.parse.
 * A slice keeps its whole chunk of the stream alive, so what may be kept, names and a test's text, is a fresh string.
 */
export class EventReader {
  private package: string | null = null;
  private test: string = '';

  read(line: string): ReturnType<typeof parseEvent> {
    const match = line.length <= LONGEST_MATCHED_LINE ? USUAL_EVENT.exec(line) : null;
    if (!match) return parseEvent(line);
    if (match[2] !== this.package) {
      // A package's first event also gives its time.
      const event = JSON.parse(line) as GoEvent;
      this.package = event.Package ?? null;
      return event;
    }
    if (match[3] !== this.test) this.test = JSON.parse(`"${match[3]}"`) as string;
    const action = match[1],
      framing = match[4],
      text = match[5],
      elapsed = match[6];
    return {
      Action: action === 'output' ? 'output' : action === 'pass' ? 'pass' : 'run',
      Package: this.package,
      Test: this.test,
      Output: framing ? `${framing}\n` : text && (JSON.parse(text) as string),
      Elapsed: elapsed === undefined ? undefined : Number(elapsed),
      isKnownFraming: framing !== undefined,
    };
  }
}
