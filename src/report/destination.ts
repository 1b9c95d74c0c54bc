import type { HistoryOnIssue } from '../history/issue-table.js';
import type { TroubledTest } from '../shared/model/history.js';
import type { Settings } from '../shared/model/settings.js';
import type { Screen } from './formats/terminal/screen.js';
import type { Lifetime } from '../shared/system/lifetime.js';
import type { OutputOption } from './output-options.js';

/** What the history adds to one run's report. */
export interface Memory {
  history: HistoryOnIssue | null;
  withQuarantines(tests: TroubledTest[]): TroubledTest[];
}

/** Where a report goes, and who hears of what went wrong on the way. */
export interface Destination {
  cwd: string;
  settings: Pick<Settings, 'options' | 'sources'>;
  outputs: OutputOption[];
  terminal: Screen & Record<'note' | 'error', (text: string) => void> & { closeFence(): void; flush(): Promise<void> };
  lifetime: Lifetime;
  warn: (text: string) => void;
  recall: () => Promise<Memory>;
}
