import type { Finding, PlainWord } from '../shared/model/report.js';
import type { Verdict } from '../shared/model/verdict.js';
import { groupBy } from '../shared/util/collections.js';
import { count, listOf } from '../shared/util/text.js';

const NOUNS: Record<Verdict | PlainWord, [singular: string, plural?: string]> = {
  flaky: ['flaky', 'flaky'],
  inherited: ['inherited', 'inherited'],
  'json-only': ['json-only', 'json-only'],
  unverified: ['unverified failure'],
  'order-dependent': ['order-dependent test'],
  'newly-flaky': ['newly flaky test'],
  'newly-skipped': ['newly skipped package'],
  'changed-failure': ['changed failure'],
  'new-test': ['failing new test'],
  regression: ['regression'],
  build: ['build failure'],
  timeout: ['timeout'],
  crash: ['crash', 'crashes'],
  race: ['data race'],
  failed: ['failure'],
  leak: ['goroutine leak'],
};

/** What people are told that it is. */
export function wordFor({ verdict, shownAs }: Finding): Verdict | PlainWord {
  return shownAs ?? verdict;
}

/** "2 regressions and 1 crash". */
export function tallied(findings: Finding[]): string {
  return listOf([...groupBy(findings, wordFor)].map(([word, group]) => count(group.length, ...NOUNS[word])));
}

/** A finding's Go command as one for `gotriage stress`, which repeats in place of -count. Null for any other command. */
export function asStressCommand(reproduce: string, runs?: number): string | null {
  const match = /^(\S*GOWORK=\S+ )?go test ((?:-C (?:'[^']*'|"[^"]*"|\\'|[^\s'"\\])+ )?)-count=(\d+) (.*)$/s.exec(
    reproduce,
  );
  if (!match) return null;
  const [, variable = '', folder = '', times = '', rest = ''] = match;
  const repeats = runs === undefined ? '' : `--runs=${runs} ${times === '1' ? '' : `-count=${times} `}`;
  return `${variable}gotriage stress ${folder}${repeats}${rest}`;
}
