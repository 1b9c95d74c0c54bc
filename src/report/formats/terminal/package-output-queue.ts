import type { Screen } from './screen.js';

/** Beyond this a waiting package prints out of turn, so that nothing is lost and memory stays bounded. */
const MOST_WAITING_TEXT = 1024 * 1024;

/** Packages run at once, but Go prints each one's text in one piece. The first to print goes on until it ends. */
export class PackageOutputQueue {
  private current: string | null = null;
  private readonly waiting = new Map<string, { text: string; ended: boolean }>();

  constructor(private readonly screen: Screen) {}

  write(name: string, text: string): void {
    if (text === '') return;
    if (this.current === null) this.switchTo(name);
    if (this.current === name) return this.screen.write(text);
    const queue = this.waiting.get(name) ?? { text: '', ended: false };
    this.waiting.set(name, queue);
    queue.text += text;
    if (queue.text.length > MOST_WAITING_TEXT) this.switchTo(name);
  }

  end(name: string): void {
    const queue = this.waiting.get(name);
    if (queue) queue.ended = true;
    if (this.current === name) this.current = null;
    if (this.current !== null) return;
    const ended = [...this.waiting].filter(([, { ended }]) => ended);
    for (const [name] of ended) this.switchTo(name);
    this.current = null;
    const [next] = this.waiting.keys();
    if (next !== undefined) this.switchTo(next);
  }

  private switchTo(name: string): void {
    this.current = name;
    this.screen.freshLine();
    this.screen.write(this.waiting.get(name)?.text ?? '');
    this.waiting.delete(name);
  }
}
