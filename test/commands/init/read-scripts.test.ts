import { describe, expect, test } from 'vitest';
import { spellCommand } from '../../../src/commands/init/model.js';
import { decideCondition, expandMatrix } from '../../../src/commands/init/read/matrix.js';
import { readScript } from '../../../src/commands/init/read/script.js';

/** Each part on one line: a test as the shell would run it, anything else after its kind. */
function read(script, files = {}, variables = []) {
  const place = { readFile: (file) => files[file] ?? null, dir: '.', variables, callers: [], state: [] };
  return readScript(script, place).map((part) =>
    part.kind === 'test'
      ? [...part.command.before, spellCommand(part.command)].join('; ')
      : `${part.kind}: ${part.what ?? part.script}`,
  );
}

const unread = (text) => expect.stringMatching(new RegExp(`^unread: .*${text}`, 's'));

test.for([
  ['go test', ['gotriage .']],
  ["go test -run 'A|B' \\\n  -tags=${{ matrix.tags }} ./...", ["gotriage -run 'A|B' -tags=${{ matrix.tags }} ./..."]],
  ['cd api && CGO_ENABLED=1 go test -race ./...', ['cd api; CGO_ENABLED=1 gotriage -race ./...']],
  ['go test $(go list ./... | grep -v e2e)', ['gotriage $(go list ./... | grep -v e2e)']],
  ['richgo test -v ./...', ['gotriage -v ./...']],
  ['go test -json ./... | tparse', ['gotriage ./...', 'lost: `| tparse` after the tests']],
  ['go test ./a\ngo test -race ./b', ['gotriage ./a', 'gotriage -race ./b']],
  ['gotestsum', ['gotriage ./...']],
  [
    'gotestsum -f short-verbose --junitfile j.xml --rerun-fails=3 --packages="./a ./b" -- -race -args -x',
    ['gotriage --format=testname --junitfile=j.xml --rerun-failed=3 -race ./a ./b -args -x'],
  ],
  [
    'go run gotest.tools/gotestsum@v1 --hide-summary=all -- ./...',
    ['gotriage ./...', "lost: gotestsum's --hide-summary=all"],
  ],
  ['gotestsum --raw-command -- ./run', [unread('--raw-command')]],
  ['go test -fuzz=FuzzA .', [expect.stringMatching(/^lost: .*fuzzes/)]],
  ['for m in a b; do (cd $m && go test ./...); done', [unread('more than a list')]],
  ['is-windows || export GOFLAGS=-race\ngo test ./...', [unread('more than a list')]],
  ['[ -n "$RACE" ] && export GOFLAGS=-race\ngo test ./...', [unread('more than a list')]],
  ['go test -run=Test -bench=. ./...', ['gotriage -run=Test -bench=. ./...']],
  ['go test -run=XXX -bench=. ./...', [expect.stringMatching(/^lost: .*benchmarks/)]],
  ['docker run img go test ./...', [unread('cannot see')]],
])('%s', ([script, parts]) => expect(read(script)).toEqual(parts));

describe('make test', () => {
  test.for([
    ['GO ?= go\nF := -race\nF += -short\ntest:\n\t@$(GO) test $(F) \\\n\t  ./...', ['gotriage -race -short ./...']],
    ['test: gen unit\ngen:\n\tgo generate\nunit:\n\t$(MAKE) -C api', ['setup: make gen', 'cd api; gotriage -race .']],
    ['export A = 1\ntest: T = db\ntest:\n\t$(info hi)\n\tgo test -tags=$(T)', ['export A=1; gotriage . -tags=db']],
    ['P = $(shell go list ./...)\ntest:\n\tgo test $(P)', ['gotriage $(go list ./...)']],
    ['include flags.mk\ntest:\n\tgo test $(F) ./...', ['gotriage -short ./...']],
    ['\ufeffF = -race\r\ntest:\r\n\tgo test $(F) ./...\r\n', ['gotriage -race ./...']],
    ['ifdef CI\nF = -race\nendif\ntest:\n\tgo test $(F) ./...', [unread('cannot work out \\$\\(F\\)')]],
    ['include absent.mk\ntest:\n\tgo test $(F) ./...', [unread('cannot work out')]],
    ['test::\ndefine t\n  test:: ; cd $1 && go test -race\nendef', [unread('with `go test -race`')]],
    ['test: F += -race\ntest: unit\nunit:\n\tgo test $(F) ./...', ['export F=-race; gotriage -race ./...']],
    ['test: F = -race\ntest: unit\nunit: F += -v\nunit:\n\tgo test $(F)', [unread('computes the target test')]],
    ['S = test\n$(S): db\ntest:\n\tgo test .\ndb:\n\tgo test ./db', ['gotriage ./db', 'gotriage .']],
    ['$(sort a b): db\ntest:\n\tgo test .', ['gotriage .', 'lost: what the makefile adds to the targets $(sort a b)']],
    ['$(warning no linter in $(PATH), run: get it)\ntest:\n\tgo test .', ['gotriage .']],
    ['test:\n\t$(MAKE) test', [unread('cannot see')]],
  ])('%j', ([Makefile, parts]) => {
    const files = { Makefile, 'api/Makefile': 'all:\n\tgo test -race .', 'flags.mk': 'F = -short' };
    expect(read('make test', files)).toEqual(parts);
  });

  test("the command's and the job's variables win over a default", () => {
    const files = { Makefile: 'T ?= unit\ntest:\n\tgo test -tags=$(T) ./...' };
    expect(read('make test T=db', files)).toEqual(['export T=db; gotriage -tags=db ./...']);
    expect(read('make test', files, ['T'])).toEqual(['gotriage -tags=${T} ./...']);
  });

  test.for([
    ['make test T=db', 'T ?= unit\nF := -tags=$(T)\ntest:\n\tgo test $(F) .', 'gotriage -tags=db .'],
    ['make ci T=db', 'T = unit\nci:\n\t$(MAKE) test\ntest:\n\tgo test -tags=$(T) .', 'gotriage -tags=db .'],
    ['make test F=-v', 'override F += -race\ntest:\n\tgo test $(F) .', 'gotriage -v -race .'],
    ['make', 'quick:\n\tgo test -short .\nfull:\n\tgo test -race .\n.DEFAULT_GOAL := full', 'gotriage -race .'],
    ['make', 'GOFLAGS += -race\ntest:\n\tgo test .', 'export GOFLAGS="${GOFLAGS} -race"; gotriage .'],
  ])('%s with %j', ([script, Makefile, end]) => {
    expect(read(script, { Makefile }, ['GOFLAGS']).map((part) => part.slice(-end.length))).toEqual([end]);
  });
});

test.for([
  ['{ vars: { F: -race }, tasks: { test: ["go test {{.F}} {{.CLI_ARGS}} ./..."] } }', ['gotriage -race -short ./...']],
  ['{ tasks: { test: { dir: api, env: { A: b }, cmd: go test } } }', ['export A=b; cd api; gotriage .']],
  ['{ tasks: { test: { deps: [u] }, u: go test ./u } }', ['gotriage ./u']],
  ['{ dotenv: [.env], tasks: { test: go test } }', ['gotriage .', "lost: the Taskfile's dotenv"]],
  ['{ tasks: { test: "go test {{if .CI}}-race{{end}}" } }', [unread('cannot work out')]],
  [`{ tasks: { test: { vars: { P: '{{default "./..." .P}}' }, cmd: "go test {{.P}}" } } }`, ['gotriage ./...']],
  [`{ vars: { P: ./a }, tasks: { test: 'go test {{.P | default "./..."}}' } }`, ['gotriage ./a']],
  ['tasks: [', [unread('no valid YAML')]],
])('task test with %s', ([text, parts]) =>
  expect(read('task test -- -short', { 'Taskfile.yml': text })).toEqual(parts),
);

test("a variable that is given to Task is seen by the file's own", () => {
  const text = '{ vars: { T: unit, F: "-tags={{.T}}" }, tasks: { test: "go test {{.F}} ." } }';
  expect(read('task test T=db', { 'Taskfile.yml': text })).toEqual(['gotriage -tags=db .']);
});

test.for([
  ['#!/bin/bash\nset -e\ngo test -race ./...\n', ['set -e; gotriage -race ./...']],
  ['#!/bin/sh\ngo test -race "$@"\n', [unread('runs `go test -race')]],
  ['#!/bin/sh\ngo build ./...\n', ['setup: ./ci.sh']],
])('a script that holds %j', ([text, parts]) => expect(read('./ci.sh', { 'ci.sh': text })).toEqual(parts));

test('a matrix has the runs that GitHub gives it', () => {
  const include = [{ os: 'a', race: true }, { os: 'c' }];
  expect(expandMatrix({ os: ['a', 'b'], go: [1, 2], exclude: [{ os: 'b', go: 1 }], include })).toEqual([
    { os: 'a', go: 1, race: true },
    { os: 'a', go: 2, race: true },
    { os: 'b', go: 2 },
    { os: 'c' },
  ]);
  expect(expandMatrix({ os: '${{ fromJSON(needs.a.outputs.os) }}' })).toBeNull();
});

test.for([
  ["${{ runner.os == 'Linux' && !matrix.race }}", true],
  ["matrix.os != 'ubuntu-latest' || startsWith(matrix.os, 'win')", false],
  ["github.event_name == 'push'", null],
])('if: %s', ([condition, answer]) =>
  expect(decideCondition(condition, { os: 'ubuntu-latest' }, '${{ matrix.os }}')).toBe(answer),
);
