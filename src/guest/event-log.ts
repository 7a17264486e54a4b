import type { DesktopEvent } from "../protocol/desktop.ts";

const KEPT = 100;

/** What has happened on the desktop lately, in order. A cursor is the number of entries so far. */
export class EventLog {
  private readonly entries: (() => DesktopEvent | undefined | Promise<DesktopEvent | undefined>)[] = [];
  cursor = 0;

  /** `describe` runs when the event is read, since titles arrive late. It returns nothing if its window or tab has gone. */
  add(describe: EventLog["entries"][number]): void {
    this.cursor++;
    if (this.entries.push(describe) > KEPT) this.entries.shift();
  }

  async since(cursor: number): Promise<DesktopEvent[]> {
    const unread = cursor < this.cursor ? this.entries.slice(cursor - this.cursor) : [];
    return (await Promise.all(unread.map((describe) => describe()))).filter((entry) => entry !== undefined);
  }
}
