import { lazy, memoised, unique } from '../../shared/util/collections.js';
import type { Complaint, Failure } from './complaint.js';
import { withoutNoise, withoutNumbers } from './noise.js';
import { type Messages, respell, unordered } from './site-messages.js';
import { siteKey } from './sites.js';

export interface Comparison {
  /** The attempt on the head that is being judged. */
  judged: Failure;
  /** All of the head's failing attempts, that one too, in their order. They show what varies by itself. */
  head: readonly Failure[];
  base: readonly Failure[];
  /** The one of the base's attempts that has to make each complaint. Without it, any may. */
  against?: Failure;
}

interface Said {
  complaints: Complaint[];
  messages: string[];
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
  const sites = new Map<string, Said>();
  const byPrinted = new Map<string, Said>();
  const saidAt = ({ spec = '', sites: printed }: Complaint): Said => {
    const name = `${spec}\n${printed.join('\n')}`;
    let said = byPrinted.get(name);
    if (said) return said;
    const key = [spec, ...unique(printed.flatMap((site) => siteKey(site, lines) ?? []))].join('\n');
    said = sites.get(key) ?? { complaints: [], messages: [] };
    sites.set(key, said);
    byPrinted.set(name, said);
    return said;
  };
  let last: { complaint: Complaint; said: Said } | undefined;
  for (const complaint of complaints) {
    // A long failure is mostly one line in a loop.
    if (last?.complaint.sites !== complaint.sites || last.complaint.spec !== complaint.spec) {
      last = { complaint, said: saidAt(complaint) };
    }
    const { said } = last;
    said.complaints.push(complaint);
    said.messages.push(withoutNoise(complaint.message, lines));
  }
  return sites;
});

/** The judged attempt's complaints that match none at the base, site by site. With none, it is the same failure. */
export function newComplaints({ judged, head, base, against }: Comparison): Complaint[] {
  if ((against ? [against] : base).some((failure) => saysAll(failure, judged))) return [];
  const [at, atBase] = [head.indexOf(judged), against ? base.indexOf(against) : -1];
  const sites = unique(head.flatMap((failure) => [...bySite(failure).keys()])).map((site): AtSite => {
    const messagesOf = (side: readonly Failure[]): Messages => side.map((one) => bySite(one).get(site)?.messages ?? []);
    return { complaints: bySite(judged).get(site)?.complaints ?? [], ...respell(messagesOf(head), messagesOf(base)) };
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
      // What every run of the test alone says is no chance, whatever it said among the other tests.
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
