import { complaint, type Library } from '../complaint.js';

/** It reports through t.Log and then t.Fail, so Go takes its complaints for logs. */
export const gotestTools: Library = {
  readEntry({ message, sites }) {
    return /^(?:assertion failed: |timeout hit after \S+: |polling check failed: )/.test(message)
      ? [complaint(sites, message)]
      : null;
  },
};
