import { expect, test } from 'vitest';
import { changedTests, testMainIn } from '../../../src/go/source/test-functions.js';

const A = 'func TestA(t *testing.T) { help() }\n';
const B = 'func TestB(t *testing.T) { _ = 1; t.Run("", nil) }\n';
const example = (output) => `func ExampleA() {\n\tprint(1)\n\t// Output:\n\t// ${output}\n}\n`;
const around = (rest, before, after) => [[A + B + rest + before], [A + B + rest + after]];

test.for([
  ['a new test', [A], [A + B], { added: ['TestB'] }],
  ['an edited test', [A + B], [A + B.replace('1', '2')], { edited: ['TestB'] }],
  ['a moved, reformatted and commented test', [A + B], [B, A.replace('{ ', '{ // Why.\n')], {}],
  ['a deleted test', [A + B], [A], { removesTests: true }],
  ['the output of an example', [example(1)], [example(2)], { edited: ['ExampleA'] }],
  ['one of two tests of one name', [A, A], [A, A.replace('help', 'other')], { edited: ['TestA'] }],
  [
    'data behind a helper',
    ...around('func help() { help(); use(n) }\n', 'var n = 1', 'var n = 2'),
    { affected: ['TestA'] },
  ],
  ['a helper that is gone', ...around('', 'func help() {}', ''), { affected: ['TestA'] }],
  ['another line of a group', ...around('', 'var (help = f; n = 1)', 'var (help = f; n = 2)'), {}],
  ['a blank variable', ...around('', '', 'var _ = 1'), {}],
  [
    'a method of a used type',
    ...around('type fake int\nfunc help() { use(fake(0)) }\n', '', 'func (f *fake) Run() {}'),
    { affected: ['TestA'] },
  ],
  [
    'a method of a type from outside the tests',
    ...around('func help() { New().reset() }\n', 'func (s S) reset() {}', 'func (s S) reset() { n++ }'),
    { affected: ['TestA'] },
  ],
  [
    'an import of the same name',
    [A + B, 'import "math/rand"\nvar help = rand.Int'],
    [A + B, 'import "math/rand/v2"\nvar help = rand.Int'],
    { affected: ['TestA'] },
  ],
  ['a build constraint', [`//go:build e2e\n\npackage p\n${A}`], [`package p\n${A}`], { affected: ['TestA'] }],
])('%s', ([, before, after, wanted]) => {
  expect(changedTests(before, after)).toEqual({ added: [], edited: [], affected: [], ...wanted });
});

test('a file that cannot be read, on either side, makes the answer unknown', () => {
  expect([changedTests([A, '{'], [A]), changedTests([A], [A, '"'])]).toEqual(['unknown', 'unknown']);
});

const TEST = 'package p\nfunc TestA(t *testing.T) {}';
const main = (body, parameter = 'm *testing.M', imports = '"os"') =>
  `package p\nimport ${imports}\nfunc TestMain(${parameter}) {\n${body}\n}\n`;

test.for([
  ['os.Exit(m.Run())', 'ordinary'],
  ['setUp("defer")\nm.Run() // then check()', 'ordinary'],
  ['code := m.Run()\n\nos.Exit(code)', 'ordinary'],
  ['code := m.Run()\ntearDown()\nos.Exit(code)', 'checks'],
  ['code := m.Run()\nos.Exit(other)', 'checks'],
  ['m.Run()\ncheck()', 'checks'],
  ['defer check()\nm.Run()', 'checks'],
  ['os.Exit(check(m.Run()))', 'checks'],
  ['os.Exit(m.Run() + leaks())', 'checks'],
  ['goleak.VerifyTestMain(m)', 'checks'],
  ['if strict { verify(m) }\nos.Exit(m.Run())', 'checks'],
  ['for range 2 {\nm.Run()\n}', 'checks'],
  ['os := checker{}\nos.Exit(m.Run())', 'checks'],
  ['// m.Run()\nprintln("m")', 'idle'],
  ['m.Run("', 'unknown'],
])('%j is %s', ([body, wanted]) => expect(testMainIn([TEST, main(body)])).toBe(wanted));

test.for([
  ['no TestMain', [TEST, '// func TestMain(m *testing.M) {}'], 'none'],
  ['a test that is named TestMain', [main('', 't *testing.T')], 'none'],
  ['an unnamed parameter', [TEST, main('', '*testing.M')], 'idle'],
  ['nothing to run', [main('')], 'checks'],
  ['another package named os', [main('os.Exit(m.Run())', undefined, '"example.com/os"')], 'checks'],
  ['one of two that checks', [TEST, main('m.Run()'), main('verify(m)')], 'checks'],
])('%s', ([, sources, wanted]) => expect(testMainIn(sources)).toBe(wanted));
