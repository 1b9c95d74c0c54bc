import { test } from '../../support/fixtures.js';
import { expectWorkflow, REGRESSION } from '../../support/workflows.js';

const FLAKE = { tested: 'flaky', findings: ['flaky TestFlake flaky'] };
const PUSH = { ...FLAKE, tested: 'app flaky lib probe', history: 'success' };

test.for([
  ['short', 'fork', 'flake', FLAKE],
  ['short', 'push', 'docs', PUSH],
  ['short', 'queue', 'wide', { tested: 'app lib' }],
  ['legs', 'pull request', 'regression', { ...REGRESSION, comments: 1 }],
  ['legs', 'pull request', 'docs', { tested: '' }],
  ['legs', 'fork', 'flake', FLAKE],
  ['legs', 'push', 'docs', { ...PUSH, issues: 1 }],
  ['legs', 'queue', 'wide', { gate: 'failure', tested: 'lib', findings: ['- - unverified'] }, 'gotriage-leg-rest'],
  ['0.1.0', 'pull request', 'flake', { ...FLAKE, issues: 1 }],
])('the %s workflow for a %s with %s', (row, { repo, github }) => expectWorkflow(row, { repo, github }));
