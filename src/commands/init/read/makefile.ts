import { unique } from '../../../shared/util/collections.js';
import { markUnknown, unquote } from './shell.js';

// Reads a makefile without running make, since even `make -n` runs its $(shell ...) calls.

/** In the order in which make looks for them. */
export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

export interface Rule {
  needs: string[];
  recipe: string[];
  /** Its own variables, as the lines that set them. */
  assignments: string[];
  isConditional: boolean;
}

export interface Makefile {
  /** Null if only make can tell the value. */
  values: Map<string, string | null>;
  exported: Set<string>;
  /** Those of the command line, which only `override` can change. */
  fixed: Set<string>;
  rules: Map<string, Rule>;
  /** The text of its `define` blocks, from which $(eval ...) can make rules. */
  templates: string;
  /** Lines that may change any recipe. */
  unread: string[];
}

const ASSIGNMENT = /^((?:export\s+|override\s+)*)([\w.-]+)\s*(:{0,3}|[?+!])=\s*(.*)$/s;
/** A colon inside a reference, as in $(warning not found: x), makes no rule. */
const RULE = /^((?:[^:$]|\$[^(]|\$\((?:[^()]|\([^()]*\))*\))+)::?([^;]*)(?:;(.*))?$/s;
const MOST_DEPTH = 10;
const MOST_LENGTH = 100_000;

/** What make knows before its first line. It passes the environment's variables on, also once they are changed. */
export function startMakefile(variables: string[], given: string[]): Makefile {
  const fixed = given.map((word) => word.split(/=(.*)/s, 2) as [string, string]);
  const values = new Map<string, string | null>([
    ...variables.map((name) => [name, fromEnvironment(name)] as const),
    ...fixed.map(([name, value]) => [name, unquote(value).replaceAll('$', '$$$$')] as const),
  ]);
  const names = new Set(fixed.map(([name]) => name));
  return { values, exported: new Set(variables), fixed: names, rules: new Map(), templates: '', unread: [] };
}

export function fromEnvironment(name: string): string {
  return `$\${${name}}`;
}

export function listOwnVariables({ assignments }: Rule): string[] {
  return unique(assignments.flatMap((line) => ASSIGNMENT.exec(line)?.[2] ?? []));
}

export function parseMakefile(
  text: string,
  makefile: Makefile,
  readIncluded: (file: string) => string | null,
  depth: number,
): void {
  const lines = text
    .replace(/^\ufeff/, '')
    .replace(/\r\n/g, '\n')
    .replace(/[ \t]?\\\n[ \t]*/g, ' ')
    .split('\n');
  let current: Rule[] = [];
  let conditions = 0;
  let isInDefine = false;
  for (const whole of lines) {
    const line = whole.replace(/(?<!\\)#.*/, '').trim();
    if (isInDefine) {
      isInDefine = line !== 'endef';
      makefile.templates += `${whole}\n`;
    } else if (whole.startsWith('\t') && current.length > 0) {
      for (const rule of current) {
        rule.recipe.push(whole);
        rule.isConditional ||= conditions > 0;
      }
    } else if (/^(ifn?eq|ifn?def|else|endif)\b/.test(line)) {
      conditions += line.startsWith('if') ? 1 : line.startsWith('endif') ? -1 : 0;
    } else if (/^(export\s+|override\s+)*define\s/.test(line)) {
      isInDefine = true;
      makefile.values.set(/define\s+([^\s:=+?]*)/.exec(line)?.[1] ?? '', null);
    } else if (/^[-s]?include\s/.test(line)) {
      for (const file of expand(line, makefile, 0).split(/\s+/).slice(1)) {
        const included = depth < MOST_DEPTH && conditions === 0 ? readIncluded(file) : null;
        if (included !== null) parseMakefile(included, makefile, readIncluded, depth + 1);
        else if (!makefile.unread.includes(line)) makefile.unread.push(line);
      }
    } else if (assign(line, makefile, conditions > 0)) {
      current = [];
    } else if (/^export\s+[\w\s]+$/.test(line)) {
      for (const name of line.split(/\s+/).slice(1)) makefile.exported.add(name);
    } else if (/^(unexport\b|export\b|\$[({]eval\b|\.(EXPORT_ALL_VARIABLES|ONESHELL|RECIPEPREFIX)\b)/.test(line)) {
      makefile.unread.push(line);
    } else if (line !== '') {
      current = addRules(line, makefile, conditions > 0);
    }
  }
}

function addRules(line: string, makefile: Makefile, isConditional: boolean): Rule[] {
  const { rules } = makefile;
  const expandWords = (text: string): string[] =>
    expand(text, makefile, 0)
      .split(/\s+(?![^«]*»)/)
      .filter(Boolean);
  const [, names = '', after = '', recipe] = RULE.exec(line) ?? [];
  return expandWords(names).map((name) => {
    const rule = rules.get(name) ?? { needs: [], recipe: [], assignments: [], isConditional };
    rules.set(name, rule);
    rule.isConditional ||= isConditional;
    if (ASSIGNMENT.test(after.trim())) rule.assignments.push(after.trim());
    else rule.needs.push(...expandWords(after.replace('|', ' ')));
    if (recipe !== undefined) rule.recipe.push(recipe);
    return rule;
  });
}

/** False if the line is no assignment. */
export function assign(line: string, makefile: Makefile, isConditional: boolean): boolean {
  const [, keywords = '', name, operator = '', text = ''] = ASSIGNMENT.exec(line) ?? [];
  if (name === undefined) return false;
  const { values, exported, fixed } = makefile;
  const old = values.get(name);
  if (keywords.includes('export')) exported.add(name);
  if (keywords.includes('override')) fixed.delete(name);
  if (fixed.has(name) || (operator === '?' && old !== undefined)) return true;
  if (isConditional || operator === '!' || (operator === '+' && old === null)) values.set(name, null);
  else if (operator.startsWith(':')) values.set(name, expand(text, makefile, 0).replaceAll('$', '$$$$'));
  else values.set(name, operator === '+' && old ? `${old} ${text}` : text);
  return true;
}

/** Make's text as the shell's. A variable that the makefile does not set comes from the environment. */
export function expand(text: string, makefile: Makefile, depth: number): string {
  const reference = /«[^»]*»|\$(?:\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)|\{([^{}]*)\}|(.))/gs;
  let length = 0;
  return text.replace(reference, (whole, round?: string, curly?: string, single?: string) => {
    const name = round ?? curly ?? single;
    if (name === undefined) return whole;
    const value = depth < MOST_DEPTH && length < MOST_LENGTH ? expandReference(name, makefile, depth + 1) : null;
    length += value?.length ?? 0;
    return value ?? markUnknown(whole);
  });
}

function expandReference(name: string, makefile: Makefile, depth: number): string | null {
  if (name === '$') return '$';
  if (name === 'MAKE') return 'make';
  if (/^(info|warning) /.test(name)) return '';
  if (name.startsWith('shell ')) return `$(${expand(name.slice('shell '.length), makefile, depth)})`;
  const value = makefile.values.get(name);
  if (value !== undefined) return value === null ? null : expand(value, makefile, depth);
  const isFromEnvironment = /^[A-Za-z_]\w*$/.test(name) && !/^(MAKE|CURDIR$|RM$|CC$|CXX$)/.test(name);
  return isFromEnvironment && makefile.unread.length === 0 ? `\${${name}}` : null;
}
