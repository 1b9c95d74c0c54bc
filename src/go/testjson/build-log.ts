import { BoundedLog } from '../../shared/util/bounded-log.js';

const MAX_BUILD_TEXT = 256 * 1024;
const GO_ERROR = /^\S.*\.(go|s):\d+(:\d+)?: (?!warning|note)/m;

/** Compiler and vet text by the package that it is about. Up to Go 1.23 it comes on stderr; later as events. */
export class BuildLog {
  private readonly blocks = new Map<string, BoundedLog>();
  private readonly failed = new Set<string>();
  private readonly fromText = new Set<string>();
  private readonly claimed = new Set<string>();
  private readonly everything = new BoundedLog(MAX_BUILD_TEXT);
  private current: string | null = null;

  addEvent(importPath: string, text: string): void {
    this.append(packageOf(importPath), text);
  }

  markFailed(importPath: string): void {
    this.failed.add(packageOf(importPath));
  }

  addLine(line: string): void {
    const header = /^# \[?([^\s\]]+)(?: \[.*)?\]?$/.exec(line)?.[1];
    if (header) this.fromText.add((this.current = packageOf(header)));
    if (this.current) this.append(this.current, `${line}\n`);
    else this.everything.append(`${line}\n`);
  }

  /** The text behind a package's failed build, whose cause may lie in a dependency. */
  explain(name: string, failedBuild: string | undefined): string {
    const own = packageOf(failedBuild ?? name);
    const causes = this.blocks.has(own) ? [own] : this.broken();
    this.claimed.add(own).add(name);
    return causes.map((cause) => this.blocks.get(cause)?.text() ?? '').join('') || this.text();
  }

  /** Failed builds that no package's result accounts for, such as a package without tests before Go 1.24. */
  unclaimed(goFailed: boolean): { package: string; output: string }[] {
    return this.broken()
      .filter((name) => !this.claimed.has(name) && (goFailed || this.failed.has(name)))
      .map((name) => ({ package: name, output: this.blocks.get(name)?.text() ?? '' }));
  }

  text(): string {
    return this.everything.text();
  }

  private broken(): string[] {
    // Warnings from cgo and the linker have a header too.
    const withErrors = [...this.fromText].filter((name) => GO_ERROR.test(this.blocks.get(name)?.text() ?? ''));
    return [...new Set([...this.failed, ...withErrors])];
  }

  private append(name: string, text: string): void {
    const block = this.blocks.get(name) ?? new BoundedLog(MAX_BUILD_TEXT);
    this.blocks.set(name, block);
    block.append(text);
    this.everything.append(text);
  }
}

/** "p", "p [p.test]", "p_test [p.test]" and "p.test" are all about p. */
function packageOf(importPath: string): string {
  return importPath.replace(/ \[.*\]$/, '').replace(/(_test|\.test)$/, '');
}
