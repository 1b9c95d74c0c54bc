import { expect, test } from 'vitest';
import { embedPatternsIn } from '../../../src/go/source/directives.js';

test.for([
  ['//go:embed all:dist *.txt\r\nvar f embed.FS', ['dist', '*.txt']],
  ['var (\n\t//go:embed "a b" `c d`\n\tf embed.FS\n)', ['a b', 'c d']],
  ['const s = `\n//go:embed text\n`\n// //go:embed remark', []],
  ['//go:embed ../up /root .', []],
])('%j embeds %j', ([source, wanted]) => expect(embedPatternsIn(source)).toEqual(wanted));
