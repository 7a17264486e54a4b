import type { DesktopEvent } from "../protocol/desktop.ts";

const KEPT = 100;

type Describe = () => DesktopEvent | undefined | Promise<DesktopEvent | undefined>;

/** What has happened on the desktop lately, in order. A cursor is the number of entries so far. */
export class EventLog {
  private readonly entries: { describe?: Describe; about?: object }[] = [];
  cursor = 0;

  /** `describe` runs when the event is read, since titles arrive late. It returns nothing if its window or tab has gone. */
  add(describe: Describe, about?: object): void {
    this.cursor++;
    if (this.entries.push({ describe, about }) > KEPT) this.entries.shift();
  }

  /** Empties the entries about something that has gone. They would keep all of it in memory. */
  forget(gone: object): void {
    for (const [at, { about }] of this.entries.entries()) if (about === gone) this.entries[at] = {};
  }

  async since(cursor: number): Promise<DesktopEvent[]> {
    const unread = cursor < this.cursor ? this.entries.slice(cursor - this.cursor) : [];
    return (await Promise.all(unread.map(({ describe }) => describe?.()))).filter((entry) => entry !== undefined);
  }
}
