import { goRegex } from '../../go/regex.js';
import type { Quarantine, TestRule } from '../../shared/model/verdict.js';
import { messageOf } from '../../shared/util/errors.js';
import { isoDate, shorten } from '../../shared/util/text.js';
import { OPTIONS } from './options.js';
import { InvalidValue, type ValueParser } from './values.js';
import type { Entry, Value, YamlReader } from './yaml-reader.js';

const RULE_KEYS = ['package', 'test', 'rerun-failed', 'rerun-delay', 'timeout', 'quarantine'] as const;
const QUARANTINE_KEYS = ['until', 'owner', 'reason', 'match'] as const;
/** Left empty by a slip, each would make a rule cover more than was meant. */
const NARROWING_KEYS = ['package', 'test', 'match'];

export function readTestRules(yaml: YamlReader, node: Value): TestRule[] {
  const items = yaml.items(node) ?? yaml.fail(node, 'tests must be a list of rules, each starting with "- package:"');
  return items.map((item) => {
    const rule: TestRule = { package: null, test: null, origin: yaml.where(item) };
    for (const field of readFields(yaml, item, 'a rule of tests', RULE_KEYS)) {
      if (field.key === 'package') rule.package = yaml.text(field.value, field.key);
      else if (field.key === 'test') rule.test = readValue(yaml, field, testName);
      else if (field.key === 'rerun-failed') rule.reruns = readValue(yaml, field, OPTIONS[field.key].parse);
      else if (field.key === 'rerun-delay') rule.delay = readValue(yaml, field, OPTIONS[field.key].parse);
      else if (field.key === 'timeout') rule.timeout = readValue(yaml, field, OPTIONS['test-timeout'].parse);
      else rule.quarantine = readQuarantine(yaml, field);
    }
    if (rule.package === null && rule.test === null) yaml.fail(item, 'a rule needs a package or a test');
    if ((rule.reruns ?? rule.delay ?? rule.timeout ?? rule.quarantine) === undefined) {
      yaml.fail(item, 'this rule sets nothing; give it rerun-failed, rerun-delay, timeout or quarantine');
    }
    return rule;
  });
}

function readQuarantine(yaml: YamlReader, { at, value }: Entry): Quarantine {
  const refuse = (): never =>
    yaml.fail(at, 'a quarantine needs until and owner, as in { until: 2027-02-01, owner: "@shop/storage" }');
  if (yaml.isText(value)) refuse();
  const parsers = { until: date, owner: String, reason: String, match: regex };
  const fields = readFields(yaml, value, 'a quarantine', QUARANTINE_KEYS);
  const { until, owner, ...rest }: Partial<Quarantine> = Object.fromEntries(
    fields.map((field) => [field.key, readValue(yaml, field, parsers[field.key])]),
  );
  return until && owner ? { until, owner, ...rest } : refuse();
}

function readFields<Key extends string>(
  yaml: YamlReader,
  node: Value,
  what: string,
  keys: readonly Key[],
): (Entry & { key: Key })[] {
  const fields = yaml.fields(node, what, keys);
  for (const { key, at, value } of yaml.entries(node, what)) {
    if (NARROWING_KEYS.includes(key.toLowerCase()) && (yaml.isEmpty(value) || yaml.text(value, key) === '')) {
      yaml.fail(at, `${key} is empty; give it a value, or leave it out`);
    }
  }
  return fields;
}

function readValue<Parsed>(yaml: YamlReader, { key, at, value }: Entry, parse: ValueParser<Parsed>): Parsed {
  const text = yaml.text(value, key);
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof InvalidValue)) throw error;
    return yaml.fail(at, `${key}: "${shorten(text, 80)}" must be ${error.message}`);
  }
}

/** Go prints a subtest's spaces as underscores. */
function testName(text: string): string {
  if (/^[\p{L}\p{N}_]+(\/.*[^/])?$/u.test(text)) return text.replace(/\s/g, '_');
  throw new InvalidValue("a test's name, such as TestUpload or TestUpload/large, and not a pattern");
}

function date(text: string): string {
  const time = Date.parse(`${text}T00:00:00Z`);
  if (/^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(time) && isoDate(time) === text) return text;
  throw new InvalidValue('a date, such as 2027-02-01');
}

function regex(text: string): string {
  try {
    goRegex(text);
    return text;
  } catch (error) {
    throw new InvalidValue(`a regular expression (${messageOf(error)})`);
  }
}
