import { complaint, type Library } from '../complaint.js';
import { framesIn, panicAt } from '../text.js';

const VERDICT = /^\[rapid\] (failed|panic) after \d+ tests: /;

export const rapid: Library = {
  readEntry({ message, sites }) {
    // The smallest input that fails is part of the failure.
    if (message.startsWith('[rapid] draw ')) return [complaint(sites, message)];
    const verdict = VERDICT.exec(message);
    if (!verdict) return null;
    const [said = '', hint = ''] = message.slice(verdict[0].length).split('\nTo reproduce, specify ');
    return [verdict[1] === 'panic' ? panicAt(framesIn(hint), `panic: ${said}`) : complaint(sites, said.trim())];
  },
  seedIn(text) {
    const value = /^ +To reproduce, specify .*-rapid\.seed=(\d+)/m.exec(text)?.[1];
    return value === undefined ? null : { value, flag: '-rapid.seed', declaredBy: '"pgregory.net/rapid"' };
  },
};
