import * as v from 'valibot';
import { type Report, SCHEMA_VERSION } from '../shared/model/report.js';
import { MAX_LEGS, type Plan } from '../shared/model/selection.js';
import { digest } from '../shared/system/digest.js';
import { displayPath, exists } from '../shared/system/files.js';
import { readInput } from '../shared/system/input.js';
import { expandGlob } from '../shared/system/glob.js';
import { UserError } from '../shared/util/errors.js';
import { shorten } from '../shared/util/text.js';
import { amount, base, head, reportSchema, selection, text } from './report-schema.js';

const MAX_REPORT_MEGABYTES = 256;
const MAX_PLAN_MEGABYTES = 64;

const shard = v.pipe(
  v.object({ index: amount, total: amount }),
  v.check(({ index, total }) => index >= 1 && index <= total, 'a shard counts from 1 to its total'),
);

const flags = v.optional(v.array(v.pipe(text, v.excludes('\0', 'a flag is text'))), []);

/** A plan may be written by hand, so only its legs' names and packages are required. */
const planSchema = v.object({
  schemaVersion: v.literal(SCHEMA_VERSION),
  id: v.optional(text),
  head: v.optional(head, null),
  base: v.optional(v.nullable(v.object({ ...base.wrapped.entries, doubt: v.exactOptional(text) })), null),
  selection: v.optional(selection, null),
  flags,
  legs: v.pipe(
    v.array(
      v.object({
        name: text,
        packages: v.array(v.pipe(text, v.regex(/^[^-\0][^\0]*$/, 'a package is an import path'))),
        flags,
        shard: v.optional(v.nullable(shard), null),
      }),
    ),
    v.maxLength(MAX_LEGS, `a plan has at most ${MAX_LEGS} legs`),
    v.check((legs) => new Set(legs.map(({ name }) => name)).size === legs.length, 'two legs have one name'),
  ),
});

export function readReport(file: string): Report {
  return readStored(file, 'report', reportSchema, MAX_REPORT_MEGABYTES);
}

export function readPlan(file: string): Plan {
  const plan = readStored(file, 'plan', planSchema, MAX_PLAN_MEGABYTES);
  return { ...plan, id: plan.id ?? digest(JSON.stringify(plan.legs)) };
}

function readStored<Value>(
  file: string,
  kind: string,
  schema: v.GenericSchema<unknown, Value>,
  maxMegabytes: number,
): Value {
  const refuse = (why: string): never => {
    throw new UserError(`${displayPath(file)} is not a whole gotriage ${kind}: ${shorten(why, 200)}`);
  };
  const source = readInput(file, maxMegabytes);
  let value: unknown;
  try {
    value = JSON.parse(source);
  } catch {
    refuse(source.trim() === '' ? 'it is empty' : 'it is not JSON, or was cut short');
  }
  const version = (value as Partial<Report> | null)?.schemaVersion;
  if (typeof version === 'number' && version > SCHEMA_VERSION) {
    throw new UserError(`${displayPath(file)} has schemaVersion ${version}, which needs a later gotriage`);
  }
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = v.getDotPath(issue) ?? 'its content';
  return refuse(issue.received === 'undefined' ? `${path} is missing` : `${path}: ${issue.message}`);
}

/** Times only balance the legs, so a report that is missing or unreadable is a warning. */
export function readTimings(
  pattern: string,
  warn: (text: string) => void,
): { files: string[]; reports: (Pick<Report, 'startedAt' | 'packages'> & { run: string })[] } {
  const files = expandGlob(pattern).filter(exists);
  if (files.length === 0) warn(`--timings matches no file (${displayPath(pattern)}), so packages are spread evenly`);
  const reports = files.flatMap((file) => {
    try {
      const { startedAt, packages, leg } = readReport(file);
      return [{ startedAt, packages, run: leg?.plan ?? file }];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warn(`--timings leaves a file out: ${error.message}`);
      return [];
    }
  });
  return { files, reports };
}
