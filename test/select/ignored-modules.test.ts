import { execaSync } from 'execa';
import { expect } from 'vitest';
import { test } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';
import { MODULE_FILES } from '../support/sandbox.mjs';

const DIRS = ['web/deep', 'a/web', 'a/gen/x', 'generated'];

// The directive is new in Go 1.25.
const knowsIgnore = Number(/go1\.(\d+)/.exec(execaSync('go', ['version']).stdout)[1]) >= 25;

test.runIf(knowsIgnore)(
  "a module below a folder that go.mod's ignore names is tested only from inside it",
  async ({ repo }) => {
    const modules = DIRS.map((dir) => ({
      [`${dir}/go.mod`]: `module example.com/${dir}\n`,
      [`${dir}/x_test.go`]: 'package x\n\nimport "testing"\n\nfunc TestX(t *testing.T) {}\n',
    }));
    const goMod = `${MODULE_FILES['go.mod']}\r\nignore (\r\n\t./web/\r\n\t"gen" // generated\r\n)\r\n`;
    repo.withChange({ 'go.mod': goMod, ...goTests('a', { TestA: '' }) }, Object.assign({}, ...modules));
    const select = async (cwd) =>
      (await repo.run(['select'], { cwd })).stdout.match(/^example.com\/(?!m\/).*/gm).sort();
    expect(await select('.')).toEqual(['example.com/a/web', 'example.com/generated']);
    expect(await select('web/deep')).toContain('example.com/web/deep');
    expect((await repo.run(['./...'])).stdout).toContain('leaves out the nested modules a/web and generated;');
  },
);
