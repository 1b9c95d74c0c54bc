import { DAY_MS, type History, RECENT_RUNS, type TestName } from '../shared/model/history.js';
import { sum } from '../shared/util/collections.js';
import { keyOf, ranIn } from './known.js';
import { ENTRY_LENGTH } from './package-entries.js';

/** The runs that had one list of tests. */
interface ListRuns {
  id: number;
  runs: number;
  /** Places in `records`, the latest first; only as many as `recent` shows. */
  latest: number[];
  /** From the day of the first record. */
  byDay: Int32Array;
}

/** Those of the latest runs count. One forged record can name a million, which would take all the memory. */
export const MOST_LISTS = 200_000;

/** How often each test ran. It counts by list and not by test, so its time does not grow with runs times tests. */
export class RunCounts {
  private readonly lists = new Map<number, ListRuns>();
  private readonly afterLastFailure = new Map<string, number>();
  private readonly firstDay: number;

  constructor(private readonly history: History) {
    const { records } = history;
    this.firstDay = dayOf(records[0]?.startedAt ?? 0);
    // Most runs have the entries of the run before, in the same places. That spares millions of look-ups.
    const previous: (ListRuns | undefined)[] = [];
    for (const [at, { startedAt, packages, failures }] of [...records.entries()].reverse()) {
      for (const failure of failures) {
        const key = keyOf(failure);
        if (!this.afterLastFailure.has(key)) this.afterLastFailure.set(key, this.runs(failure.package, failure.test));
      }
      this.add(at, dayOf(startedAt) - this.firstDay, bytesOf(packages), previous);
    }
  }

  /** A null test stands for any test of the package. */
  runs(importPath: string, test: string | null): number {
    return sum(this.listsWith(importPath, test).map(({ runs }) => runs));
  }

  /** For a test that has failed. */
  passesInARow(name: TestName): number {
    return this.afterLastFailure.get(keyOf(name)) ?? 0;
  }

  /** The places in `records` of at least its latest runs, in no order. */
  latest(name: TestName): number[] {
    const places: number[] = [];
    for (const { latest } of this.listsWith(name.package, name.test)) places.push(...latest);
    return places;
  }

  byDay(name: TestName): Map<number, number> {
    const days = new Map<number, number>();
    for (const { byDay } of this.listsWith(name.package, name.test)) {
      for (const [at, runs] of byDay.entries()) {
        if (runs > 0) days.set(this.firstDay + at, (days.get(this.firstDay + at) ?? 0) + runs);
      }
    }
    return days;
  }

  private add(record: number, day: number, packed: DataView, previous: (ListRuns | undefined)[]): void {
    // In the bundle an imported constant is a property, which is slow to read millions of times.
    const width = ENTRY_LENGTH;
    for (let place = 0, end = packed.byteLength / width; place < end; place++) {
      const id = numberAt(packed, place * width);
      let list = previous[place];
      if (list?.id !== id) list = previous[place] = this.lists.get(id) ?? this.addList(id, day);
      if (!list) continue;
      if (list.runs++ < RECENT_RUNS) list.latest.push(record);
      list.byDay[day] = (list.byDay[day] ?? 0) + 1;
    }
  }

  private addList(id: number, lastDay: number): ListRuns | undefined {
    if (this.lists.size >= MOST_LISTS) return undefined;
    const list = { id, runs: 0, latest: [], byDay: new Int32Array(lastDay + 1) };
    this.lists.set(id, list);
    return list;
  }

  private listsWith(importPath: string, test: string | null): ListRuns[] {
    return [...this.history.listsOf(importPath)].flatMap(([id, list]) =>
      test === null || ranIn(list, test) ? (this.lists.get(numberAt(bytesOf(id), 0)) ?? []) : [],
    );
  }
}

export function dayOf(milliseconds: number): number {
  return Math.floor(milliseconds / DAY_MS);
}

function bytesOf(text: string): DataView {
  const { buffer, byteOffset, length } = Buffer.from(text, 'latin1');
  return new DataView(buffer, byteOffset, length);
}

/** A list's id as a number. There are millions to compare, and that is several times as fast as with text. */
function numberAt(bytes: DataView, at: number): number {
  return bytes.getUint32(at) * 2 ** 16 + bytes.getUint16(at + 4);
}
