const FRAMING = /^(?:=== (?:RUN|PAUSE|CONT|NAME|ATTR|ARTIFACTS) +| *--- (?:PASS|FAIL|SKIP|BENCH): )/;

/** A line that Go puts around this very test. */
export function isFraming(text: string, test: string): boolean {
  const prefix = FRAMING.exec(text)?.[0];
  return prefix !== undefined && text.startsWith(test, prefix.length);
}

/** Go's own line for a package, which may follow text with no newline. */
export function summaryIn(line: string, name: string): string | null {
  const at = line.lastIndexOf(`\t${name}`);
  if (at < 0 || !/^[\t ]?$/.test(line.charAt(at + name.length + 1))) return null;
  if (at === 0) return line.includes('coverage:') ? line : null;
  return ['ok  ', '?   ', 'FAIL'].includes(line.slice(at - 4, at)) ? line.slice(at - 4) : null;
}
