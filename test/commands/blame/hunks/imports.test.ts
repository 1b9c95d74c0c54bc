import { expect, test } from 'vitest';
import { fitImports } from '../../../../src/commands/blame/hunks/imports.js';

const file = (path, call) => `package a\n\nimport "${path}"\n\nvar x = ${call}\n`;
const versions = [file('strings', 'strings.ToUpper("x")'), file('math/rand/v2', 'rand.Int()')];

test('a file with some of its hunks gets the imports that it uses, and no line moves', () => {
  expect(fitImports(file('strings', 'rand.Int()'), versions)).toBe(
    'package a; import rand "math/rand/v2"\n\nimport  _ "strings"\n\nvar x = rand.Int()\n',
  );
  expect(versions.map((version) => fitImports(version, versions))).toEqual(versions);
});
