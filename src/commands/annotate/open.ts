import type { History } from '../../shared/model/history.js';
import { historyDir } from '../../history/store/folder.js';
import { readHistory } from '../../history/store/read.js';
import type { Setup } from '../../cli/setup.js';

/** Null if no history is kept. If only some `packages` will be asked about, naming them saves time. */
export function openHistory(
  { settings, root, warn }: Pick<Setup, 'settings' | 'root' | 'warn'>,
  packages?: readonly string[],
): History | null {
  const dir = historyDir(settings.options, root);
  return dir === null ? null : readHistory(dir, warn, Date.now(), packages);
}
