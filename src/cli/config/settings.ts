import path from 'node:path';
import type { Environment, Options, Rules, Settings } from '../../shared/model/settings.js';
import { displayPath, exists, foldersUpFrom, pathInside, readText } from '../../shared/system/files.js';
import { messageOf, suggest, UserError } from '../../shared/util/errors.js';
import { shorten } from '../../shared/util/text.js';
import { type GivenOption, noRules, OPTION_NAMES, OPTIONS, variableOf } from './options.js';

export const CONFIG_NAMES = ['.gotriage.yml', '.gotriage.yaml'];
const MAX_CONFIG_MEGABYTES = 1;

interface SettingsRequest {
  flags: GivenOption[];
  env: Environment;
  /** Where the search for a configuration file starts and ends. */
  dir: string;
  root: string;
}

/** Flag beats environment beats file beats default. */
export async function loadSettings({ flags, env, dir, root }: SettingsRequest): Promise<Settings> {
  const variables = OPTION_NAMES.flatMap((name) => {
    const text = env[variableOf(name)]?.trim();
    return text ? [{ name, text, origin: variableOf(name) }] : [];
  });
  const named = [...variables, ...flags].findLast(({ name }) => name === 'config');
  const configFile = named ? path.resolve(named.text) : findConfigFile(dir, root);
  const file = configFile === null ? null : await readConfigFile(configFile);
  const defaults = Object.fromEntries(OPTION_NAMES.map((name) => [name, OPTIONS[name].default])) as unknown as Options;
  const settings: Settings = {
    options: defaults,
    sources: {},
    origins: {},
    rules: file?.rules ?? noRules(),
    configFile,
  };
  apply(settings, file?.options ?? [], 'file', path.dirname(configFile ?? ''));
  apply(settings, variables, 'environment', '.');
  apply(settings, flags, 'flag', '.');
  chooseEffort(settings);
  return settings;
}

/** --quick and --thorough exclude each other, so the one from the stronger source stands. */
function chooseEffort({ options, sources, origins }: Settings): void {
  if (!options.quick || !options.thorough) return;
  if (sources.quick === sources.thorough) {
    throw new UserError(`${origins.quick} and ${origins.thorough} ask for opposite things; give one`);
  }
  const isQuickStronger = sources.quick === 'flag' || sources.thorough === 'file';
  options[isQuickStronger ? 'thorough' : 'quick'] = false;
}

/** Variables with our prefix may be the user's own, so a near miss is only a warning. */
export function misspeltVariables(env: Environment): string[] {
  return Object.keys(env).flatMap((variable) => {
    const near = /^GOTRIAGE_/i.test(variable) && suggest(variable.slice('GOTRIAGE_'.length), OPTION_NAMES);
    return near && variableOf(near) !== variable
      ? [`${variable} is not an option; did you mean ${variableOf(near)}?`]
      : [];
  });
}

function findConfigFile(dir: string, root: string): string | null {
  for (const folder of foldersUpFrom(dir).filter((candidate) => pathInside(root, candidate))) {
    const [first, second] = CONFIG_NAMES.map((name) => path.join(folder, name)).filter(exists);
    if (first && second) throw new UserError(`both ${displayPath(first)} and ${displayPath(second)} exist; keep one`);
    if (first) return first;
  }
  return null;
}

async function readConfigFile(file: string): Promise<{ options: GivenOption[]; rules: Rules }> {
  const text = readText(file, MAX_CONFIG_MEGABYTES);
  // Loading the YAML parser is the larger part of a cached run's overhead.
  if (!/^[ \t]*[^\s#]/m.test(text)) return { options: [], rules: noRules() };
  const { parseConfig } = await import('./config-file.js');
  return parseConfig(text, displayPath(file));
}

function apply(
  { options, sources, origins }: Settings,
  given: GivenOption[],
  source: 'flag' | 'environment' | 'file',
  dir: string,
): void {
  for (const { name, text, origin } of given) {
    try {
      const value = OPTIONS[name].parse(text);
      Object.assign(options, { [name]: OPTIONS[name].isPath ? path.resolve(dir, text) : value });
      sources[name] = source;
      origins[name] = origin;
    } catch (error) {
      throw new UserError(`${origin}: "${shorten(text, 80)}" must be ${messageOf(error)}`);
    }
  }
  // Each contradicts its negation, so the stronger source wins.
  for (const name of ['base', 'history'] as const) {
    const negation = `no-${name}` as const;
    const isSet = sources[name] === source;
    const isNegated = sources[negation] === source && options[negation];
    if (isSet && isNegated) throw new UserError(`${name} and ${negation} are both set by ${source}; choose one`);
    if (isSet) options[negation] = false;
    if (isNegated) options[name] = null;
  }
}
