import { groupBy } from '../../../shared/util/collections.js';
import { joinPath } from '../../../shared/util/posix-path.js';
import { escapeRegex } from '../../../shared/util/text.js';
import { asFields, asText, type Loss, type Step, type TestJob, testSteps, usesAction } from '../model.js';
import { describeStep } from './github-steps.js';

const FEWEST_JOINED = 3;

/** Jobs that differ only in their module's folder become one, since --touched does what their path filters did. */
export function joinModuleJobs(jobs: TestJob[], versionFile: string | null, losses: Loss[]): TestJob[] {
  return [...groupBy(jobs, (job) => shapeOf(job) ?? job).values()].flatMap((group) => {
    const [first] = group;
    if (!first || group.length < FEWEST_JOINED) return group;
    const origins = group.flatMap((job) => job.origins);
    const lose = (what: string): number => losses.push(...origins.map((origin) => ({ origin, what })));
    const patterns = group.map((job) => `./${folderOf(job)}/...`);
    const steps = first.steps.flatMap((step): Step[] => {
      if (step.kind === 'test') {
        const words = step.command.words.flatMap((word) => (word === './...' ? patterns : word));
        return [
          { ...step, command: { ...step.command, words }, fields: { ...step.fields, 'working-directory': undefined } },
        ];
      }
      if (step.fields.run !== undefined) {
        lose(`the step ${describeStep(step.fields)} in each module's folder`);
        return [];
      }
      const { 'go-version-file': file, ...inputs } = asFields(step.fields.with);
      if (!usesAction(step, 'actions/setup-go') || file === undefined) return [step];
      lose(
        `each module's own Go version; all get ${versionFile === null ? 'the stable one' : `that of ${versionFile}`}`,
      );
      const version = versionFile === null ? { 'go-version': 'stable' } : { 'go-version-file': versionFile };
      return [{ ...step, fields: { ...step.fields, with: { ...inputs, ...version } } }];
    });
    return { ...first, id: 'modules', origins, steps, spansModules: true };
  });
}

function folderOf(job: TestJob): string {
  return joinPath(asText(testSteps(job)[0]?.fields['working-directory'] ?? '.'));
}

/** The job without its folder. Null unless the folder is all that ties it to a module, and its steps only build. */
function shapeOf(job: TestJob): string | null {
  const [test, ...more] = testSteps(job);
  const folder = folderOf(job);
  if (!test || more.length > 0 || !/^\w[\w./-]*$/.test(folder) || test.command.before.length > 0) return null;
  const relative = test.command.words.filter((word) => /\.\/|[$`]/.test(word));
  const onlyBuilds = job.steps.every(({ fields }) =>
    /^(go (build|vet|mod download)\b[^\n;&|]*)?$/.test(asText(fields.run).trim()),
  );
  if (relative.join() !== './...' || !onlyBuilds) return null;
  const place = new RegExp(
    `"(working-directory|go-version-file|cache-dependency-path)":"(\\./)?${escapeRegex(folder)}`,
    'g',
  );
  return JSON.stringify([job.fields, job.matrix, job.steps]).replace(place, '"$1":"');
}
