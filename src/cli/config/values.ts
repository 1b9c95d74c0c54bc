import { MAX_LEGS, type Shard } from '../../shared/model/selection.js';
import { suggest } from '../../shared/util/errors.js';

/** Its message finishes the sentence "it must be ...". */
export class InvalidValue extends Error {}

/** Reads an option's text, or throws InvalidValue. */
export type ValueParser<Value> = (text: string) => Value;

export function asBoolean(text: string): boolean | undefined {
  if (/^(true|1|yes|on)$/i.test(text)) return true;
  return /^(false|0|no|off)$/i.test(text) ? false : undefined;
}

export const boolean: ValueParser<boolean> = (text) => asBoolean(text) ?? refuse('true or false');

export const words: ValueParser<string> = (text) => (text === '' || text.includes('\0') ? refuse('some text') : text);

const LONGEST_LABEL = 100;

/** A comma would make it two in --labels. */
export const label: ValueParser<string> = (text) => {
  const name = text.trim().replace(/\s+/g, ' ');
  const isValid = name !== '' && name.length <= LONGEST_LABEL && !/[,\p{Cc}]/u.test(name);
  return isValid ? name : refuse(`a name of 1 to ${LONGEST_LABEL} characters, with no comma`);
};

/** An empty list would require nothing, as when a workflow's expression comes out empty. */
export const labels: ValueParser<string[]> = (text) => {
  const names = text.split(/[,\n]/).filter((name) => name.trim() !== '');
  return names.length > 0 ? names.map(label) : refuse('labels with commas between them');
};

export function wholeNumber(least: number, most: number): ValueParser<number> {
  return (text) =>
    /^\d+$/.test(text) && +text >= least && +text <= most ? +text : refuse(`a whole number from ${least} to ${most}`);
}

export function oneOf<Choice extends string>(choices: readonly Choice[]): ValueParser<Choice> {
  return (text) => {
    const near = suggest(text, choices);
    return (
      choices.find((choice) => choice === text.toLowerCase()) ??
      refuse(`one of ${choices.join(', ')}${near ? `; did you mean ${near}?` : ''}`)
    );
  };
}

export function listOfChoices<Choice extends string>(choices: readonly Choice[]): ValueParser<Choice[]> {
  return (text) =>
    /^none$/i.test(text)
      ? []
      : text
          .split(/[\s,]+/)
          .filter(Boolean)
          .map(oneOf(choices));
}

/** For an option that is switched on by "true" and off by "false", or takes a value of its own. */
export function switchOr<Value>(whenOn: Value, parse: ValueParser<Value>): ValueParser<Value | false> {
  return (text) => {
    const on = asBoolean(text);
    return on === undefined ? parse(text) : on && whenOn;
  };
}

const DAY_SECONDS = 24 * 3600;
const SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: DAY_SECONDS, w: 7 * DAY_SECONDS };

/** Go's notation, in seconds. */
export const duration: ValueParser<number> = (text) => {
  const seconds = parseSeconds(text);
  return seconds <= DAY_SECONDS ? seconds : refuse('a duration with a unit, such as 90s or 2m, of at most 24h');
};

/** A stretch of the past, in seconds. */
export const period: ValueParser<number> = (text) => {
  const seconds = parseSeconds(text);
  return seconds > 0 ? seconds : refuse('a duration with a unit, such as 36h, 14d or 2w');
};

/** NaN for anything but Go's notation, with days and weeks. */
function parseSeconds(text: string): number {
  const parts = [...text.toLowerCase().matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h|d|w) ?/gy)];
  const seconds = parts.reduce((total, [, amount, unit]) => total + Number(amount) * (SECONDS[unit ?? ''] ?? 0), 0);
  return text === '0' || (text !== '' && parts.map(([part]) => part).join('').length === text.length) ? seconds : NaN;
}

export const shard: ValueParser<Shard> = (text) => {
  const [index = 0, total = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  const valid = index >= 1 && index <= total && total <= MAX_LEGS;
  return valid ? { index, total } : refuse(`I/N, such as 1/4, where I counts from 1 and N is at most ${MAX_LEGS}`);
};

function refuse(expected: string): never {
  throw new InvalidValue(expected);
}

export function variableNames(text: string): string[] {
  const names = text.split(/[\s,]+/).filter(Boolean);
  if (names.every((name) => /^[A-Za-z_][\w.-]*$/.test(name))) return names;
  throw new InvalidValue('names of variables, such as DATABASE_URL,LICENCE');
}
