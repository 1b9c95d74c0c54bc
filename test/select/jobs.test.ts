import { expect, test } from 'vitest';
import { parseGoArguments } from '../../src/go/arguments.js';
import { spell } from '../../src/go/flags.js';
import { moveFlags } from '../../src/select/jobs.js';

test.for([
  ['-coverpkg=./core,.,../lib/...,example.com/x', '', '/repo', '-coverpkg=./svc/core,./svc,./lib/...,example.com/x'],
  ['-coverpkg=./...', '', '/repo/svc/inner', '-coverpkg=../...'],
  ['-coverpkg=..', '', '/repo', '-coverpkg=.'],
  ['-gcflags=./core=-N -ldflags=-X=a.b=./c', '', '/repo', '-gcflags=./svc/core=-N -ldflags=-X=a.b=./c'],
  ['-race', '-coverpkg=./core -short', '/repo', '-coverpkg=./svc/core -race'],
])('%s with GOFLAGS=%s means the same in %s', ([words, GOFLAGS, to, wanted]) => {
  const moved = moveFlags(parseGoArguments(words.split(' ')).flags, { cwd: '/repo/svc', env: { GOFLAGS } }, to);
  expect(moved.map(spell).join(' ')).toBe(wanted);
});
