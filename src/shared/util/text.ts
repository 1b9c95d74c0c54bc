const MONTHS = 'January February March April May June July August September October November December'.split(' ');

export function count(amount: number, singular: string, plural: string = `${singular}s`): string {
  // toLocaleString would load ICU, which costs more than a cached run's own work.
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ',')} ${amount === 1 ? singular : plural}`;
}

/** "a", "a and b", "a, b and c", "a, b, c and 4 more". */
export function listOf(items: readonly string[], most: number = Infinity): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function duration(seconds: number): string {
  if (seconds < 59.95) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}m${String(whole % 60).padStart(2, '0')}s`;
}

export function shortSha(sha: string): string {
  return sha.slice(0, 7);
}

export function shorten(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function firstLine(text: string): string {
  return shorten(text.trim().split('\n', 1)[0]?.trim() ?? '', 300);
}

/** Drops colour codes, and spells out the characters that a terminal, XML or HTML would not show as text. */
export function printable(text: string): string {
  return text
    .replace(/\x1b\[[\d;]*m/g, '')
    .replaceAll('\r\n', '\n')
    .replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`)
    .replace(/[\p{Surrogate}\ufffe\uffff]/gu, '\ufffd');
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s*\n\s*/g, ' ');
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
}

export function shellCommand(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}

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
