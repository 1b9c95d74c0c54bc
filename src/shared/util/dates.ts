const MONTHS = 'January February March April May June July August September October November December'.split(' ');

/** "2026-11-02T09:14:00Z". Such times sort as text. */
export function isoTime(milliseconds: number): string {
  return `${new Date(milliseconds).toISOString().slice(0, -5)}Z`;
}

/** "2026-11-02", in UTC. */
export function isoDate(milliseconds: number): string {
  return isoTime(milliseconds).slice(0, 10);
}

/** "2 November", in UTC. */
export function dayAndMonth(time: string): string {
  const date = new Date(time);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}
