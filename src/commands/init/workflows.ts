import { shellCommand } from '../../shared/util/text.js';
import type { PackageSource } from './package-source.js';

/** One job that tests. A push to the default branch tests everything, and anything else what it reaches. */
export function shortWorkflow(facts: WorkflowFacts): string {
  return `${opening(facts)}
  gotriage:
    runs-on: ubuntu-latest
    steps:
${CHECK_OUT}
${install(facts.source)}
${setUpGo(facts)}
${dailyCache('go')}
${PULL_HISTORY}
      - name: Test and triage
        run: >-
          gotriage ${expr("github.event_name == 'push' && '--all-modules' || '--touched'")}
${REPORTS}
${UPLOAD_REPORTS}
${historyJob(facts)}`;
}

/** A job that plans, one for each leg, and one for the verdict. With null `legs` the configuration says how many. */
export function legsWorkflow(facts: WorkflowFacts, legs: number | null): string {
  const installStep = installFromBase(facts.source);
  return `${opening(facts)}
  plan: # Reads the pull request's code, and runs none of it.
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions: { contents: read, actions: read, issues: read, pull-requests: read }
    outputs:
      matrix: ${expr('steps.plan.outputs.matrix')}
      has-work: ${expr('steps.plan.outputs.has-work')}
    steps:
${installStep}
${CHECK_OUT}
${setUpGo(facts)}
${PULL_HISTORY}
      - name: Plan the legs
        id: plan
        env:
          GITHUB_TOKEN: ${expr('github.token')}
          GOTRIAGE_TOUCHED: ${expr("github.event_name != 'push'")}
          GOTRIAGE_SINCE_GREEN: ${expr("vars.GOTRIAGE_SINCE_GREEN || github.event_name == 'pull_request'")}
        run: gotriage plan${legs === null ? '' : ` --legs=${legs}`} > "$RUNNER_TEMP/plan.json"
      - uses: actions/upload-artifact@v7
        with: { name: gotriage-plan, path: "${expr('runner.temp')}/plan.json", overwrite: true }

  test:
    name: test (${expr('matrix.leg')})
    needs: plan
    if: needs.plan.outputs.has-work == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix: ${expr('fromJSON(needs.plan.outputs.matrix)')}
    steps:
${installStep}
${CHECK_OUT}
${setUpGo(facts)}
${dailyCache(`go-${expr('matrix.leg')}`)}
${PULL_HISTORY}
${download('gotriage-plan')}
      - name: Test and triage
        env: { LEG: "${expr('matrix.leg')}" }
        run: >-
          gotriage --thorough --annotations=false
          --plan="$RUNNER_TEMP/download/plan.json" --leg="$LEG" --report="$RUNNER_TEMP/legs/$LEG.json"
      - uses: actions/upload-artifact@v7
        if: always()
        with: { name: "gotriage-leg-${expr('matrix.leg')}", path: "${expr('runner.temp')}/legs", overwrite: true }

  # It may write, so it checks out none of the pull request's code.
  # That includes .gotriage.yml: set this job's options, such as --issue=TITLE, here.
  gotriage:
    needs: [plan, test]
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions: { contents: read, issues: write, pull-requests: write }
    steps:
${installStep}
${download('gotriage-plan')}
      - uses: actions/download-artifact@v8
        with: { pattern: gotriage-leg-*, path: "${expr('runner.temp')}/legs", merge-multiple: true }
      - name: Give the verdict
        env:
          GITHUB_TOKEN: ${expr('github.token')}
          # A run that a newer one replaced has nothing to tell.
          GOTRIAGE_COMMENT: ${expr("needs.test.result != 'cancelled'")}
        run: >-
          gotriage merge --issue --plan="$RUNNER_TEMP/download/plan.json" "$RUNNER_TEMP/legs/*.json"
${REPORTS}
${UPLOAD_REPORTS}
      # After a re-run, an earlier attempt's report could stand in for a job that failed.
      - name: Require that the plan and every leg succeeded
        env:
          PLAN: ${expr('needs.plan.result')}
          HAS_WORK: ${expr('needs.plan.outputs.has-work')}
          LEGS: ${expr('needs.test.result')}
        run: |
          test "$PLAN" = success
          test "$LEGS" = success || test "$HAS_WORK" = false

${historyJob(facts)}`;
}

/** A job that holds a token must not run a tarball that the pull request could have replaced. */
function installFromBase(source: PackageSource): string {
  if (source.committed === null) return install(source);
  return `${CHECK_OUT}
        with:
          ref: ${expr('github.event.pull_request.base.ref || github.event.merge_group.base_ref || github.sha')}
          sparse-checkout: ${JSON.stringify(`/${source.committed}`)}
          sparse-checkout-cone-mode: false
          path: gotriage-package
          persist-credentials: false
${install(source, './gotriage-package')}
          rm -rf gotriage-package`;
}

// What both workflows have. Steps are indented for their place in a job.

export interface WorkflowFacts {
  source: PackageSource;
  defaultBranch: string;
  /** The go.mod or go.work that names the Go version; null if none names one that gotriage can use. */
  versionFile: string | null;
}

/** GitHub's own placeholder, which a template string cannot hold as it is. */
const expr = (text: string): string => `\${{ ${text} }}`;

const CHECK_OUT = '      - uses: actions/checkout@v7';
const PULL_HISTORY = '      - { run: gotriage history pull, continue-on-error: true }';
const REPORTS = `          --report="$RUNNER_TEMP/verdict/report.json"
          --junitfile="$RUNNER_TEMP/verdict/junit.xml" --htmlfile="$RUNNER_TEMP/verdict/report.html"`;
const UPLOAD_REPORTS = `      - uses: actions/upload-artifact@v7
        if: ${expr('!cancelled()')}
        with: { name: gotriage-report, path: "${expr('runner.temp')}/verdict", overwrite: true }`;

/** Only a pull request's runs replace each other: each push to the default branch needs a verdict of its own. */
function opening({ defaultBranch }: WorkflowFacts): string {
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
function setUpGo({ versionFile }: WorkflowFacts): string {
  const version = versionFile === null ? 'go-version: stable' : `go-version-file: ${JSON.stringify(versionFile)}`;
  return `      - uses: actions/setup-go@v7
        id: go
        with: { ${version}, cache: false }`;
}

/** A cache never changes once it is saved, so each day has its own, which starts from the newest. */
function dailyCache(family: string): string {
  const prefix = `${family}-${expr('runner.os')}-${expr('steps.go.outputs.go-version')}-`;
  return `      - { id: day, run: echo "day=$(date -u +%F)" >> "$GITHUB_OUTPUT" }
      - uses: actions/cache@v6
        with:
          path: "~/.cache/go-build\\n~/go/pkg/mod"
          key: ${prefix}${expr('steps.day.outputs.day')}
          restore-keys: ${prefix}`;
}

/** Outside the checkout, so that no .npmrc or package.json there has a say. A committed tarball lies below `from`. */
function install({ spec, action, committed }: PackageSource, from: string = '.'): string {
  if (action !== null) return `      - uses: ${action}\n        with: { install-only: true }`;
  const named = committed === null ? spec : `${from}/${committed}`;
  const word = named === null ? '"${PACKAGE:?set the repository variable GOTRIAGE_PACKAGE}"' : shellCommand([named]);
  return `      - name: Install gotriage${named === null ? `\n        env: { PACKAGE: "${expr('vars.GOTRIAGE_PACKAGE')}" }` : ''}
        run: |
          npm install --no-audit --no-fund --prefix "$RUNNER_TEMP/gotriage" ${word}
          echo "$RUNNER_TEMP/gotriage/node_modules/.bin" >> "$GITHUB_PATH"`;
}

/** Into a folder of its own: a job that ran tests can replace an artifact, whose files must not land on gotriage's. */
function download(artifact: string): string {
  return `      - uses: actions/download-artifact@v8
        with: { name: ${artifact}, path: "${expr('runner.temp')}/download" }`;
}

/** A job's permissions cannot depend on the event, so the one that pushes cannot be the one that tests. */
function historyJob({ source }: WorkflowFacts): string {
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
