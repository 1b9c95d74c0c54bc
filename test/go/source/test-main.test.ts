import { expect, test } from 'vitest';
import { testMainIn } from '../../../src/go/source/test-functions.js';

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
