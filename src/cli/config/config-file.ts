import { type LegRule, MAX_LEGS } from '../../shared/model/selection.js';
import type { Rules } from '../../shared/model/settings.js';
import { type GivenOption, noRules, OPTION_NAMES, OPTIONS } from './options.js';
import { readTestRules } from './test-rules.js';
import { InvalidValue, wholeNumber } from './values.js';
import { type Value, YamlReader } from './yaml-reader.js';

const KEYS = [
  ...OPTION_NAMES.filter((name) => name !== 'config'),
  'inputs',
  'ignore',
  'policy-paths',
  'tests',
] as const;
const LEG_KEYS = ['name', 'packages', 'flags', 'shards'] as const;

export function parseConfig(text: string, label: string): { options: GivenOption[]; rules: Rules } {
  const yaml = new YamlReader(text, label);
  const options: GivenOption[] = [];
  const rules = noRules();
  for (const { key, at, value } of yaml.fields(yaml.root, 'the file', KEYS)) {
    if (key === 'ignore') {
      rules.ignore = yaml.texts(value, key);
    } else if (key === 'policy-paths') {
      rules.policyPaths = yaml.texts(value, key);
    } else if (key === 'tests') {
      rules.tests = readTestRules(yaml, value);
    } else if (key === 'inputs') {
      rules.inputs = yaml
        .entries(value, key)
        .map((entry) => ({ packages: entry.key, globs: yaml.texts(entry.value, entry.key) }));
    } else if (key === 'legs' && !yaml.isText(value)) {
      rules.legs = readLegs(yaml, value);
    } else {
      const given = Array.isArray(OPTIONS[key].default) ? yaml.texts(value, key).join(',') : yaml.text(value, key);
      options.push({ name: key, text: given, origin: `${yaml.where(at)}: ${key}` });
    }
  }
  return { options, rules };
}

/** A mapping from names to legs, or a list of legs that each have a `name`. */
function readLegs(yaml: YamlReader, node: Value): LegRule[] {
  const entries = yaml.items(node)?.map((item) => ({ key: '', at: item, value: item })) ?? yaml.entries(node, 'legs');
  if (entries.length > MAX_LEGS) yaml.fail(node, `there are more legs than the limit of ${MAX_LEGS}`);
  const legs: LegRule[] = [];
  for (const { key, at, value } of entries) {
    const leg = readLeg(yaml, key, value);
    // A leg's name becomes part of a job's, an artifact's and a cache key's.
    if (!/^\w[\w.-]{0,63}$/.test(leg.name)) yaml.fail(at, 'a leg needs a name of letters, digits, ".", "_" and "-"');
    if (legs.some(({ name }) => name.toLowerCase() === leg.name.toLowerCase())) {
      yaml.fail(at, `two legs are named ${leg.name}`);
    }
    if (leg.packages === null && leg.name !== 'rest') {
      yaml.fail(at, `leg ${leg.name} needs packages; only "rest" takes what is left`);
    }
    legs.push(leg);
  }
  return legs;
}

function readLeg(yaml: YamlReader, name: string, node: Value): LegRule {
  const leg: LegRule = { name, packages: null, flags: [], shards: 1 };
  const wordsOf = (value: Value, what: string): string[] =>
    yaml.texts(value, what).flatMap((text) => text.split(/[\s,]+/));
  if (!yaml.isEmpty(node) && (yaml.isText(node) || yaml.items(node))) return { ...leg, packages: wordsOf(node, name) };
  for (const { key, at, value } of yaml.fields(node, 'a leg', LEG_KEYS)) {
    if (key === 'name') leg.name = yaml.text(value, key);
    else if (key === 'packages') leg.packages = wordsOf(value, key);
    else if (key === 'flags') {
      leg.flags = yaml.texts(value, key).flatMap(yaml.items(value) ? splitItem : splitWords);
    } else {
      const text = yaml.text(value, key);
      try {
        leg.shards = wholeNumber(1, MAX_LEGS)(text);
      } catch (error) {
        if (!(error instanceof InvalidValue)) throw error;
        yaml.fail(at, `shards must be ${error.message}`);
      }
    }
  }
  return leg;
}

/** A list item is one word, or a flag and its value such as "-p 2". */
function splitItem(text: string): string[] {
  return /^(-[\w.-]+)\s+(.*)$/s.exec(text)?.slice(1) ?? [text];
}

function splitWords(text: string): string[] {
  return (text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}
