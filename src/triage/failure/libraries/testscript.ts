import { complaint, type Library, type Part } from '../complaint.js';

const FAILED = /^FAIL: (\S[^:\n]*\.(?:txtar|txt):\d+): (.*)$/m;

/** Its log is the script's whole transcript. The failure is one command, and the output that it looked at. */
export const testscript: Library = {
  readEntry({ message, sites }) {
    if (!sites[0]?.startsWith('testscript.go:') || !FAILED.test(message)) return null;
    const parts: Part[] = [];
    let lastOutput = '';
    for (const command of message.split(/^(?=> )/m)) {
      const text = command.replace(/^# .* \(\d+\.\d+s\)$/gm, '').trim();
      const failed = FAILED.exec(text);
      if (failed) {
        const looksAtOutput = /^> (?:\[\S+\] |! )*(?:cmp(?:env)? )?std(?:out|err)\b/.test(text);
        const said = [looksAtOutput ? lastOutput : '', text.replace(FAILED, 'FAIL: $2')];
        parts.push(complaint([failed[1] ?? ''], said.join('\n').trim()));
      } else if (/^\[std(?:out|err)\]$/m.test(text) || /^> (?:! )?exec /.test(text)) lastOutput = text;
    }
    return parts;
  },
};
