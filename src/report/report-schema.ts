import * as v from 'valibot';
import { PURPOSES } from '../shared/model/evidence.js';
import {
  ATTEMPT_OUTCOMES,
  BASE_RESULTS,
  CHANGE_KINDS,
  PLAIN_WORDS,
  type Report,
  SCHEMA_VERSION,
} from '../shared/model/report.js';
import { VERDICTS } from '../shared/model/verdict.js';

// docs/report.schema.json is generated from this. Unknown fields are dropped, since later releases may add some.

const LATEST_TIME = 8.64e15;

const about = <Schema extends v.GenericSchema>(
  schema: Schema,
  text: string,
): v.GenericSchema<v.InferInput<Schema>, v.InferOutput<Schema>> => v.pipe(schema, v.description(text));

export const text = v.string();
export const amount = v.pipe(v.number(), v.integer(), v.minValue(0));
const time = about(
  v.pipe(v.number(), v.minValue(-LATEST_TIME), v.maxValue(LATEST_TIME)),
  'Milliseconds since the epoch; 0 if unknown.',
);
const seconds = about(v.pipe(v.number(), v.minValue(0), v.maxValue(1e9)), 'Seconds.');
const colour = v.picklist(['green', 'red']);
const side = v.picklist(['head', 'base']);
const purpose = v.picklist(PURPOSES);
const outcome = v.picklist(['pass', 'fail', 'skip', 'unfinished']);
const tally = v.object({ failed: amount, runs: amount });

export const head = v.nullable(v.object({ sha: text }));
export const base = v.nullable(v.object({ sha: text, source: text }));

export const selection = v.nullable(
  v.object({
    mode: v.picklist(['affected', 'direct', 'all']),
    since: about(base, "What the changed files were taken against: the base, or a pull request's last green head."),
    summary: text,
    notes: v.array(text),
    changedFiles: amount,
    totalPackages: amount,
    packages: v.array(
      v.object({ package: text, dir: text, module: text, file: v.nullable(text), why: text, chain: v.array(text) }),
    ),
    idleFiles: about(v.array(v.object({ file: text, why: text })), 'Changed files that selected nothing.'),
    standalone: about(v.array(text), 'Directories of the modules that are built with GOWORK=off.'),
  }),
);

const location = v.object({ file: about(text, 'Relative to the repository root.'), line: amount });

const finding = v.object({
  package: v.nullable(text),
  test: v.nullable(text),
  verdict: v.picklist(VERDICTS),
  colour: about(colour, 'Red also for a green verdict that --fail-on lists.'),
  reason: text,
  attempts: v.array(
    v.object({
      side,
      outcome: v.picklist(ATTEMPT_OUTCOMES),
      purpose,
      startedAt: time,
      elapsed: seconds,
      output: v.exactOptional(text),
    }),
  ),
  reproduce: text,
  output: about(text, 'The failure that started the triage; its middle is left out if it is long.'),
  baseOutput: v.exactOptional(text),
  location: v.exactOptional(location),
  suspects: v.exactOptional(
    about(v.array(location), 'A guess: up to three changed lines that can reach the failure, the likeliest first.'),
  ),
  hunks: v.exactOptional(
    about(
      v.array(v.object({ ...location.entries, lines: amount, diff: v.exactOptional(text) })),
      'With --blame: the fewest hunks of the change that were shown to cause the failure.',
    ),
  ),
  hunksNotNarrowed: v.exactOptional(about(text, 'Why the search for hunks stopped early, so that fewer may do.')),
  change: v.exactOptional(
    about(
      v.nullable(v.picklist(CHANGE_KINDS)),
      'The change adds or edits the test, or else reaches or misses its package; null without a base.',
    ),
  ),
  atBase: v.exactOptional(
    about(v.picklist(BASE_RESULTS), 'For a failure that stays red without a re-run: what one run at the base gave.'),
  ),
  shownAs: v.exactOptional(about(v.picklist(PLAIN_WORDS), 'A plainer word for people than the verdict.')),
  history: v.exactOptional(
    about(
      v.object({
        runs: amount,
        failures: amount,
        firstSeen: about(v.nullable(text), 'When it first failed, in ISO 8601; null if it never did.'),
        flakes: v.exactOptional(about(amount, 'The failures after which it passed a re-run.')),
        flakedBefore: v.exactOptional(about(v.boolean(), 'It flaked in this way before the change.')),
      }),
      'What earlier runs of clean commits of the default branch say of the test.',
    ),
  ),
  owners: v.exactOptional(about(v.array(text), 'From CODEOWNERS.')),
  quarantined: v.exactOptional(about(v.boolean(), 'A rule covers the failure, whatever its verdict.')),
  quarantine: v.exactOptional(
    v.object({ until: text, owner: text, reason: v.exactOptional(text), match: v.exactOptional(text) }),
  ),
  since: v.exactOptional(
    about(v.object({ sha: text, subject: text }), 'The commit at which an inherited failure began.'),
  ),
  overCap: v.exactOptional(about(amount, 'The --rerun-failed-max-failures that kept it from being re-run.')),
  labels: v.exactOptional(about(v.array(text), 'In a merge: the labels of the jobs that found it.')),
  polluters: v.exactOptional(v.array(text)),
  samples: v.exactOptional(v.object({ head: tally, base: tally })),
  replays: v.exactOptional(v.object({ head: tally, base: tally })),
  cause: v.exactOptional(about(text, 'An id that the findings with one cause share.')),
  spec: v.exactOptional(about(text, 'Where one Go test holds many specs: the one that this finding is about.')),
  excerpt: v.exactOptional(about(text, 'The complaints in the output, without logs and decoration.')),
  baseExcerpt: v.exactOptional(text),
});

const testRow = v.object({
  name: text,
  outcome,
  elapsed: seconds,
  skipReason: v.exactOptional(text),
  attributes: v.exactOptional(about(v.array(v.object({ key: text, value: text })), 'What t.Attr set, in order.')),
});

export const reportSchema: v.GenericSchema<unknown, Report> = v.object({
  schemaVersion: v.literal(SCHEMA_VERSION),
  gotriageVersion: text,
  verdict: colour,
  reason: text,
  excused: v.exactOptional(about(text, 'For a red run: what its green findings amount to.')),
  base,
  head,
  onDefaultBranch: v.exactOptional(about(v.boolean(), 'It tested a clean commit of the default branch.')),
  label: v.exactOptional(about(text, 'What sets this job apart from others that run the same tests.')),
  labels: v.exactOptional(about(v.array(text), 'For a merge: the labels of its jobs.')),
  mergedFrom: v.exactOptional(about(v.array(time), 'For a merge: when each of its reports started.')),
  addedQuarantines: v.exactOptional(about(v.array(text), 'The tests whose quarantine the change adds or widens.')),
  command: text,
  startedAt: time,
  elapsed: seconds,
  maxFails: v.exactOptional(about(amount, 'The --max-fails at which the first pass was stopped.')),
  interrupted: about(v.nullable(text), 'The signal that stopped the run.'),
  thorough: v.boolean(),
  quick: v.exactOptional(v.boolean()),
  failuresOnly: about(v.boolean(), 'Under --plain Go names only the tests that fail.'),
  counts: v.object({ packages: amount, tests: amount, failed: amount, skipped: amount }),
  findings: v.array(finding),
  warnings: v.array(text),
  selection,
  leg: v.nullable(v.object({ name: text, plan: text, of: v.array(text) })),
  runs: about(
    v.array(v.object({ package: text, side, purpose, outcome, startedAt: time, elapsed: seconds })),
    'Each process after the first pass.',
  ),
  packages: about(
    v.array(
      v.object({
        package: text,
        dir: v.exactOptional(text),
        outcome,
        cached: v.boolean(),
        startedAt: time,
        elapsed: seconds,
        tests: v.array(testRow),
      }),
    ),
    "Each package's first pass.",
  ),
});
