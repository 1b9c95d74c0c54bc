import type { Library } from '../complaint.js';

const CHANGED_ROW = /^[-+][ \u00a0]\t/m;

/** A diff is as often logged as reported, so this only removes what changes with the rows that are equal. */
export const goCmp: Library = {
  readEntry(entry) {
    if (!CHANGED_ROW.test(entry.message)) return null;
    return [{ ...entry, message: entry.message.replace(/(\.\.\. \/\/ )\d+ (identical|ignored) \w+$/gm, '$1$2') }];
  },
};
