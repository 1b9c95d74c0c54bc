import { spansIn } from './scanner.js';

/** The patterns of a file's //go:embed lines, without "all:". Go refuses one that leaves the folder, so this does too. */
export function embedPatternsIn(source: string): string[] {
  const spans = spansIn(source);
  return (spans === 'unknown' ? [] : spans)
    .flatMap(({ start, end }) => /^\/\/go:embed\s(.*)/.exec(source.slice(start, end))?.[1] ?? [])
    .flatMap((line) => [...line.matchAll(/"([^"]*)"|`([^`]*)`|(\S+)/g)])
    .map(([, quoted, raw, bare]) => (quoted ?? raw ?? bare ?? '').replace(/^all:/, ''))
    .filter((pattern) => pattern.split('/').every((part) => !['', '.', '..'].includes(part)));
}
