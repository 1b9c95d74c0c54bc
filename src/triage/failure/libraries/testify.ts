import { complaint, type Library, type Part } from '../complaint.js';
import { captures, panicIn } from '../text.js';

const LABELLED = /^\t(?:([A-Z][A-Za-z ]*):)? *\t(.*)$/;
const CALLERS = /\s?\bat: \[([^\]\n]*)\]$/m;

/** assert, require, suite and mock. */
export const testify: Library = {
  readEntry(entry) {
    const { message, sites } = entry;
    if (message.includes('\tError Trace:')) return [readAssertion(entry)];
    if (message.startsWith('test panicked: ')) return [panicIn(message)];
    if (/^PASS:\t\w+\(/.test(message)) return [{ ...entry, kind: 'log' }];
    if (!/^(?:FAIL:\t\w+\(|FAIL: \d+ out of \d+ expectation|\s*(?:assert: )?mock: )/.test(message)) return null;
    const callers = captures(CALLERS.exec(message)?.[1] ?? '', /(?:^| )(\S+\.go:\d+)/g);
    // How many expectations were met changes with each one that is added.
    const said = message.replace(CALLERS, '').replace(/^FAIL: \d+ out of \d+ expectation.*\s*/, '');
    return [complaint([...sites.filter((site) => !site.startsWith('mock.go:')), ...callers], said.trim())];
  },
};

function readAssertion({ message, sites }: Part): Part {
  const trace: string[] = [];
  const said: string[] = [];
  let label = '';
  for (const line of message.split('\n')) {
    const [, name, text = line] = LABELLED.exec(line) ?? [];
    label = name ?? label;
    if (label === 'Error Trace' && /:\d+$/.test(text)) trace.push(text.trim());
    else if (label !== 'Test' || name === undefined) said.push(text);
  }
  return complaint([...sites, ...trace], said.join('\n').trim());
}
