/** One line of `go test -json`. Unknown actions and fields are ignored, since each Go adds some. */
export interface GoEvent {
  Action: string;
  Time?: string;
  Package?: string;
  Test?: string;
  Output?: string;
  Elapsed?: number;
  ImportPath?: string;
  FailedBuild?: string;
  /** From Go 1.27: `frame`, `error` or `error-continue`. */
  OutputType?: string;
  /** Of t.Attr. */
  Key?: string;
  Value?: string;
  /** Ours: the output is a line that Go puts around this very test. */
  isKnownFraming?: boolean;
}

const MOST_SECONDS = 1e9;

/** `damaged` is a line that was meant as an event; `text` is anything else that shares the stream. */
export function parseEvent(line: string): GoEvent | 'text' | 'damaged' {
  if (line[0] !== '{') {
    // trimStart also removes a byte order mark, which each of several concatenated files can have.
    const trimmed = line.trimStart();
    if (trimmed[0] === '{') return parseEvent(trimmed);
    return line.includes('"Action":') ? 'damaged' : 'text';
  }
  let value: Record<string, unknown>;
  try {
    value = JSON.parse(line) as Record<string, unknown>;
  } catch {
    return looksLikeEvent(line) ? 'damaged' : 'text';
  }
  if (value.Action === undefined) return 'Package' in value && 'Time' in value ? 'damaged' : 'text';
  return isWellTyped(value) ? value : 'damaged';
}

function looksLikeEvent(line: string): boolean {
  const starts = ['{"Time":"', '{"Action":"', '{"ImportPath":"'];
  return line.includes('"Action"') || starts.some((start) => line.startsWith(start) || start.startsWith(line));
}

function isWellTyped(value: Partial<Record<keyof GoEvent, unknown>>): value is GoEvent & typeof value {
  return (
    typeof value.Action === 'string' &&
    isOptionalText(value.Time) &&
    isOptionalText(value.Package) &&
    isOptionalText(value.Test) &&
    isOptionalText(value.Output) &&
    isOptionalText(value.ImportPath) &&
    isOptionalText(value.FailedBuild) &&
    isOptionalText(value.OutputType) &&
    isOptionalText(value.Key) &&
    isOptionalText(value.Value) &&
    (value.Elapsed === undefined ||
      (typeof value.Elapsed === 'number' && value.Elapsed >= 0 && value.Elapsed <= MOST_SECONDS))
  );
}

function isOptionalText(value: unknown): boolean {
  return value === undefined || typeof value === 'string';
}
