/** A mapping from a YAML file of the team's, whose shape nothing has checked. */
export type Fields = Record<string, unknown>;

/** One `go test` or gotestsum of the team's, as a gotriage command. Words are shell text, quoted as they were. */
export interface TestCommand {
  /** The old command, after those that led to it, as in ["make test", "go test ./..."]. */
  old: string[];
  /** What the same shell ran first, such as `cd` and `export`. */
  before: string[];
  /** The NAME=VALUE words in front of it. */
  variables: string[];
  /** gotestsum's options in our spelling. */
  options: string[];
  /** Go's flags and the packages. */
  words: string[];
}

/** What a script does, in its order. Each part has a shell of its own. */
export type Part =
  | { kind: 'setup'; script: string }
  | { kind: 'test'; command: TestCommand }
  | { kind: 'lost'; what: string }
  /** It may run tests, in a way that init cannot follow. */
  | { kind: 'unread'; what: string; script: string };

export interface TestStep {
  kind: 'test';
  command: TestCommand;
  /** The old step's id, if, env, shell, working-directory and timeout-minutes. */
  fields: Fields;
  /** The indexes of the matrix's rows in which it runs. */
  rows: number[];
}

/** With `needsBash` it is a part of a script that was read as a POSIX shell's. */
export type Step = TestStep | { kind: 'copied'; fields: Fields; needsBash?: true };

/** A job of the new workflow that runs tests. */
export interface TestJob {
  id: string;
  /** The old jobs that it stands for, as in "ci.yml, job test". */
  origins: string[];
  /** runs-on, container, services, env and permissions. */
  fields: Fields;
  /** Null without one. */
  matrix: Fields | null;
  maxParallel?: unknown;
  /** The matrix's combinations; one empty row without a matrix. */
  rows: Fields[];
  /** The paths in a row, such as "os", whose values tell the rows apart. */
  labelKeys: string[];
  steps: Step[];
  /** Its packages lie in several modules. */
  spansModules: boolean;
}

/** Something that the old CI does and the new one will not. */
export interface Loss {
  origin: string;
  what: string;
}

export interface RepositoryFacts {
  defaultBranch: string;
  /** The go.mod or go.work that names the newest Go; null if none names one that gotriage can use. */
  versionFile: string | null;
}

/** How the team tests today. */
export interface Reading {
  jobs: TestJob[];
  losses: Loss[];
  /** The jobs in which init found no tests, which a script of theirs may still run. */
  otherJobs: string[];
}

/** The text of a file, by its path from the repository's root. */
export type ReadFile = (file: string) => string | null;

export interface ScriptPlace {
  readFile: ReadFile;
  /** From the repository's root; null if it is not known before the job runs. */
  dir: string | null;
  /** The names of the variables that the job sets. */
  variables: string[];
  /** The calls of make or Task that led here. */
  callers: string[];
  /** Their `cd` and `export` lines, which every part needs. */
  state: string[];
}

/** What a call of make or Task runs: scripts with a shell each, and what else it does. Or why that is not known. */
export type Expansion = { state: string[]; scripts: string[]; lost: string[] } | { why: string };

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asFields(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : Array.isArray(value) ? value : [value];
}

/** A scalar as CI would print it, and anything else as JSON. */
export function asText(value: unknown): string {
  return typeof value === 'string' ? value : value === undefined || value === null ? '' : JSON.stringify(value);
}

export function testSteps({ steps }: Pick<TestJob, 'steps'>): TestStep[] {
  return steps.filter((step) => step.kind === 'test');
}

export function usesAction(step: Step, action: string): boolean {
  return asText(step.fields.uses).toLowerCase().startsWith(`${action}@`);
}

/** It stands in where no command was found, or none could be read. */
export const EVERY_MODULE: TestCommand = { old: [], before: [], variables: [], options: [], words: [] };

/** The command as a person would type it. */
export function spellCommand({ variables, options, words }: TestCommand): string {
  return [...variables, 'gotriage', ...options, ...words].join(' ');
}
