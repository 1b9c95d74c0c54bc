import { joinPath } from '../../../shared/util/posix-path.js';
import type { Expansion, ScriptPlace } from '../model.js';
import {
  assign,
  expand,
  fromEnvironment,
  listOwnVariables,
  type Makefile,
  MAKEFILES,
  parseMakefile,
  type Rule,
  startMakefile,
} from './makefile.js';
import { findUnknown, hasExpansion, isAssignment, quoteValue, unquote } from './shell.js';

/** The scripts that `make WORDS` runs in `from`. */
export function expandMake(words: string[], from: string, place: ScriptPlace): Expansion {
  const at = words.indexOf('-C');
  const chdir = at < 0 ? undefined : words[at + 1];
  const rest = (at < 0 ? words : words.toSpliced(at, 2)).filter(
    (word) => !/^(-s|-k|-j\d*|--no-print-directory)$/.test(word),
  );
  const targets = rest.filter((word) => !isAssignment(word));
  const odd = [chdir ?? '', ...targets].find((word) => word.startsWith('-') || hasExpansion(word));
  if (odd !== undefined) return { why: `init cannot follow make with ${odd}` };
  const dir = joinPath(from, unquote(chdir ?? '.'));
  const text = MAKEFILES.map((name) => place.readFile(joinPath(dir, name))).find((found) => found !== null);
  if (text === undefined) return { why: `there is no makefile in ${dir}` };

  const given = rest.filter(isAssignment);
  const state = [...(chdir === undefined ? [] : [`cd ${chdir}`]), ...given.map((word) => `export ${word}`)];
  if (targets.length > 1) {
    return { state, scripts: targets.map((target) => ['make', target, ...given].join(' ')), lost: [] };
  }
  const makefile = startMakefile(place.variables, given);
  parseMakefile(text, makefile, (file) => place.readFile(joinPath(dir, file)), 0);
  const expansion = expandTarget(unquote(targets[0] ?? findDefaultGoal(makefile)), given, makefile);
  return 'why' in expansion ? expansion : { ...expansion, state: [...state, ...expansion.state] };
}

function findDefaultGoal(makefile: Makefile): string {
  if (makefile.values.has('.DEFAULT_GOAL')) return expand('$(.DEFAULT_GOAL)', makefile, 0);
  return [...makefile.rules.keys()].find((name) => !/^\.|%/.test(name)) ?? '';
}

function expandTarget(target: string, given: string[], makefile: Makefile): Expansion {
  const { rules, values, fixed, templates } = makefile;
  const rule = rules.get(target);
  if (!rule) return { why: `init finds no target ${target} in the makefile` };
  const isInTemplate = templates.split(/\s+/).some((word) => word.replace(/:+$/, ':') === `${target}:`);
  if (rule.isConditional || isInTemplate || isSetAgainBelow(rule, makefile)) {
    const own = templates.split('\n').filter((line) => line.trim().startsWith(`${target}:`));
    const test = /\bgo test\b.*/.exec([...own, ...rule.recipe].join('\n'))?.[0];
    return { why: `the makefile computes the target ${target}${test ? `, with \`${test.trim()}\`` : ''}` };
  }
  for (const line of rule.assignments) assign(line, makefile, false);
  values.set('@', target);
  const spell = (name: string): string => `${name}=${quoteValue(expand(`$(${name})`, makefile, 0))}`;
  const exported = [...makefile.exported].filter(
    (name) => !fixed.has(name) && values.has(name) && values.get(name) !== fromEnvironment(name),
  );
  // A target's own variables hold for its prerequisites, and those of the command line for every make below.
  const own = listOwnVariables(rule).filter((name) => !fixed.has(name));
  const unnamed = [...rules].filter(([name, { recipe }]) => findUnknown(name) !== undefined && recipe.length === 0);
  return {
    state: exported.map((name) => `export ${spell(name)}`),
    scripts: [
      ...rule.needs.map((need) => ['make', need, ...given, ...own.map(spell)].join(' ')),
      ...rule.recipe.map((line) =>
        expand(line, makefile, 0)
          .replace(/^[@+\s]+/, '')
          .replace(/^-[@\s]*(.*)/s, '$1 || true')
          .replace(/(?<=^|[;&] ?)make(?= |$)/g, () => ['make', ...given].join(' ')),
      ),
    ],
    lost: [
      ...makefile.unread.map((line) => `the makefile's \`${line}\``),
      ...unnamed.map(([name]) => `what the makefile adds to the targets ${findUnknown(name)}`),
    ],
  };
}

/** A prerequisite sets one of the rule's own variables too, which no command line can stand for. */
function isSetAgainBelow(rule: Rule, { rules }: Makefile): boolean {
  const own = listOwnVariables(rule);
  const below = new Set([rule]);
  for (const { needs } of below) for (const need of needs) below.add(rules.get(need) ?? rule);
  below.delete(rule);
  return [...below].flatMap(listOwnVariables).some((name) => own.includes(name));
}
