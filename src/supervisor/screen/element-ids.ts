import { logDropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { readIfPresent, replaceFile } from "../../base/files.ts";
import { isAnotherIcon } from "../../perception/icons.ts";
import type { Remembered } from "../../protocol/elements.ts";

const KEPT = 20_000;
const RESERVED = 500;

/** Gives each element an id for as long as it is among the last 20,000 seen. No id is given twice. */
export class ElementIds {
  private readonly ids = new Map<string, number>();
  private readonly elements = new Map<number, Remembered>();
  private last: number;
  private saved: number;

  /** The file carries the count on to the next instance with this number, whose ids must not repeat this one's. */
  constructor(private readonly counterPath: string) {
    this.last = this.saved = Number.parseInt(readIfPresent(counterPath) ?? "", 10) || 0;
  }

  identify(elements: Remembered[]): number[] {
    const ids = elements.map((element) => {
      const known = this.byKey(element.key);
      // An icon's key is its place, which another icon may take.
      const before = known && !isAnotherIcon(known, element) ? known : undefined;
      const id = (before && this.ids.get(element.key)) ?? ++this.last;
      this.ids.set(element.key, id);
      // A map keeps the order of insertion, so the first entry is the one seen longest ago.
      this.elements.delete(id);
      this.elements.set(id, before?.looksLike ? { ...element, looksLike: before.looksLike } : element);
      return id;
    });
    for (const [id, { key }] of this.elements) {
      if (this.elements.size <= KEPT) break;
      this.elements.delete(id);
      if (this.ids.get(key) === id) this.ids.delete(key);
    }
    if (this.last > this.saved) this.save(this.last + RESERVED);
    return ids;
  }

  hasGiven(id: number): boolean {
    return id > 0 && id <= this.last;
  }

  byKey(key: string): Remembered | undefined {
    return this.elements.get(this.ids.get(key) ?? 0);
  }

  recall(id: number): Remembered {
    const element = this.elements.get(id);
    if (element) return element;
    const error = this.hasGiven(id) ? `element ${id} is gone` : `there is no element ${id}`;
    throw new Failure("not-found", error, "Call parse_screen for the ids of what is there now.");
  }

  forgetAll(): void {
    this.ids.clear();
    this.elements.clear();
    if (this.saved !== this.last) this.save(this.last);
  }

  private save(count: number): void {
    this.saved = count;
    try {
      replaceFile(this.counterPath, `${count}\n`);
    } catch (cause) {
      // On a full disk, a later instance starts from an older count.
      logDropped("saving the last element id", cause);
    }
  }
}
