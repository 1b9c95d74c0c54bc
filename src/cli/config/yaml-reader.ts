import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
} from 'yaml';
import { lazy } from '../../shared/util/collections.js';
import { suggest, UserError } from '../../shared/util/errors.js';
import { firstLine, shorten } from '../../shared/util/text.js';

export interface Entry {
  key: string;
  /** The key's node, for the line of an error. */
  at: unknown;
  value: unknown;
}

const HINTS: Record<string, string> = {
  TAB_AS_INDENT: 'indent with spaces, not tabs',
  TAG_RESOLVE_FAILED: 'put quotes around a value that starts with "!"',
  MULTIPLE_DOCS: 'the file holds more than one YAML document',
};

/** What pasting, or an editor, leaves on a line, and the parser's own message would not name. */
const LINE_HINTS: [sign: RegExp, hint: string][] = [
  [/\u00a0/, 'this line holds a no-break space; type an ordinary one'],
  [/:\s+@/, 'put quotes around a value that starts with "@"'],
  [/^```/, 'remove the Markdown fence'],
  [/\r./, 'its lines end in a lone CR; save it with LF or CRLF'],
];

/** Aliases can multiply what a small file holds. */
const MOST_MEGABYTES_EXPANDED = 4;
/** Roughly what a value takes besides its text, when written out on a line of its own. */
const BYTES_PER_VALUE = 8;
const DEEPEST_MERGE = 100;

/** Walks a YAML document, and turns whatever is wrong in it into an error with a line. */
export class YamlReader {
  private readonly lines = new LineCounter();
  private readonly document: Document;
  private readonly aliases = lazy(() => anchoredNodes(this.document));
  private room: number = MOST_MEGABYTES_EXPANDED * 2 ** 20;

  constructor(
    text: string,
    private readonly label: string,
  ) {
    // The failsafe schema keeps every scalar as text, so a commit id such as 1234e56 does not become a number.
    // The library's check for repeated keys compares each with all the others, so `entries` does that.
    this.document = parseDocument(text, {
      schema: 'failsafe',
      lineCounter: this.lines,
      prettyErrors: false,
      uniqueKeys: false,
    });
    // An unknown tag is only a warning to YAML, and would silently drop a glob such as !keep.txt.
    const [error] = [
      ...this.document.errors,
      ...this.document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED'),
    ];
    if (!error) return;
    const line = text.split('\n')[this.lines.linePos(error.pos[0]).line - 1] ?? '';
    const hint = HINTS[error.code] ?? LINE_HINTS.find(([sign]) => sign.test(line))?.[1];
    throw new UserError(
      `${this.placeOf(error.pos[0])}: ${hint ?? `this is not valid YAML (${firstLine(error.message)})`}`,
    );
  }

  get root(): unknown {
    return this.document.contents;
  }

  where(node: unknown): string {
    return this.placeOf(isNode(node) ? (node.range?.[0] ?? 0) : 0);
  }

  fail(node: unknown, message: string): never {
    throw new UserError(`${this.where(node)}: ${message}`);
  }

  isEmpty(node: unknown): boolean {
    const value = this.resolve(node);
    return value === null || (isScalar(value) && value.type === 'PLAIN' && /^(|~|null)$/i.test(textOf(value)));
  }

  isText(node: unknown): boolean {
    return isScalar(this.resolve(node));
  }

  /** Null unless the node is a list. */
  items(node: unknown): unknown[] | null {
    const list = this.resolve(node);
    if (!isSeq(list)) return null;
    this.spend(list.items.length, node);
    return list.items;
  }

  /** With those that a merge key, "<<", brings in. A mapping's own keys win, then those merged first. */
  entries(node: unknown, what: string, idOf: (key: string) => string = String, depth: number = 0): Entry[] {
    const map = this.resolve(node);
    if (this.isEmpty(map)) return [];
    if (!isMap(map)) this.fail(node, `${what} must be lines of "key: value", with a space after the colon`);
    if (depth > DEEPEST_MERGE) this.fail(node, `"<<" merges a mapping into itself, or more than ${DEEPEST_MERGE} deep`);
    const [entries, sources] = [new Map<string, Entry>(), [] as unknown[]];
    for (const { key: at, value } of map.items) {
      const key = this.text(at, 'a key');
      if (key === '<<') sources.push(this.items(value) ?? [value]);
      else if (entries.has(idOf(key))) this.fail(at, 'this key is set twice');
      else entries.set(idOf(key), { key, at, value });
    }
    for (const source of sources.flat()) {
      for (const entry of this.entries(source, 'what "<<" merges', idOf, depth + 1)) {
        this.spend(BYTES_PER_VALUE, node);
        if (!entries.has(idOf(entry.key))) entries.set(idOf(entry.key), entry);
      }
    }
    return [...entries.values()];
  }

  /**
   * The entries of a mapping with fixed keys, in any letter case. Those without a value are left out, and so are those
   * that start with "x-", which hold anchors.
   */
  fields<Key extends string>(node: unknown, what: string, known: readonly Key[]): (Entry & { key: Key })[] {
    return this.entries(node, what, (key) => key.toLowerCase()).flatMap((entry) => {
      if (/^x-/i.test(entry.key)) return [];
      const key = known.find((name) => name === entry.key.toLowerCase());
      if (!key) {
        const near = suggest(entry.key.replace(/^-+/, '').replace(/(?<=[a-z])[A-Z]/g, '-$&'), known);
        this.fail(entry.at, `unknown key "${shorten(entry.key, 80)}"${near ? `; did you mean "${near}"?` : ''}`);
      }
      return this.isEmpty(entry.value) ? [] : [{ ...entry, key }];
    });
  }

  text(node: unknown, what: string): string {
    const scalar = this.resolve(node);
    if (!isScalar(scalar)) this.fail(node, `${what} must be a single value`);
    this.spend(textOf(scalar).length + BYTES_PER_VALUE, node);
    return textOf(scalar).trim();
  }

  /** A list, or one value that stands for a list of one. */
  texts(node: unknown, what: string): string[] {
    if (this.isEmpty(node)) return [];
    return (this.items(node) ?? [node]).map((item) => this.text(item, `each item of ${what}`)).filter(Boolean);
  }

  private resolve(node: unknown): unknown {
    if (!isAlias(node)) return node;
    return (
      this.aliases().get(node) ??
      this.fail(node, `put quotes around "*${shorten(node.source, 80)}": YAML reads a leading * as an alias`)
    );
  }

  private spend(amount: number, node: unknown): void {
    this.room -= amount;
    if (this.room >= 0) return;
    this.fail(node, `with its aliases written out, the file is larger than the limit of ${MOST_MEGABYTES_EXPANDED} MB`);
  }

  private placeOf(offset: number): string {
    return `${this.label}:${this.lines.linePos(offset).line}`;
  }
}

/** What each alias stands for, in one walk: the library walks the document for each. */
function anchoredNodes(document: Document): Map<Alias, unknown> {
  const [anchors, nodes] = [new Map<string, unknown>(), new Map<Alias, unknown>()];
  visit(document, {
    Node(_, node) {
      if (isAlias(node)) nodes.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  return nodes;
}

/** An explicit tag, such as !!binary, can make a scalar something other than text. */
function textOf({ value, source }: Scalar): string {
  return typeof value === 'string' ? value : (source ?? '');
}
