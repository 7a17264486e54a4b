import { type Changes, compare, withChanges } from "../../perception/changes.ts";
import type { ScreenElement } from "../../protocol/elements.ts";
import { fitItems } from "../tokens.ts";

export const NOT_ALL_FIT = "Not all changes fit: parse_screen lists the whole screen.";
const PARTS = ["appeared", "disappeared", "changed"] as const;

export type FittedChanges = Changes & { truncated?: true; omitted?: Partial<Record<keyof Changes, number>> };

/** The changes that fit a budget of tokens, and what a client knows of the screen once it has been told of them. */
export function fitChanges(
  before: ScreenElement[],
  after: ScreenElement[],
  budget: number,
): { fields: { changes: FittedChanges }; known: ScreenElement[]; warnings: string[] } {
  const all = compare(before, after);
  const changes = {
    appeared: fitItems(all.appeared, budget * 0.55),
    disappeared: fitItems(all.disappeared, budget * 0.08),
    changed: fitItems(all.changed, budget * 0.17),
  };
  const cut = PARTS.filter((part) => changes[part].length < all[part].length);
  if (cut.length === 0) return { fields: { changes }, known: after, warnings: [] };
  const omitted = Object.fromEntries(cut.map((part) => [part, all[part].length - changes[part].length]));
  return {
    fields: { changes: { ...changes, truncated: true, omitted } },
    // What appeared or changed and did not fit comes with the next look. What has gone needs no more than its count.
    known: withChanges(before, { ...changes, disappeared: all.disappeared }),
    warnings: cut.some((part) => part !== "disappeared") ? [NOT_ALL_FIT] : [],
  };
}
