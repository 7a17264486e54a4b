// What reading and selecting share, in pages and in native apps.

import type { Occurrence } from "../../base/content/words.ts";
import { Failure, quote } from "../../base/errors.ts";
import type { Point } from "../../base/geometry.ts";
import { KEYSYM } from "../../protocol/keysyms.ts";
import type { Clipboard } from "../display/clipboard.ts";
import type { ActorParts, Press } from "../elements/actor.ts";
import type { PageParts } from "../elements/page-target.ts";
import type { Clickable } from "../elements/target.ts";

export type ContentParts = ActorParts & PageParts & { clipboard: Clipboard };

/** The words that were meant, and what the app has selected now; null where it does not say. */
export interface Selection {
  occurrence: Occurrence;
  selected: string | null;
}

export const SHIFT_CLICK: Press = { button: 1, count: 1, modifiers: [KEYSYM.Shift_L] };

export const fixedPoint = (name: string, point: Point): Clickable => ({
  name,
  locate: async () => ({ point, label: undefined }),
});

export const unknownWords = (words: string, why: string): Failure =>
  new Failure("refused", `whether ${quote(words)} is there is unknown: ${why}`, "Look at the screen, or try again.", {
    cause: "unknown",
  });
