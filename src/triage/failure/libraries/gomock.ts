import { complaint, type Library } from '../complaint.js';
import { captures } from '../text.js';

const NAMED_LINE = / (\S+\.go:\d+)(?= |$)/gm;

export const gomock: Library = {
  readEntry(entry) {
    const { message, sites } = entry;
    if (message === 'aborting test due to missing call(s)') return [{ ...entry, kind: 'log' }];
    if (message.startsWith('missing call(s) to ')) {
      return [complaint(captures(message, NAMED_LINE), message.replace(NAMED_LINE, ''))];
    }
    return message.startsWith('Unexpected call to ') ? [complaint(sites, message)] : null;
  },
};
