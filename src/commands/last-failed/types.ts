/** Where and how Go tested something. Folders are relative to the repository's root. */
export interface TestSite {
  /** Null for a go command that failed before it came to any package. */
  package: string | null;
  /** What names it to Go: its import path, or else the user's files or patterns. */
  words: string[];
  /** Null where it is not known, or lies outside the repository. */
  dir: string | null;
  /** Where Go ran. */
  cwd: string;
  /** With GOWORK=off. */
  standsAlone: boolean;
  /** Go's flags and the test binary's, without those that only choose what is printed or written. */
  flags: string[];
}

/** What failed in one package with one set of flags, and has not passed since. */
export interface FailedPackage extends TestSite {
  /** Full names. Null is the whole package, as after a hard failure. */
  tests: string[] | null;
}
