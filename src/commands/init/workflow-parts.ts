import { shellCommand } from '../../shared/util/text.js';
import type { PackageSource } from './package-source.js';

// What both workflows have. Steps are indented for their place in a job.

export interface WorkflowFacts {
  source: PackageSource;
  defaultBranch: string;
  /** The go.mod or go.work that names the Go version; null if none names one that gotriage can use. */
  versionFile: string | null;
}

/** GitHub's own placeholder, which a template string cannot hold as it is. */
export const expr = (text: string): string => `\${{ ${text} }}`;

export const CHECK_OUT = '      - uses: actions/checkout@v7';
export const PULL_HISTORY = '      - { run: gotriage history pull, continue-on-error: true }';
export const REPORTS = `          --report="$RUNNER_TEMP/verdict/report.json"
          --junitfile="$RUNNER_TEMP/verdict/junit.xml" --htmlfile="$RUNNER_TEMP/verdict/report.html"`;
export const UPLOAD_REPORTS = `      - uses: actions/upload-artifact@v7
        if: ${expr('!cancelled()')}
        with: { name: gotriage-report, path: "${expr('runner.temp')}/verdict", overwrite: true }`;

/** Only a pull request's runs replace each other: each push to the default branch needs a verdict of its own. */
export function opening({ defaultBranch }: WorkflowFacts): string {
  return `# Require the check "gotriage" in the branch's protection rules.
name: gotriage
on: { pull_request: {}, merge_group: {}, push: { branches: [${JSON.stringify(defaultBranch)}] } }
concurrency:
  group: gotriage-${expr('github.event.pull_request.number || github.run_id')}
  cancel-in-progress: true
permissions: { contents: read }
jobs:`;
}

/** Its own cache is off, since that goes stale until go.mod changes. */
export function setUpGo({ versionFile }: WorkflowFacts): string {
  const version = versionFile === null ? 'go-version: stable' : `go-version-file: ${JSON.stringify(versionFile)}`;
  return `      - uses: actions/setup-go@v7
        id: go
        with: { ${version}, cache: false }`;
}

/** A cache never changes once it is saved, so each day has its own, which starts from the newest. */
export function dailyCache(family: string): string {
  const prefix = `${family}-${expr('runner.os')}-${expr('steps.go.outputs.go-version')}-`;
  return `      - { id: day, run: echo "day=$(date -u +%F)" >> "$GITHUB_OUTPUT" }
      - uses: actions/cache@v6
        with:
          path: "~/.cache/go-build\\n~/go/pkg/mod"
          key: ${prefix}${expr('steps.day.outputs.day')}
          restore-keys: ${prefix}`;
}

/** Outside the checkout, so that no .npmrc or package.json there has a say. A committed tarball lies below `from`. */
export function install({ spec, action, committed }: PackageSource, from: string = '.'): string {
  if (action !== null) return `      - uses: ${action}\n        with: { install-only: true }`;
  const named = committed === null ? spec : `${from}/${committed}`;
  const word = named === null ? '"${PACKAGE:?set the repository variable GOTRIAGE_PACKAGE}"' : shellCommand([named]);
  return `      - name: Install gotriage${named === null ? `\n        env: { PACKAGE: "${expr('vars.GOTRIAGE_PACKAGE')}" }` : ''}
        run: |
          npm install --no-audit --no-fund --prefix "$RUNNER_TEMP/gotriage" ${word}
          echo "$RUNNER_TEMP/gotriage/node_modules/.bin" >> "$GITHUB_PATH"`;
}

/** Into a folder of its own: a job that ran tests can replace an artifact, whose files must not land on gotriage's. */
export function download(artifact: string): string {
  return `      - uses: actions/download-artifact@v8
        with: { name: ${artifact}, path: "${expr('runner.temp')}/download" }`;
}

/** A job's permissions cannot depend on the event, so the one that pushes cannot be the one that tests. */
export function historyJob({ source }: WorkflowFacts): string {
  return `  history: # Apart, since it may write: it never runs for a pull request.
    needs: gotriage
    if: ${expr("!cancelled() && github.event_name == 'push'")}
    runs-on: ubuntu-latest
    permissions: { contents: write }
    steps:
${CHECK_OUT}
${install(source)}
${download('gotriage-report')}
      - run: gotriage history add "$RUNNER_TEMP/download/report.json" && gotriage history push
`;
}
