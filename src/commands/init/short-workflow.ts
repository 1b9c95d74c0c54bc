import * as part from './workflow-parts.js';

/** One job that tests. A push to the default branch tests everything, and anything else what it reaches. */
export function shortWorkflow(facts: part.WorkflowFacts): string {
  return `${part.opening(facts)}
  gotriage:
    runs-on: ubuntu-latest
    steps:
${part.CHECK_OUT}
${part.install(facts.source)}
${part.setUpGo(facts)}
${part.dailyCache('go')}
${part.PULL_HISTORY}
      - name: Test and triage
        run: >-
          gotriage ${part.expr("github.event_name == 'push' && '--all-modules' || '--touched'")}
${part.REPORTS}
${part.UPLOAD_REPORTS}
${part.historyJob(facts)}`;
}
