import { complaint, type Library } from '../complaint.js';

/** Gomega in a plain Go test. Under Ginkgo its text is part of a spec's failure. */
export const gomega: Library = {
  readEntry({ message, sites }) {
    const isGomega = message[0] === '\n' && /^(?:Expected.*|Unexpected error:)\n {4}</m.test(message);
    return isGomega ? [complaint(sites, message.trim())] : null;
  },
};
