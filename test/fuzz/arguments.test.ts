import { expect } from 'vitest';
import { runProgram } from '../../src/cli/program.js';
import { splitArguments } from '../../src/cli/split-arguments.js';
import { OPTION_NAMES, OPTIONS } from '../../src/cli/config/options.js';
import { InvalidValue } from '../../src/cli/config/values.js';
import { parseGoArguments } from '../../src/go/arguments.js';
import { firstPassCommand, reproduceWords, stepCommand } from '../../src/go/command-line.js';
import { UserError } from '../../src/shared/util/errors.js';
import { fuzz, mutations } from './fuzz.js';

// A line is a word, so that the edits of lines move whole words.
const SAMPLES = [
  '--rerun-failed=3 -race -run TestA/b|(c|d) -count=2 ./a/... ./b --base main --report out.json',
  '-C sub -v -tags=a,b ./... -update -golden x -args -test.run=^A$ -test.v -- rest',
  'merge --plan plan.json legs/*.json --fail-on=flaky,inherited',
  'select --touched=direct --why -skip [a/b] . --thorough-budget=1m30s --shard=1/2',
  'help plan',
].map((line) => `${line.replaceAll(' ', '\n')}\n`);
const WORDS = [
  ...'-=.|/([\\',
  ...['--', '-args', '-run', '-test.run', '-C', '-h', '--version', '__proto__', '--constructor', './...'].map(
    (word) => `\n${word}\n`,
  ),
  ...OPTION_NAMES.map((name) => `\n--${name}\n`),
];

fuzz('a command line is refused, or Go gets every word that is not ours', mutations(SAMPLES, WORDS), (text) => {
  const argv = text.split('\n').slice(0, -1);
  try {
    const { ours, words } = splitArguments(argv);
    const options = runProgram(ours, (_, given) => given, { columns: 80, write: () => {} });
    for (const { name, text: value } of options ?? []) OPTIONS[name].parse(value);
    if (ours.includes('--help')) return;
    const isValue = new Set(ours.map((word) => word.slice(word.indexOf('=') + 1)));
    const given = new Set(words);
    const lost = argv.slice(2).filter((word) => !word.startsWith('-') && !isValue.has(word) && !given.has(word));
    expect(lost).toEqual([]);

    const args = parseGoArguments(words);
    const again = parseGoArguments(firstPassCommand(args, 'json').slice(1));
    expect(again.packages).toEqual(args.packages);
    const flags = { args, inherited: [], seed: null };
    stepCommand(flags, { tests: ['TestA'], skip: ['TestA/b'], mode: 'json', coverProfile: null, outputDir: '.' }, [
      '.',
    ]);
    reproduceWords(flags, ['TestA'], 1);
  } catch (error) {
    if (!(error instanceof UserError || error instanceof InvalidValue)) throw error;
  }
});
