import YAML from 'yaml';
import { joinPath } from '../../../shared/util/posix-path.js';
import { shellCommand } from '../../../shared/util/text.js';
import type { Fields } from '../model.js';
import type { PackageSource } from '../package-source.js';

// The steps that the workflows share. Their text is indented for its place in a job.

/** GitHub's own placeholder, which a template string cannot hold as it is. */
export const expr = (text: string): string => `\${{ ${text} }}`;

export const IS_PUSH = "github.event_name == 'push'";
export const CHECK_OUT = '      - uses: actions/checkout@v7';
export const REPORT_FLAGS = [
  '--report="$RUNNER_TEMP/verdict/report.json"',
  '--junitfile="$RUNNER_TEMP/verdict/junit.xml"',
  '--htmlfile="$RUNNER_TEMP/verdict/report.html"',
];
export const UPLOAD_REPORTS = `      - uses: actions/upload-artifact@v7
        if: ${expr('!cancelled()')}
        with: { name: gotriage-report, path: "${expr('runner.temp')}/verdict", overwrite: true }`;

/** As YAML, with each line indented. */
export function spellYaml(value: unknown, indent: number): string {
  const text = YAML.stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });
  return text.trimEnd().replace(/^(?=.)/gm, ' '.repeat(indent));
}

export function spellStep(fields: Fields): string {
  return spellYaml([fields], 6);
}

export function pullHistory(fields: Fields = {}): string {
  return spellStep({ run: 'gotriage history pull', 'continue-on-error': true, ...fields });
}

/**
 * A cache never changes once it is saved, so each day has its own, which starts from the newest. It holds test results,
 * and Go does not know which services they passed against, so a change to the workflow starts afresh.
 */
export function restoreCache(family: string, shell: string | undefined, root: string): string {
  const workflow = `hashFiles('${joinPath(root, '.github/workflows/gotriage.yml')}')`;
  const prefix = `go-${family}-${['runner.os', 'runner.arch', 'steps.go-env.outputs.version', workflow].map(expr).join('-')}-`;
  return `      - id: go-env${shell ? `\n        shell: ${shell}` : ''}
        run: |
          printf 'build=%s\\nmodules=%s\\nversion=%s\\nday=%s\\n' "$(go env GOCACHE)" "$(go env GOMODCACHE)" \\
            "$(go env GOVERSION)" "$(date -u +%F)" >> "$GITHUB_OUTPUT"
      - uses: actions/cache/restore@v6
        id: go-cache
        with:
          path: ${CACHE_PATHS}
          key: ${prefix}${expr('steps.go-env.outputs.day')}
          restore-keys: ${prefix}`;
}

const CACHE_PATHS = `"${expr('steps.go-env.outputs.build')}\\n${expr('steps.go-env.outputs.modules')}"`;

/** What a pull request saves only it can read, and it still counts against the repository's 10 GB. */
export const SAVE_CACHE = `      - uses: actions/cache/save@v6
        if: ${expr(`!cancelled() && ${IS_PUSH} && steps.go-cache.outcome == 'success' && steps.go-cache.outputs.cache-hit != 'true'`)}
        with:
          path: ${CACHE_PATHS}
          key: ${expr('steps.go-cache.outputs.cache-primary-key')}`;

/** From version 12 on, npm installs from git or a URL only if it is told that it may. */
export function allowSource(spec: string | null): string[] {
  if (spec === null) return ['--allow-git=all', '--allow-remote=all'];
  if (/^(gotriage(@|$)|\.?\/)/.test(spec)) return [];
  return /^https?:.*\.(tgz|tar\.gz)(\?|$)/.test(spec)
    ? ['--allow-remote=all']
    : /^https?:/.test(spec)
      ? allowSource(null)
      : ['--allow-git=all'];
}

/** Outside the checkout, so that no .npmrc or package.json there has a say. A committed tarball lies below `from`. */
export function install({ spec, action, committed }: PackageSource, shell?: string, from: string = '.'): string {
  if (action !== null) return `      - uses: ${action}\n        with: { install-only: true }`;
  const named = committed === null ? spec : `${from}/${committed}`;
  const word = named === null ? '"${PACKAGE:?set the repository variable GOTRIAGE_PACKAGE}"' : shellCommand([named]);
  return spellStep({
    name: 'Install gotriage',
    shell,
    env: named === null ? { PACKAGE: expr('vars.GOTRIAGE_PACKAGE') } : undefined,
    run: `${['npm install --no-audit --no-fund', ...allowSource(spec)].join(' ')} --prefix "$RUNNER_TEMP/gotriage" ${word}
echo "$RUNNER_TEMP/gotriage/node_modules/.bin" >> "$GITHUB_PATH"\n`,
  });
}

/** A job that holds a token must not run a tarball that the pull request could have replaced. */
export function installFromBase(source: PackageSource, shell?: string): string {
  if (source.committed === null) return install(source, shell);
  return `${CHECK_OUT}
        with:
          ref: ${expr('github.event.pull_request.base.ref || github.event.merge_group.base_ref || github.sha')}
          sparse-checkout: ${JSON.stringify(`/${source.committed}`)}
          sparse-checkout-cone-mode: false
          path: gotriage-package
          persist-credentials: false
${install(source, shell, './gotriage-package')}
          rm -rf gotriage-package`;
}

/** Into a folder of its own: a job that ran tests can replace an artifact, whose files must not land on gotriage's. */
export function download(artifact: string): string {
  return `      - uses: actions/download-artifact@v8
        with: { name: ${artifact}, path: "${expr('runner.temp')}/download" }`;
}
