import { joinPath } from '../../../shared/util/posix-path.js';
import { asFields, asList, asText, type Expansion, type Fields, isFields, type ScriptPlace } from '../model.js';
import { hasExpansion, isAssignment, markUnknown, quoteValue, unquote } from './shell.js';
import { parseFields } from './yaml.js';

/** In the order in which Task looks for them. */
export const TASKFILES = ['', '.dist'].flatMap((dist) =>
  ['yml', 'yaml'].flatMap((ending) => [`Taskfile${dist}.${ending}`, `taskfile${dist}.${ending}`]),
);

/** The keys that are read below, and those that change nothing about what runs in a fresh checkout. */
const FILE_KEYS = ['tasks', 'vars', 'env', 'version', 'includes', 'output', 'silent', 'method', 'run', 'interval'];
const TASK_KEYS =
  'cmd cmds deps vars env dir desc summary aliases label silent sources generates method run internal'.split(' ');
/** {{.NAME}}, {{default "x" .NAME}} and {{.NAME | default "x"}}. */
const TEMPLATE = /^\{\{\s*(?:default "([^"\\]*)" +)?\.(\w+)(?: *\| *default "([^"\\]*)")?\s*\}\}$/;

/** The scripts that `task WORDS` runs in `dir`. */
export function expandTask(words: string[], dir: string, place: ScriptPlace): Expansion {
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  const own = words
    .slice(0, end)
    .filter(
      (word, at) => ![word, words[at - 1]].some((flag) => /^(-o|--output(-group-(begin|end))?)$/.test(flag ?? '')),
    )
    .filter((word) => !/^(-[vsf]|--(verbose|silent|force|output\S*=.*))$/.test(word));
  const names = own.filter((word) => !isAssignment(word));
  const given = own.filter(isAssignment);
  const odd = names.find((word) => word.startsWith('-') || hasExpansion(word));
  if (odd !== undefined) return { why: `init cannot follow task with ${odd}` };
  if (names.length > 1) {
    return {
      state: [],
      scripts: names.map((name) => ['task', name, ...given, ...words.slice(end)].join(' ')),
      lost: [],
    };
  }
  const text = TASKFILES.map((name) => place.readFile(joinPath(dir, name))).find((found) => found !== null);
  const file = text === undefined ? `there is none in ${dir}` : parseFields(text);
  if (typeof file === 'string') return { why: `init cannot read the Taskfile: ${file}` };
  const name = unquote(names[0] ?? 'default');
  const tasks = asFields(file.tasks);
  const found = tasks[name] ?? Object.values(tasks).find((task) => asList(asFields(task).aliases).includes(name));
  if (found === undefined) return { why: `init finds no task ${name} in the Taskfile` };

  const task: Fields = isFields(found) ? found : { cmds: found };
  const values = new Map(place.variables.map((variable) => [variable, `\${${variable}}`]));
  values.set('CLI_ARGS', words.slice(end + 1).join(' '));
  // Each variable sees those before it, and so can give its own name a default. A given one takes the file's place.
  const overrides = Object.fromEntries(given.map((word) => unquote(word).split(/=(.*)/s, 2) as [string, string]));
  for (const [variable, value] of [
    ...Object.entries({ ...asFields(file.vars), ...overrides }),
    ...Object.entries(asFields(task.vars)),
  ]) {
    values.set(variable, fillValue(value, values));
  }
  const lost = [
    ...Object.keys(file).flatMap((key) => (FILE_KEYS.includes(key) ? [] : `the Taskfile's ${key}`)),
    ...Object.keys(task).flatMap((key) => (TASK_KEYS.includes(key) ? [] : `the ${key} of task ${name}`)),
  ];
  const steps = [
    ...asList(task.deps).map((dep) => (typeof dep === 'string' ? { task: dep } : dep)),
    ...asList(task.cmds ?? task.cmd),
  ];
  const enter = task.dir === undefined ? '' : `cd ${quoteValue(fill(asText(task.dir), values))}\n`;
  const scripts = steps.flatMap((step) => {
    const { cmd, task: called, silent: _silent, ...others } = isFields(step) ? step : ({ cmd: step } as Fields);
    if (Object.keys(others).length > 0) return markUnknown(asText(step));
    return called === undefined
      ? enter + fill(asText(cmd), values)
      : ['task', fill(asText(called), values), ...given].join(' ');
  });
  // Task leaves a variable alone that the job has set.
  const state = Object.entries({ ...asFields(file.env), ...asFields(task.env) })
    .filter(([variable]) => !place.variables.includes(variable))
    .map(([variable, value]) => `export ${variable}=${quoteValue(fillValue(value, values))}`);
  return { state, scripts, lost };
}

/** Any other template than TEMPLATE is unknown. */
function fill(text: string, values: Map<string, string>): string {
  return text.replace(/(?<!\$)\{\{.*?\}\}/g, (whole) => {
    const [, before, name = '', fallback = before] = TEMPLATE.exec(whole) ?? [];
    const own = values.get(name);
    if (own === `\${${name}}` && fallback) return `\${${name}:-${fallback}}`;
    const value = fallback === undefined ? own : own || fallback;
    return value === undefined || value.includes('«') ? markUnknown(whole) : value;
  });
}

function fillValue(value: unknown, values: Map<string, string>): string {
  if (typeof value !== 'object' || value === null) return fill(asText(value), values);
  const { sh } = asFields(value);
  return typeof sh === 'string' ? `$(${fill(sh.trim(), values)})` : markUnknown(asText(value));
}
