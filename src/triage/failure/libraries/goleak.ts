import { complaint, type Library } from '../complaint.js';
import { captures, framesIn } from '../text.js';

/** Each goroutine is a complaint. Where it was started identifies it; where it stands now is chance. */
export const goleak: Library = {
  readEntry({ message, sites }) {
    if (!message.startsWith('found unexpected goroutines:')) return null;
    const goroutines = message.split(/^[[ ]Goroutine \d+ in state .*$/m).slice(1);
    if (goroutines.length === 0) return null;
    return goroutines.map((text) => {
      const [stack = '', creation = ''] = text.split(/^created by /m);
      const entry = captures(stack, /^(\S+)\([^(\n]*\)$/gm).at(-1) ?? 'an unknown function';
      const creator = /^\S+/.exec(creation)?.[0] ?? 'an unknown function';
      const said = `found an unexpected goroutine: ${entry}, created by ${creator}`;
      return complaint([...framesIn(creation).slice(0, 1), ...sites], said);
    });
  },
};
