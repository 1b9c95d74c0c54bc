import type { RunRecord } from '../../shared/model/history.js';
import { compareText } from '../../shared/util/collections.js';
import type { Masker } from '../../shared/util/mask.js';
import { maskList, maskRecord } from '../mask.js';
import { entriesIn, LIST_ID_LENGTH } from '../package-entries.js';
import { listIdOf, listPath, recordPath } from './folder.js';
import { parseList } from './parse.js';
import { listsNamedBy, readFile } from './read.js';
import { encodeList, encodeRecord } from './write.js';

/** The files that share these records, by their paths, with secrets masked. A list that this changes gets another id. */
export function encodeOutgoing(dir: string, records: RunRecord[], masker: Masker): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  const renamed = new Map<string, string>();
  for (const id of listsNamedBy(records)) {
    const content = readFile(dir, listPath(id));
    const list = content && parseList(listPath(id), content);
    if (list === null || typeof list === 'string') continue;
    const masked = maskList(list, masker);
    const maskedId = listIdOf(masked);
    if (maskedId !== id) renamed.set(id, maskedId);
    files.set(listPath(maskedId), encodeList(masked));
  }
  const renameEntry = (entry: string): string => {
    const id = renamed.get(entry.slice(0, LIST_ID_LENGTH));
    return id === undefined ? entry : id + entry.slice(LIST_ID_LENGTH);
  };
  const rename = (packed: string): string =>
    renamed.size === 0 ? packed : entriesIn(packed).map(renameEntry).sort(compareText).join('');
  for (const record of records) {
    const lists = { packages: rename(record.packages), ...(record.cached && { cached: rename(record.cached) }) };
    files.set(recordPath(record.id), encodeRecord({ ...maskRecord(record, masker), ...lists }));
  }
  return files;
}
