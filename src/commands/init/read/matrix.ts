import { MAX_LEGS } from '../../../shared/model/selection.js';
import { unique } from '../../../shared/util/collections.js';
import { asFields, asList, asText, type Fields, isFields } from '../model.js';

const LONGEST_LABEL_PART = 60;

/** The combinations that GitHub runs. Null if an expression gives them, or there are more than it allows. */
export function expandMatrix(matrix: unknown): Fields[] | null {
  if (!isFields(matrix) || !Object.values(matrix).every(Array.isArray)) return null;
  const { include, exclude, ...axes } = matrix;
  if (![...asList(include), ...asList(exclude)].every(isFields) || asText(exclude).includes('${{')) return null;
  let rows: Fields[] = Object.keys(axes).length > 0 ? [{}] : [];
  for (const [key, values] of Object.entries(axes)) {
    if (rows.length * asList(values).length > MAX_LEGS * 10) return null;
    rows = rows.flatMap((row) => asList(values).map((value) => ({ ...row, [key]: value })));
  }
  rows = rows.filter((row) => !asList(exclude).some((entry) => holds(row, entry)));
  // An entry adds its values to each combination whose own it would not change. If there is none, it is a new one.
  const added: Fields[] = [];
  for (const entry of asList(include).map(asFields)) {
    const own = Object.fromEntries(Object.entries(entry).filter(([key]) => key in axes));
    const fitting = rows.filter((row) => holds(row, own));
    for (const row of fitting) Object.assign(row, entry);
    if (fitting.length === 0) added.push(entry);
  }
  const all = [...rows, ...added];
  return all.length > 0 && all.length <= MAX_LEGS ? all : null;
}

function holds(value: unknown, part: unknown): boolean {
  if (!isFields(part)) return asText(value) === asText(part);
  return Object.entries(part).every(([key, inner]) => holds(asFields(value)[key], inner));
}

/** The first keys whose values give each row a label of its own. Null if there are none such. */
export function findLabelKeys(rows: Fields[]): string[] | null {
  const spell = (keys: string[]): string[] =>
    unique(rows.map((row) => keys.flatMap((key) => asText(valueAt(row, key)) || []).join(' ')));
  const isFit = (key: string): boolean => rows.every((row) => /^[\w.+:/=@-]*$/.test(asText(valueAt(row, key))));
  const keys: string[] = [];
  for (const key of unique(rows.flatMap((row) => listPaths(row))).filter(isFit)) {
    if (spell([...keys, key]).length > spell(keys).length) keys.push(key);
  }
  const labels = spell(keys);
  return labels.length === rows.length && labels.every(({ length }) => length <= LONGEST_LABEL_PART) ? keys : null;
}

function listPaths(row: Fields): string[] {
  return Object.entries(row)
    .filter(([key]) => /^[A-Za-z_][\w-]*$/.test(key))
    .flatMap(([key, value]) => (isFields(value) ? listPaths(value).map((path) => `${key}.${path}`) : key));
}

export function valueAt(row: Fields, path: string): unknown {
  return path.split('.').reduce<unknown>((value, key) => asFields(value)[key], row);
}

/** Fills in each ${{ matrix.KEY }}. */
export function fillRow(value: unknown, row: Fields): string {
  return asText(value).replace(/\$\{\{\s*matrix\.([\w.-]+)\s*\}\}/g, (_, path: string) => asText(valueAt(row, path)));
}

/** Whether an `if` holds in a row. Null if it depends on more than the matrix, the system and a given event. */
export function decideCondition(condition: unknown, row: Fields, runsOn: unknown, event?: string): boolean | null {
  const system = /ubuntu|linux|windows|macos/i.exec(fillRow(runsOn, row))?.[0].replace(/ubuntu/i, 'linux');
  const readValue = (text: string): string | undefined => {
    if (text === 'github.event_name') return event;
    if (text.startsWith('matrix.')) return asText(valueAt(row, text.slice('matrix.'.length))).toLowerCase();
    return (
      text === 'runner.os' ? system : (/^'(.*)'$/.exec(text)?.[1] ?? /^(true|false|[\d.]+)$/.exec(text)?.[0])
    )?.toLowerCase();
  };
  const decideTerm = (term: string): boolean | null => {
    if (/^(always\(\)|success\(\)|!\s*cancelled\(\))$/.test(term)) return true;
    const [, left = '', operator, right = ''] = /^([\w.-]+|'[^']*')\s*([!=]=)\s*([\w.-]+|'[^']*')$/.exec(term) ?? [];
    const [, not, call, whole = '', part = "''"] =
      /^(!\s*)?(?:(startsWith|contains)\()?([\w.-]+)(?:,\s*('[^']*')\))?$/.exec(term) ?? [];
    const first = readValue(operator ? left : whole);
    const second = readValue(operator ? right : part);
    if (first === undefined || second === undefined) return null;
    // GitHub takes a key that a row lacks for false.
    if (operator) return (first === second || (first === '' && right === 'false')) === (operator === '==');
    const isTrue = call
      ? call === 'contains'
        ? first.includes(second)
        : first.startsWith(second)
      : !/^(|false|0)$/.test(first);
    return isTrue !== Boolean(not);
  };
  const text = asText(condition)
    .trim()
    .replace(/^\$\{\{(.*)\}\}$/s, '$1');
  const terms = text.split('||').map((either) => either.split('&&').map((term) => decideTerm(term.trim())));
  return terms.flat().includes(null) ? null : terms.some((all) => all.every(Boolean));
}
