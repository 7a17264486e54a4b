// How addresses and places in code are written in lists, where each character costs the reader.
import { shorten } from "../../../../base/text.ts";
import type { SourcePlace } from "../../capabilities.ts";

/** An address of the page's own origin is given from its path on. */
export function relativeUrl(url: string, pageUrl: string, maxLength = 200): string {
  const origin = URL.parse(pageUrl)?.origin ?? "null";
  return shorten(url.startsWith(`${origin}/`) ? url.slice(origin.length) : url, maxLength);
}

export const withoutQuery = (url: string): string => url.replace(/[?#].*/s, "");

/** Empty for code that has no address, such as an evaluated script. */
export function placeText({ url, line, column }: SourcePlace, pageUrl: string): string {
  return url && [relativeUrl(line ? withoutQuery(url) : url, pageUrl), line, line && column].filter(Boolean).join(":");
}

/** Groups the items that have the same key, each group at the place of its last item. */
export function countRepeats<Item>(items: Item[], keyOf: (item: Item) => string): { item: Item; count: number }[] {
  const groups = new Map<string, { item: Item; count: number }>();
  for (const item of items) {
    const key = keyOf(item);
    const count = (groups.get(key)?.count ?? 0) + 1;
    groups.delete(key);
    groups.set(key, { item, count });
  }
  return [...groups.values()];
}

const PAGE_SIZE = 100;

/** The newest items, after passing over `offset` of them, in their own order. */
export function newest<Item>(items: Item[], offset: number): Item[] {
  const end = Math.max(0, items.length - offset);
  return items.slice(Math.max(0, end - PAGE_SIZE), end);
}

export const includesText = (text: string, query: string): boolean => text.toLowerCase().includes(query.toLowerCase());
