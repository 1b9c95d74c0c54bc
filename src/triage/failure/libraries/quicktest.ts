import { complaint, type Library } from '../complaint.js';
import { framesIn } from '../text.js';

export const quicktest: Library = {
  readEntry({ message, sites }) {
    const stack = message.lastIndexOf('\nstack:\n');
    if (!message.startsWith('\nerror:\n') || stack < 0) return null;
    return [complaint([...sites, ...framesIn(message.slice(stack))], message.slice(1, stack))];
  },
};
