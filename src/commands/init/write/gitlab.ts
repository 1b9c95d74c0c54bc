import { shellCommand } from '../../../shared/util/text.js';
import type { Part } from '../model.js';
import type { PackageSource } from '../package-source.js';
import type { GitLabJob } from '../read/gitlab.js';
import { allowSource, spellYaml } from './steps.js';

/** Each job extends the old one, so GitLab itself carries over its image, services, variables, matrix and rules. */
export function spellGitLabJobs(jobs: GitLabJob[], { spec }: PackageSource, pushFlags: string): string {
  const named = spec === null ? '"${GOTRIAGE_PACKAGE:?set this variable}"' : shellCommand([spec]);
  const opening = [
    `${['npm install --no-audit --no-fund', ...allowSource(spec)].join(' ')} --prefix /tmp/gotriage ${named}`,
    'export PATH="/tmp/gotriage/node_modules/.bin:$PATH"',
    `if [ "$CI_COMMIT_BRANCH" = "$CI_DEFAULT_BRANCH" ]; then GOTRIAGE_FLAGS='${pushFlags}'; else GOTRIAGE_FLAGS=--touched; fi`,
  ];
  const texts = jobs.map(({ name, parts }) => {
    const script = [...opening, ...parts.flatMap((part) => spellPart(part, parts.length > 1))];
    return spellYaml(name === null ? { gotriage: { script } } : { [`gotriage ${name}`]: { extends: name, script } }, 0);
  });
  return `${texts.join('\n\n')}\n`;
}

/** All lines of a job share one shell, where each part was read as having its own. */
function spellPart(part: Part, needsOwnShell: boolean): string[] {
  if (part.kind === 'lost') return [];
  const { before = [], variables = [], options = [], words = [] } = part.kind === 'test' ? part.command : {};
  const lines =
    part.kind === 'test'
      ? [...before, [...variables, 'gotriage $GOTRIAGE_FLAGS', ...options, ...words].join(' ')]
      : [part.script];
  return needsOwnShell ? [`(\n${lines.join('\n')}\n)\n`] : lines;
}
