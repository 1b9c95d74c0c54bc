import type { PackageSource } from './package-source.js';
import * as part from './workflow-parts.js';

const { expr } = part;

/** A job that plans, one for each leg, and one for the verdict. With null `legs` the configuration says how many. */
export function legsWorkflow(facts: part.WorkflowFacts, legs: number | null): string {
  const install = installFromBase(facts.source);
  return `${part.opening(facts)}
  plan: # Reads the pull request's code, and runs none of it.
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions: { contents: read, actions: read, issues: read, pull-requests: read }
    outputs:
      matrix: ${expr('steps.plan.outputs.matrix')}
      has-work: ${expr('steps.plan.outputs.has-work')}
    steps:
${install}
${part.CHECK_OUT}
${part.setUpGo(facts)}
${part.PULL_HISTORY}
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
${install}
${part.CHECK_OUT}
${part.setUpGo(facts)}
${part.dailyCache(`go-${expr('matrix.leg')}`)}
${part.PULL_HISTORY}
${part.download('gotriage-plan')}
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
${install}
${part.download('gotriage-plan')}
      - uses: actions/download-artifact@v8
        with: { pattern: gotriage-leg-*, path: "${expr('runner.temp')}/legs", merge-multiple: true }
      - name: Give the verdict
        env:
          GITHUB_TOKEN: ${expr('github.token')}
          # A run that a newer one replaced has nothing to tell.
          GOTRIAGE_COMMENT: ${expr("needs.test.result != 'cancelled'")}
        run: >-
          gotriage merge --issue --plan="$RUNNER_TEMP/download/plan.json" "$RUNNER_TEMP/legs/*.json"
${part.REPORTS}
${part.UPLOAD_REPORTS}
      # After a re-run, an earlier attempt's report could stand in for a job that failed.
      - name: Require that the plan and every leg succeeded
        env:
          PLAN: ${expr('needs.plan.result')}
          HAS_WORK: ${expr('needs.plan.outputs.has-work')}
          LEGS: ${expr('needs.test.result')}
        run: |
          test "$PLAN" = success
          test "$LEGS" = success || test "$HAS_WORK" = false

${part.historyJob(facts)}`;
}

/** A job that holds a token must not run a tarball that the pull request could have replaced. */
function installFromBase(source: PackageSource): string {
  if (source.committed === null) return part.install(source);
  return `${part.CHECK_OUT}
        with:
          ref: ${expr('github.event.pull_request.base.ref || github.event.merge_group.base_ref || github.sha')}
          sparse-checkout: ${JSON.stringify(`/${source.committed}`)}
          sparse-checkout-cone-mode: false
          path: gotriage-package
          persist-credentials: false
${part.install(source, './gotriage-package')}
          rm -rf gotriage-package`;
}
