import { unique } from '../../shared/util/collections.js';
import { learnSpelling, tokensOf } from './variation.js';

/** The messages at one site, for each attempt of a side. */
export type Messages = readonly (readonly string[])[];

/** Spells the messages at one site so that two are equal if they differ only as one side's own attempts do. */
export function maskVariation(head: Messages, base: Messages): { head: Messages; base: Messages } {
  if (agrees(head) && agrees(base)) return { head, base };
  const onHead = linesBySteadiness(head);
  const atBase = linesBySteadiness(base);
  if ([...onHead.unsteady, ...atBase.unsteady].every((lines) => lines.length === 0)) return byShape(head, base);
  // Words that vary only at the base are no chance: the change has made them steady.
  const byHead = learnSpelling(onHead.unsteady, false);
  const byBase = learnSpelling(atBase.unsteady, true);
  const runsAtBase = speaking(base).length;
  const spell = (line: string, isHead: boolean): string => {
    const isSteady = (isHead ? onHead : atBase).steady.has(line);
    if (isSteady && (isHead ? atBase : onHead).steady.has(line)) return line;
    // A value that holds still on the head is chance only if it varies at the base.
    if (isSteady && isHead) return byBase(line, true) ?? line;
    const holdsStill = isSteady && runsAtBase > 1;
    return byHead(line, holdsStill) ?? byBase(line, holdsStill) ?? line;
  };
  const spellAll = (side: Messages, isHead: boolean): Messages =>
    side.map((messages) =>
      messages.map((message) =>
        message.includes('\n')
          ? message
              .split('\n')
              .map((line) => spell(line, isHead))
              .join('\n')
          : spell(message, isHead),
      ),
    );
  return byShape(spellAll(head, true), spellAll(base, false));
}

/** Attempts that say nothing at the site are left out: they may not have got there. */
function speaking(side: Messages): Messages {
  return side.filter((messages) => messages.length > 0);
}

function agrees(side: Messages): boolean {
  const [first = [], ...others] = speaking(side);
  return others.every((other) => other.length === first.length && other.every((message, at) => message === first[at]));
}

function linesBySteadiness(side: Messages): { steady: Set<string>; unsteady: string[][] } {
  const attempts = speaking(side).map((messages) => new Set(linesOf(messages)));
  const steady = commonTo(attempts);
  return { steady, unsteady: attempts.map((lines) => [...lines].filter((line) => !steady.has(line))) };
}

function commonTo([first = new Set(), ...others]: Set<string>[]): Set<string> {
  return others.length === 0 ? first : new Set([...first].filter((item) => others.every((set) => set.has(item))));
}

/** What varies in a message as a whole: the order of its words, or which lines it has and how often. */
function byShape(head: Messages, base: Messages): { head: Messages; base: Messages } {
  if (agrees(head)) return { head, base };
  const steady = commonTo(speaking(head).map((messages) => new Set(messages)));
  const unsteady = new Set(head.flatMap((messages) => messages.filter((message) => !steady.has(message))));
  if (unsteady.size === 0) return { head, base };
  const spellings = new Map<string, number>();
  for (const key of [...unsteady].map(unordered)) spellings.set(key, (spellings.get(key) ?? 0) + 1);
  const isOneMessage = [...head, ...base].every((messages) => messages.length <= 1);
  const spell =
    isOneMessage && spellings.size > 2
      ? bySteadyLines(head, base)
      : (message: string): string => {
          const key = unordered(message);
          return (spellings.get(key) ?? 0) > 1 ? key : message;
        };
  return { head: head.map((messages) => messages.map(spell)), base: base.map((messages) => messages.map(spell)) };
}

/** A message with other lines each time, such as a dump, is its steady lines and words, if neither side lacks any. */
function bySteadyLines(head: Messages, base: Messages): (message: string) => string {
  const lacksNone = (piecesOf: (messages: readonly string[]) => readonly string[]): boolean => {
    const [onHead = [], atBase = []] = [head, base].map((side) => speaking(side).map((one) => new Set(piecesOf(one))));
    const isAllIn = (steady: Set<string>, side: Set<string>[]): boolean =>
      [...steady].every((piece) => side.some((pieces) => pieces.has(piece)));
    return commonTo(onHead).size > 0 && isAllIn(commonTo(onHead), atBase) && isAllIn(commonTo(atBase), onHead);
  };
  const isSame = lacksNone(linesOf) && lacksNone((messages) => messages.flatMap(tokensOf));
  return (message) => (isSame ? '' : message);
}

export function unordered(message: string): string {
  return unique(message.split('\n')).flatMap(tokensOf).sort().join(' ');
}

function linesOf(messages: readonly string[]): readonly string[] {
  return messages.some((message) => message.includes('\n')) ? messages.join('\n').split('\n') : messages;
}
