import type { PackageResult } from '../../shared/model/results.js';
import type { GoEvent } from './go-event.js';

const ENTRY = /^ {4}(\S[^:]*\.go:\d+): /;
const MOST_SITES = 10_000;

/** From Go 1.27 an event says whether its text came from t.Error. This keeps that for each line of source. */
export class OutputTypes {
  private sites: Map<string, 'error' | 'log'> | null = null;

  record({ OutputType: type, Output: text = '' }: GoEvent): void {
    // An older Go says nothing of any text, and a newer one marks its own lines first.
    if (type === 'frame') this.sites ??= new Map();
    if (!this.sites || (type !== undefined && type !== 'error')) return;
    const site = ENTRY.exec(text)?.[1];
    if (site === undefined) return;
    if (type === 'error') this.sites.set(site, 'error');
    else if (!this.sites.has(site) && this.sites.size < MOST_SITES) this.sites.set(site, 'log');
  }

  all(): PackageResult['outputTypes'] {
    return this.sites ? Object.fromEntries(this.sites) : undefined;
  }
}
