import type { Screen } from './screen.js';

/** Beyond this a waiting package speaks out of turn, so that nothing is lost and memory stays bounded. */
const MOST_WAITING_TEXT = 1024 * 1024;

/** Packages run at once, but Go prints each one's text in one piece. The first to speak holds the floor. */
export class Floor {
  private holder: string | null = null;
  private readonly waiting = new Map<string, { text: string; ended: boolean }>();

  constructor(private readonly screen: Screen) {}

  say(speaker: string, text: string): void {
    if (text === '') return;
    if (this.holder === null) this.give(speaker);
    if (this.holder === speaker) return this.screen.write(text);
    const queue = this.waiting.get(speaker) ?? { text: '', ended: false };
    this.waiting.set(speaker, queue);
    queue.text += text;
    if (queue.text.length > MOST_WAITING_TEXT) this.give(speaker);
  }

  leave(speaker: string): void {
    const queue = this.waiting.get(speaker);
    if (queue) queue.ended = true;
    if (this.holder === speaker) this.holder = null;
    if (this.holder !== null) return;
    const ended = [...this.waiting].filter(([, { ended }]) => ended);
    for (const [name] of ended) this.give(name);
    this.holder = null;
    const [next] = this.waiting.keys();
    if (next !== undefined) this.give(next);
  }

  private give(speaker: string): void {
    this.holder = speaker;
    this.screen.freshLine();
    this.screen.write(this.waiting.get(speaker)?.text ?? '');
    this.waiting.delete(speaker);
  }
}
