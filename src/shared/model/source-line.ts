import type { Location } from './report.js';

/** What the source shows of a line of the repository that a failure's text names. */
export interface SourceLine extends Location {
  call?: 'log' | 'error';
  /** What is logged here may be a complaint, since t.Fail or t.FailNow can follow. */
  mayFailSilently?: boolean;
  /** The names of the Convey blocks around it, the outermost first. */
  blocks?: string[];
  /** In a fuzz test: the arguments of each f.Add, if the source lists them one by one. */
  fuzz?: { name: string; seeds: string[] };
  /** For a line at the base: where it is on the head, or null if the change edits or removes it. */
  onHead?: Location | null;
}

/** By "file:line" as the text has it. Lines of libraries and of Go itself are left out. */
export type SourceLines = Record<string, SourceLine>;
