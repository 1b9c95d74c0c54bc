import { CUT_MARK } from './bounded-log.js';
import { lazy, unique } from './collections.js';
import { URL_PASSWORD } from './find-secrets.js';
import { escapeRegex } from './text.js';

export const MASK = '***';

/** Where a secret lies in a text. */
type Span = [start: number, end: number];

const ENCODED_URL_PASSWORD = /(%3A%2F%2F(?:(?!%3A|%2F|%40)[\w.~%+-]){0,256}%3A)(?!\d*%2F)([\w.~%+-]{1,512}?)(?=%40)/gi;
/** A URL that was cut short before its "@". */
const CUT_URL_PASSWORD = new RegExp(
  String.raw`(://[^\s:/@"]{0,256}:)(?!\d*[/?#,])([^\s@"]{1,512})(?=${CUT_MARK})`,
  'g',
);
const CUT_MARKS = new RegExp(CUT_MARK, 'g');

/** So many characters in a row of a random key are masked by themselves, since a diff prints a long string in pieces. */
const PIECE = 12;
const KEY_CHARACTERS = new RegExp(String.raw`[\w+/-]{${PIECE},}`, 'g');
/** Beside a cut, where the rest of the secret is known to be missing, fewer are enough. */
const SHORTEST_AT_CUT = 3;
/** A longer value is a file's content, and is found by its lines and its pieces. */
const LONGEST_WHOLE = 1024;

/** Replaces secrets in text, in any spelling that a test is likely to give them. */
export class Masker {
  private readonly forms = lazy(() => unique(this.secrets.flatMap(listForms)));
  private readonly patterns = lazy(() =>
    [...this.forms().filter(isShort).map(spellAnyWay), ...this.secrets.filter(isShort).flatMap(spellAsBytes)].map(
      (source) => new RegExp(source, 'gi'),
    ),
  );
  private readonly pieces = lazy(() => new Set(this.forms().flatMap(cutIntoPieces)));

  constructor(private readonly secrets: readonly string[]) {}

  mask(text: string): string {
    const spans = [...this.findSecrets(text), ...findUrlPasswords(text)].sort(([a], [b]) => a - b);
    let masked = '';
    let position = -1;
    for (const [start, end] of spans) {
      if (start > position) masked += text.slice(Math.max(position, 0), start) + MASK;
      position = Math.max(position, end);
    }
    return masked + text.slice(Math.max(position, 0));
  }

  /** Unlike `mask`, it takes no URL's password for a secret that is short or common. */
  holdsSecret(text: string): boolean {
    return this.findSecrets(text).length > 0;
  }

  private findSecrets(text: string): Span[] {
    if (this.secrets.length === 0) return [];
    const whole = this.patterns().flatMap((pattern) =>
      text.search(pattern) < 0 ? [] : Array.from(text.matchAll(pattern), spanOf),
    );
    return [...whole, ...this.findPieces(text), ...this.findAtCuts(text)];
  }

  private findPieces(text: string): Span[] {
    const spans: Span[] = [];
    for (const { 0: word, index } of text.matchAll(KEY_CHARACTERS)) {
      for (let at = 0; at + PIECE <= word.length; at++) {
        if (this.pieces().has(word.slice(at, at + PIECE))) spans.push([index + at, index + at + PIECE]);
      }
    }
    return spans;
  }

  /** A long text has been cut before it comes here, perhaps in the middle of a secret. */
  private findAtCuts(text: string): Span[] {
    return Array.from(text.matchAll(CUT_MARKS), spanOf).flatMap(([start, end]) =>
      this.forms().flatMap((form): Span[] => {
        const before = findLongest(form, (length) => text.endsWith(form.slice(0, length), start));
        const after = findLongest(form, (length) => text.startsWith(form.slice(-length), end));
        const spans: Span[] = [
          [start - before, start],
          [end, end + after],
        ];
        return spans.filter(([from, to]) => from < to);
      }),
    );
  }
}

function spanOf({ 0: text, index }: RegExpExecArray): Span {
  return [index, index + text.length];
}

function findLongest(form: string, fits: (length: number) => boolean): number {
  for (let length = Math.min(form.length, LONGEST_WHOLE); length >= SHORTEST_AT_CUT; length--) {
    if (fits(length)) return length;
  }
  return 0;
}

function findUrlPasswords(text: string): Span[] {
  if (!/:\\?\/|%2F/i.test(text)) return [];
  return [URL_PASSWORD, ENCODED_URL_PASSWORD, CUT_URL_PASSWORD].flatMap((pattern) =>
    Array.from(text.matchAll(pattern), ({ 0: whole, 1: opening = '', index }): Span => [
      index + opening.length,
      index + whole.length,
    ]),
  );
}

function isShort(text: string): boolean {
  return text.length <= LONGEST_WHOLE;
}

/** As Go prints a []byte with %v, and with %#v, which testify uses. */
function spellAsBytes(secret: string): string[] {
  const bytes = [...Buffer.from(secret)];
  return [bytes.join(' '), bytes.map((byte) => `0x${byte.toString(16)}`).join(', ')];
}

function listForms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const escaped = [JSON.stringify(secret).slice(1, -1), new URLSearchParams({ _: secret }).toString().slice(2)];
  return [secret, ...escaped, bytes.toString('hex'), ...[0, 1, 2].flatMap((offset) => encodeAt(bytes, offset))];
}

/** Base64 depends on how many bytes come first, as in "user:password". These are the characters that only the secret decides. */
function encodeAt(bytes: Buffer, offset: number): string[] {
  const shifted = Buffer.concat([Buffer.alloc(offset), bytes]);
  return (['base64', 'base64url'] as const).map((alphabet) =>
    shifted.toString(alphabet).slice(Math.ceil((offset * 4) / 3), Math.floor((shifted.length * 4) / 3)),
  );
}

const ESCAPED = String.raw`(?:%(?:25)?[\dA-Fa-f]{2}){1,4}|(?:\\{1,4}(?:u[\dA-Fa-f]{4}|U[\dA-Fa-f]{8}|x[\dA-Fa-f]{2})){1,4}|&#?\w{2,6};`;

/** Quoting for JSON, Go, a URL, HTML, a shell or a regex leaves letters and digits alone, and any of these can be nested. */
function spellAnyWay(form: string): string {
  return form.replace(/\s+|\\+|[^A-Za-z\d]/gu, (special) => {
    // Go names a subtest with "_" for a space, and indents each line of a message.
    if (/\s/.test(special)) return String.raw`(?:[\s_+]|\\{1,4}[nrt ]|%(?:25)?[02][09AaDd]){1,64}`;
    if (special.startsWith('\\')) return String.raw`(?:\\|%(?:25)?5[Cc]){1,64}`;
    const inShell = special === "'" ? String.raw`'\\{1,4}''|` : '';
    const own = String.raw`\\{0,4}${escapeRegex(special)}`;
    // Any escape may stand for it only where letters and digits are enough to tell the secret from other text.
    return /[A-Za-z\d].*[A-Za-z\d].*[A-Za-z\d]/s.test(form)
      ? `(?:${inShell}${own}|${ESCAPED})`
      : `(?:${inShell}${own})`;
  });
}

/** Only of words that look random, since a secret URL or JSON also holds paths and names that other text has. */
function cutIntoPieces(form: string): string[] {
  return (form.match(KEY_CHARACTERS) ?? [])
    .flatMap((word) => Array.from({ length: word.length - PIECE + 1 }, (_, at) => word.slice(at, at + PIECE)))
    .filter((piece) => !/[a-z]{5}/.test(piece) && (piece.match(/\d+|[a-z]+|[A-Z]+/g)?.length ?? 0) >= 4);
}
