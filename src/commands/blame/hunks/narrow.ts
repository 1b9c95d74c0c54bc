import { addTo, memoised, unique } from '../../../shared/util/collections.js';

/** For each part, those that it is thought not to compile without. */
export type Needs<Part> = ReadonlyMap<Part, readonly Part[]>;

/** All of `parts` together give the failure. The rest says where to look first, and is no evidence. */
export interface Problem<Part> {
  parts: readonly Part[];
  /** Sets to try before any halving, the likeliest first. */
  likely: readonly (readonly Part[])[];
  /** Those that cannot reach the package. They are applied only if the others do not give the failure. */
  far: ReadonlySet<Part>;
  fine: Needs<Part>;
  coarse: Needs<Part>;
}

/** `passes` is any result but the failure that is sought. `related` is for a try that does not build. */
export type Outcome<Part> = 'fails' | 'passes' | 'absent' | { related: Part[][] };

export interface Narrowed<Part> {
  /** These give the failure, and they do not if any one is left out. */
  smallest: Part[];
  /** Those of them that were shown to cause it, and then what these need to compile. */
  causes: Part[];
  /** The causes without what they only need. */
  proven: Part[];
  /** The tries that show it, by passing without one of the causes. */
  passing: Part[][];
}

export interface Tried<Part> {
  parts: Part[];
  outcome: 'fails' | 'passes' | 'absent';
}

/** Where to cut, for as long as the piece does not build. */
const SHARES = [1 / 2, 1 / 4, 3 / 4];
const MOST_REPAIRS = 5;

/**
 * Delta debugging. It halves the difference between a try that passes and one that fails until one part is left. If that
 * does not fail alone, it is kept, and the search goes on for the next. So each cause among n parts takes log n tries.
 */
export class Narrowing<Part> {
  /** The fewest that have failed so far, and those of them that the search has not cleared. */
  failing: Part[];
  left: Part[];
  private readonly neededBy = new Map<Part, Part[]>();

  /** `attempt` is asked for some sets again, and has to remember them. */
  constructor(
    private readonly problem: Problem<Part>,
    private readonly attempt: (parts: Part[]) => Promise<Outcome<Part>>,
  ) {
    this.failing = this.left = [...problem.parts];
    for (const [part, needed] of problem.fine) for (const other of needed) addTo(this.neededBy, other, part);
  }

  async run(): Promise<Narrowed<Part>> {
    if ((await this.attempt([])) === 'fails') return { smallest: [], causes: [], proven: [], passing: [] };
    let kept: Part[] = [];
    let passing: Part[] = [];
    while (passing.length < this.failing.length) {
      const half = await this.tryHalf(passing);
      if (half?.outcome === 'fails') this.failing = half.parts;
      else if (half) passing = half.parts;
      this.left = [...kept, ...except(this.failing, passing)];
      if (half) continue;
      kept = this.left;
      const alone = await this.tryRepairing(this.follow(kept, this.problem.fine), kept.length, kept, 'grow');
      if (alone?.outcome === 'fails') this.failing = alone.parts;
      passing = alone?.parts ?? kept;
    }
    for (;;) {
      this.left = this.failing;
      const narrowed = await this.leaveEachOut();
      if (narrowed) return narrowed;
    }
  }

  /** Tries the failing set without these parts, and without what then does not build. Null if that is not found. */
  tryWithout(parts: readonly Part[]): Promise<Tried<Part> | null> {
    return this.tryRepairing(except(this.failing, parts), 0, [], 'only shrink');
  }

  /** Null if nothing between `passing` and the failing set builds. */
  private async tryHalf(passing: Part[]): Promise<Tried<Part> | null> {
    const { coarse, fine } = this.problem;
    for (const needs of [coarse, fine]) {
      for (const share of SHARES) {
        const piece = this.cut(passing, share, needs);
        const tried =
          piece.length > passing.length && (await this.tryRepairing(piece, passing.length + 1, passing, 'grow'));
        if (tried) return tried;
      }
    }
    return null;
  }

  /** `passing` with a share of the rest and what that needs, and never with all of the rest. */
  private cut(passing: Part[], share: number, needs: Needs<Part>): Part[] {
    const { likely, far } = this.problem;
    const rest = except(this.failing, passing);
    const isOpen = new Set(rest);
    const grow = (parts: Iterable<Part>, more: readonly Part[]): Part[] =>
      unique([...parts, ...this.follow(more, needs)]);
    for (const parts of share === SHARES[0] ? likely : []) {
      const piece = grow(
        passing,
        parts.filter((part) => isOpen.has(part)),
      );
      if (piece.length > passing.length && piece.length < this.failing.length) return piece;
    }
    const near = rest.filter((part) => !far.has(part));
    // All that cannot reach the package count as one.
    const total = near.length > 0 ? Math.min(near.length + 1, rest.length) : rest.length;
    const wanted = passing.length + Math.max(Math.floor(total * share), 1);
    const piece = new Set(passing);
    for (const part of this.neededFirst(near.length > 0 ? near : rest, needs)) {
      if (piece.size >= wanted) break;
      const added = piece.has(part) ? [] : this.follow([part], needs).filter((one) => !piece.has(one));
      if (piece.size + added.length < this.failing.length) for (const one of added) piece.add(one);
    }
    return [...piece];
  }

  /** Where each part needs the next, the first would bring nearly all, and every try would clear only one. */
  private neededFirst(parts: Part[], needs: Needs<Part>): Set<Part> {
    const ordered = new Set<Part>();
    for (const part of parts) {
      if (!ordered.has(part)) for (const one of this.follow([part], needs).reverse()) ordered.add(one);
    }
    return ordered;
  }

  /**
   * Tries a piece of the failing set. While it does not build, what the compiler points to is added or taken out. It keeps
   * `fixed`, and at least `fewest` parts.
   */
  private async tryRepairing(
    piece: Part[],
    fewest: number,
    fixed: Part[],
    may: 'grow' | 'only shrink',
  ): Promise<Tried<Part> | null> {
    if (piece.length === this.failing.length) return { parts: piece, outcome: 'fails' };
    let parts: Part[] | undefined = piece;
    for (let repairs = 0; parts && repairs <= MOST_REPAIRS; repairs++) {
      const outcome = await this.attempt(parts);
      if (typeof outcome === 'string') return { parts, outcome };
      const broken: Part[] = parts;
      parts = outcome.related
        .flatMap((related) => [
          may === 'grow' ? unique([...broken, ...this.follow(related, this.problem.fine)]) : broken,
          except(broken, except(this.follow(except(related, fixed), this.neededBy), fixed)),
        ])
        .find(({ length }) => length !== broken.length && length >= fewest && length < this.failing.length);
    }
    return null;
  }

  /** Null if the failing set has shrunk, since each part then has to prove itself again. */
  private async leaveEachOut(): Promise<Narrowed<Part> | null> {
    const smallest = this.failing;
    const proofs: Part[][] = (await this.attempt([])) === 'passes' ? [smallest] : [];
    for (const part of smallest) {
      if (!this.failing.includes(part)) continue;
      for (const out of [this.follow([part], this.neededBy), [part]]) {
        const tried = await this.tryWithout(out);
        if (tried?.outcome === 'passes') proofs.push(except(smallest, tried.parts));
        if (tried?.outcome !== 'fails') continue;
        this.failing = this.left = tried.parts;
        break;
      }
    }
    if (this.failing !== smallest) return null;
    // Leaving out a cause along with another part proves nothing about that other.
    const own = proofs
      .filter((out) => !proofs.some((other) => other.length < out.length && except(other, out).length === 0))
      .sort((a, b) => a.length - b.length);
    const proven = unique(own.flat());
    return {
      smallest,
      causes: this.follow(proven, this.problem.fine),
      proven,
      passing: own.map((out) => except(smallest, out)),
    };
  }

  /** These parts and all that they lead to, within the failing set. */
  private follow(parts: readonly Part[], links: Needs<Part>): Part[] {
    const within = asSet(this.failing);
    const found = new Set(parts.filter((part) => within.has(part)));
    for (const part of found) for (const other of links.get(part) ?? []) if (within.has(other)) found.add(other);
    return [...found];
  }
}

const asSet = memoised((parts: readonly unknown[]) => new Set(parts));

export function except<Part>(parts: readonly Part[], others: readonly Part[]): Part[] {
  const isOut = new Set(others);
  return parts.filter((part) => !isOut.has(part));
}
