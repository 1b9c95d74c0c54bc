import YAML from 'yaml';
import { messageOf } from '../../../shared/util/errors.js';
import { firstLine } from '../../../shared/util/text.js';
import { type Fields, isFields } from '../model.js';

/** The file's mapping, or why there is none. GitLab's `!reference [job, key]` becomes `{ reference: true }`. */
export function parseFields(text: string): Fields | string {
  const reference = { tag: '!reference', collection: 'seq', resolve: () => ({ reference: true }) } as const;
  try {
    const value: unknown = YAML.parse(text, { merge: true, logLevel: 'error', customTags: [reference] });
    // An alias can make a value hold itself, which JSON refuses.
    return isFields(value) ? (JSON.parse(JSON.stringify(value)) as Fields) : 'it is no YAML mapping';
  } catch (error) {
    return `it is no valid YAML: ${firstLine(messageOf(error)).replace(/:$/, '')}`;
  }
}
