import type { Report } from '../../shared/model/report.js';
import { groupBy } from '../../shared/util/collections.js';
import type { Masker } from '../../shared/util/mask.js';

/**
 * These hold our own words, or come from the repository, and programs look things up by them. Every other field is
 * masked, so a new one is safe until it is listed.
 */
const UNMASKED = new Set(
  `package dir file module chain standalone owners sha commit plan cause verdict shownAs colour outcome side purpose change
  atBase mode interrupted gotriageVersion`.split(/\s+/),
);

/** Any plain data, with the secrets in its text masked. Only what holds one is copied, since a run can have a million tests. */
export function maskData<Data>(data: Data, masker: Masker): Data {
  if (typeof data === 'string') return masker.mask(data) as Data;
  if (typeof data !== 'object' || data === null) return data;
  if (Array.isArray(data)) {
    const items = data.map((item: unknown) => maskData(item, masker));
    return items.some((item, at) => item !== data[at]) ? (items as Data) : data;
  }
  let copy = data;
  for (const key in data) {
    const masked = UNMASKED.has(key) && isText(data[key]) ? data[key] : maskData(data[key], masker);
    if (masked !== data[key]) copy = { ...copy, [key]: masked };
  }
  return copy;
}

function isText(value: unknown): boolean {
  return typeof value === 'string' || (Array.isArray(value) && typeof value[0] === 'string');
}

/** Tests whose names differ only in a secret stay apart: the second gets "#01", as in Go. */
export function maskReport<Own extends Pick<Report, 'findings' | 'packages'>>(report: Own, masker: Masker): Own {
  const masked = maskData(report, masker);
  if (masked === report) return report;
  const rows = masked.packages.flatMap(({ package: name, tests }, at) =>
    tests.map((row, index) => ({
      package: name,
      before: report.packages[at]?.tests[index]?.name,
      after: row.name,
      rename: (own: string): void => void (row.name = own),
    })),
  );
  const findings = masked.findings.map((finding, at) => ({
    package: finding.package,
    before: report.findings[at]?.test,
    after: finding.test,
    rename: (own: string): void => void (finding.test = own),
  }));
  const changed = [...rows, ...findings].filter(({ before, after }) => before !== after);
  for (const tests of groupBy(changed, (test) => test.package).values()) {
    const names = numberNamesakes(
      tests.map(({ before }) => before ?? ''),
      masker,
    );
    for (const { before, rename } of tests) rename(names.get(before ?? '') ?? '');
  }
  return masked;
}

/** `names` are in the order in which the tests started, so a parent comes first and passes its number on. */
function numberNamesakes(names: string[], masker: Masker): Map<string, string> {
  const given = new Map<string, string>();
  const uses = new Map<string, number>();
  for (const name of new Set(names)) {
    const plain = masker.mask(name);
    const parent = Array.from(name.matchAll(/\//g), ({ index }) => name.slice(0, index)).findLast((one) =>
      given.has(one),
    );
    const stem = parent === undefined ? '' : masker.mask(parent);
    const own = parent !== undefined && plain.startsWith(stem) ? given.get(parent) + plain.slice(stem.length) : plain;
    const earlier = uses.get(own) ?? 0;
    uses.set(own, earlier + 1);
    given.set(name, earlier === 0 ? own : `${own}#${String(earlier).padStart(2, '0')}`);
  }
  return given;
}
