import { addTo, lazy, memoised, remembered, unique } from '../../shared/util/collections.js';
import type { Complaint, Failure } from './complaint.js';
import { causeId } from './describe.js';
import { type Time, withoutNoise, withoutNumbers } from './noise.js';
import { maskVariation, type Messages, unordered } from './site-messages.js';
import { siteKey } from './sites.js';
import { tokensOf } from './variation.js';

export interface Comparison {
  /** The attempt on the head that is being judged. */
  judged: Failure;
  /** All of the head's failing attempts, that one too, in their order. They show what varies by itself. */
  head: readonly Failure[];
  base: readonly Failure[];
  /** The one of the base's attempts that has to make each complaint. Without it, any may. */
  against?: Failure;
  /** An attempt at the base ran between two on the head, so a time that holds still on the head is not the clock's. */
  isInterleaved?: boolean;
}

interface SiteText {
  complaints: Complaint[];
  /** Without noise. */
  messages: string[];
  /** The dates and durations of each message that has some, by its index. */
  times: Map<number, Time[]>;
}

type Counts = ReadonlyMap<string, number>;

/** One site's messages in each attempt, spelt so that they can be compared. */
interface AtSite {
  /** Those of the judged attempt, in the order of its messages. */
  complaints: readonly Complaint[];
  head: Messages;
  base: Messages;
}

const counted = memoised((messages: readonly string[]): Counts => {
  const counts = new Map<string, number>();
  for (const message of messages) counts.set(message, (counts.get(message) ?? 0) + 1);
  return counts;
});

const bySite = memoised(({ complaints, lines }: Failure) => {
  const sites = new Map<string, SiteText>();
  const byPrinted = new Map<string, SiteText>();
  const textAt = ({ spec = '', sites: printed }: Complaint): SiteText => {
    const name = `${spec}\n${printed.join('\n')}`;
    let said = byPrinted.get(name);
    if (said) return said;
    const key = [spec, ...unique(printed.flatMap((site) => siteKey(site, lines) ?? []))].join('\n');
    said = sites.get(key) ?? { complaints: [], messages: [], times: new Map() };
    sites.set(key, said);
    byPrinted.set(name, said);
    return said;
  };
  let last: { complaint: Complaint; said: SiteText } | undefined;
  for (const complaint of complaints) {
    // A long failure is mostly one line in a loop.
    if (last?.complaint.sites !== complaint.sites || last.complaint.spec !== complaint.spec) {
      last = { complaint, said: textAt(complaint) };
    }
    const { said } = last;
    said.complaints.push(complaint);
    const index = said.messages.length;
    said.messages.push(withoutNoise(complaint.message, lines, (time) => addTo(said.times, index, time)));
  }
  return sites;
});

/** The judged attempt's complaints that match none at the base, site by site. With none, it is the same failure. */
export function newComplaints(comparison: Comparison): Complaint[] {
  return unique([...complaintsWithNewWords(comparison), ...complaintsWithNewTimes(comparison)]);
}

/** A date or a duration is a value if it holds still in every attempt of each side, and each side has had two. */
function complaintsWithNewTimes({ judged, head, base, isInterleaved }: Comparison): Complaint[] {
  return [...bySite(judged)].flatMap(([site, text]) => {
    const steadyOn = (side: readonly Failure[], place: string): Set<string> | null => {
      const [first, ...others] = side.flatMap(
        (failure) => timesByPlace(bySite(failure).get(site) ?? NO_TEXT).get(place) ?? [],
      );
      return first && others.length > 0 && others.every(({ key }) => key === first.key) ? first.values : null;
    };
    const valuesAtBase = new Map<string, Set<string> | null>();
    const isNew = (place: string, { text: value, isClock }: Time): boolean =>
      (isInterleaved === true || !isClock) &&
      remembered(valuesAtBase, place, () => steadyOn(head, place) && steadyOn(base, place))?.has(value) === false;
    return [...text.times].flatMap(([index, times]) =>
      times.some((time, at) => isNew(placeOf(text, index, at), time)) ? (text.complaints[index] ?? []) : [],
    );
  });
}

const NO_TEXT: SiteText = { complaints: [], messages: [], times: new Map() };

const formsOf = memoised(({ messages, times }: SiteText) => {
  const forms = new Map<string, string>();
  const formOf = (message: string): string => remembered(forms, message, () => causeId(withoutNumbers(message)));
  return new Map([...times.keys()].map((index) => [index, formOf(messages[index] ?? '')]));
});

/** Which time of which message, whatever numbers the message holds. */
function placeOf(text: SiteText, index: number, at: number): string {
  return `${formsOf(text).get(index)} ${at}`;
}

const timesByPlace = memoised((text: SiteText) => {
  const found = new Map<string, string[]>();
  for (const [index, times] of text.times) {
    times.forEach((time, at) => addTo(found, placeOf(text, index, at), time.text));
  }
  return new Map(
    [...found].map(([place, all]) => [place, { values: new Set(all), key: unique(all).sort().join('\n') }]),
  );
});

/** Enough of a failure to tell its cause from another, and a bound on the work. */
const MOST_MESSAGES = 30;
const LONGEST_MESSAGE = 4096;

/** Its sites, and the words at each, as "site\0word". What was printed beside a complaint is often another test's. */
export const traitsIn: (failure: Failure) => Set<string> = memoised((failure: Failure) => {
  const all = [...bySite(failure)];
  const sited = all.filter(([, { complaints }]) => complaints.some(({ kind }) => kind !== 'print'));
  return new Set(
    (sited.length > 0 ? sited : all).flatMap(([site, { messages }]) => {
      const words = messages.slice(0, MOST_MESSAGES).flatMap((message) => tokensOf(message.slice(0, LONGEST_MESSAGE)));
      return ['', ...words].map((word) => `${site}\0${word}`);
    }),
  );
});

function complaintsWithNewWords({ judged, head, base, against }: Comparison): Complaint[] {
  if ((against ? [against] : base).some((failure) => saysAll(failure, judged))) return [];
  const at = head.indexOf(judged);
  const atBase = against ? base.indexOf(against) : -1;
  const sites = unique(head.flatMap((failure) => [...bySite(failure).keys()])).map((site): AtSite => {
    const messagesOf = (side: readonly Failure[]): Messages => side.map((one) => bySite(one).get(site)?.messages ?? []);
    return {
      complaints: bySite(judged).get(site)?.complaints ?? [],
      ...maskVariation(messagesOf(head), messagesOf(base)),
    };
  });
  // An attempt that says less, and nothing else, shows that the rest comes and goes.
  const quieter = [...head.keys()].filter(
    (other) =>
      other !== at &&
      head[other]?.complaints.length &&
      sites.every((site) => site.head[other]?.every((message) => says(site.head[at], message))),
  );
  const comesAndGoes = (site: AtSite, message: string, complaint: Complaint): boolean =>
    quieter.some((other) => {
      // The first pass lacks a complaint that every re-run makes: it is steady when the test runs alone.
      if (other === 0 && head.length > 2 && site.head.slice(1).every((said) => says(said, message))) return false;
      const isAlike = head[other]?.isPlain === judged.isPlain || (judged.isPlain && complaint.sites.length === 0);
      return isAlike && !says(site.head[other], message);
    });
  return sites.flatMap((site) => {
    const met = new Map<string, number>();
    return site.complaints.filter((complaint, index) => {
      const message = site.head[at]?.[index] ?? '';
      const allowed = atBase >= 0 && !says(site.base[atBase], message) ? 0 : timesAtBase(site, message);
      if (allowed > 0) met.set(message, (met.get(message) ?? 0) + 1);
      return (met.get(message) ?? 1) > allowed && !comesAndGoes(site, message, complaint);
    });
  });
}

/** Whether more attempts could show that these new complaints differ from the base's only by chance. */
export function mayBeChance(fresh: readonly Complaint[], { judged, head, base }: Comparison): boolean {
  const roughly = (message: string): string => (head.length < 3 ? '' : unordered(withoutNumbers(message)));
  const wanted = new Set(fresh);
  return [...bySite(judged)].every(([site, { complaints, messages }]) => {
    const known = lazy(() => new Set(base.flatMap((one) => bySite(one).get(site)?.messages.map(roughly) ?? [])));
    return complaints.every((complaint, at) => !wanted.has(complaint) || known().has(roughly(messages[at] ?? '')));
  });
}

function says(messages: readonly string[] | undefined, message: string): boolean {
  return messages !== undefined && counted(messages).has(message);
}

function saysAll(failure: Failure, other: Failure): boolean {
  return [...bySite(other)].every(([site, { messages }]) => {
    const said = bySite(failure).get(site)?.messages ?? [];
    if (messages.every((message, at) => message === said[at])) return true;
    const counts = counted(said);
    return (
      messages.every((message) => counts.has(message)) &&
      [...counted(messages)].every(([message, times]) => times <= (counts.get(message) ?? 0))
    );
  });
}

/** How often a message is repeated counts only if that is steady on both sides. */
function timesAtBase({ head, base }: AtSite, message: string): number {
  if (!base.some((said) => says(said, message))) return 0;
  const timesIn = (side: Messages): number[] => side.map((said) => counted(said).get(message) ?? 0).filter(Boolean);
  const varies = (times: number[]): boolean => times.some((count) => count !== times[0]);
  const atBase = timesIn(base);
  return varies(atBase) || varies(timesIn(head)) ? Infinity : (atBase[0] ?? 0);
}
