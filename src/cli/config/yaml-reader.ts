import {
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  visit,
} from 'yaml';
import { messageOf, suggest, UserError } from '../../shared/util/errors.js';
import { count, firstLine, shorten } from '../../shared/util/text.js';

/** A value with its aliases and merge keys resolved. */
export interface Value {
  /** Text, null, an array or a Map. */
  data: unknown;
  /** For the line of an error: where it is written, or else the alias or the mapping that brings it in. */
  node: Node | null;
}

export interface Entry {
  key: string;
  /** The key, for the line of an error. */
  at: Value;
  value: Value;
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
];

/** How often an anchor may be used, where uses within uses multiply. The library's default is 100. */
const MOST_ALIASES = 10_000;

/** Reads a YAML document, and turns whatever is wrong in it into an error with a line. */
export class YamlReader {
  readonly root: Value;
  private readonly lines = new LineCounter();

  constructor(
    saved: string,
    private readonly label: string,
  ) {
    // YAML lets a lone CR end a line, but the library does not, so a first comment would hide the whole file.
    const text = saved.replace(/\r(?!\n)/g, '\n');
    const document = parseDocument(text, {
      // Every scalar but null stays text, so a commit id such as 1234e56 does not become a number.
      schema: 'failsafe',
      customTags: ['null'],
      resolveKnownTags: false,
      merge: true,
      lineCounter: this.lines,
      prettyErrors: false,
      // The library's check compares each key with all the others.
      uniqueKeys: false,
    });
    this.refuseSyntaxError(document, text);
    this.checkNodes(document);
    try {
      this.root = { data: document.toJS({ mapAsMap: true, maxAliasCount: MOST_ALIASES }), node: document.contents };
    } catch (error) {
      const tooMany = `its aliases repeat a value more often than the limit of ${count(MOST_ALIASES, 'time')}`;
      // The library gives no position. A mapping that merges itself overflows the stack.
      const isEndless = error instanceof ReferenceError || error instanceof RangeError;
      this.fail({ node: null }, isEndless ? tooMany : `this is not valid YAML (${firstLine(messageOf(error))})`);
    }
  }

  where({ node }: Pick<Value, 'node'>): string {
    return this.placeOf(node?.range?.[0] ?? 0);
  }

  fail(value: Pick<Value, 'node'>, message: string): never {
    throw new UserError(`${this.where(value)}: ${message}`);
  }

  isEmpty({ data }: Value): boolean {
    return data === null;
  }

  isText({ data }: Value): boolean {
    return data === null || typeof data === 'string';
  }

  /** Null unless the value is a list. */
  items({ data, node }: Value): Value[] | null {
    if (!Array.isArray(data)) return null;
    return data.map((item: unknown, at) => ({ data: item, node: isSeq<Node>(node) ? (node.items[at] ?? node) : node }));
  }

  /** Of the keys that have one id, the mapping's own wins, and then the one merged first. */
  entries(map: Value, what: string, idOf: (key: string) => string = String): Entry[] {
    const { data, node } = map;
    if (data === null) return [];
    if (!(data instanceof Map)) this.fail(map, `${what} must be lines of "key: value", with a space after the colon`);
    const own = new Map(isMap<Scalar, Node>(node) ? node.items.map((pair) => [pair.key?.value, pair]) : []);
    const entries = new Map<string, Entry>();
    for (const [name, item] of data as Map<unknown, unknown>) {
      const pair = own.get(name);
      const at = { data: name, node: pair?.key ?? node };
      const key = this.text(at, 'a key');
      if (!entries.has(idOf(key))) {
        entries.set(idOf(key), { key, at, value: { data: item, node: pair?.value ?? at.node } });
      } else if (pair) this.fail(at, 'this key is set twice');
    }
    return [...entries.values()];
  }

  /**
   * The entries of a mapping with fixed keys, in any letter case. Those without a value are left out, and so are those
   * that start with "x-", which hold anchors.
   */
  fields<Key extends string>(map: Value, what: string, known: readonly Key[]): (Entry & { key: Key })[] {
    return this.entries(map, what, (key) => key.toLowerCase()).flatMap((entry) => {
      if (/^x-/i.test(entry.key)) return [];
      const key = known.find((name) => name === entry.key.toLowerCase());
      if (!key) {
        const near = suggest(entry.key.replace(/^-+/, '').replace(/(?<=[a-z])[A-Z]/g, '-$&'), known);
        this.fail(entry.at, `unknown key "${shorten(entry.key, 80)}"${near ? `; did you mean "${near}"?` : ''}`);
      }
      return this.isEmpty(entry.value) ? [] : [{ ...entry, key }];
    });
  }

  text(value: Value, what: string): string {
    const { data, node } = value;
    if (typeof data === 'string') return data.trim();
    if (data !== null) this.fail(value, `${what} must be a single value`);
    // A leg or a folder may be called null.
    return isScalar(node) ? (node.source ?? '') : '';
  }

  /** A list, or one value that stands for a list of one. */
  texts(value: Value, what: string): string[] {
    if (this.isEmpty(value)) return [];
    return (this.items(value) ?? [value]).map((item) => this.text(item, `each item of ${what}`)).filter(Boolean);
  }

  private refuseSyntaxError(document: Document, text: string): void {
    // An unknown tag is only a warning to YAML, and would silently drop a glob such as !keep.txt.
    const [error] = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
    if (!error) return;
    const line = text.split('\n')[this.lines.linePos(error.pos[0]).line - 1] ?? '';
    const hint = HINTS[error.code] ?? LINE_HINTS.find(([sign]) => sign.test(line))?.[1];
    throw new UserError(
      `${this.placeOf(error.pos[0])}: ${hint ?? `this is not valid YAML (${firstLine(error.message)})`}`,
    );
  }

  /** Finds what the library would pass over, or refuse without a line. */
  private checkNodes(document: Document): void {
    const anchors = new Set<string>();
    visit(document, {
      Node: (_, node) => {
        if (node.anchor) anchors.add(node.anchor);
        if (isAlias(node) && !anchors.has(node.source)) {
          this.fail({ node }, `put quotes around "*${shorten(node.source, 80)}": YAML reads a leading * as an alias`);
        }
        if (!isMap(node)) return;
        // With "<<" last, a mapping's own keys come first, and so win also over merged ones in another letter case.
        node.items.sort((a, b) => Number(isMergeKey(a.key)) - Number(isMergeKey(b.key)));
        const keys = new Set<unknown>();
        for (const key of node.items.flatMap((pair) => (isScalar(pair.key) ? pair.key : []))) {
          if (keys.has(key.value)) this.fail({ node: key }, 'this key is set twice');
          keys.add(key.value);
        }
      },
    });
  }

  private placeOf(offset: number): string {
    return `${this.label}:${this.lines.linePos(offset).line}`;
  }
}

function isMergeKey(key: unknown): boolean {
  return isScalar(key) && typeof key.value === 'symbol';
}
