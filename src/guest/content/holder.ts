// Finds a native table or document again.
import { covered, gone, notInView } from "../../base/element-errors.ts";
import { type Box, center, type Point } from "../../base/geometry.ts";
import type { Holder } from "../atspi/content/contents.ts";
import type { NativeWindows } from "../atspi/native-windows.ts";
import type { Actor } from "../elements/actor.ts";
import { NativeTarget } from "../elements/native-target.ts";
import type { Stack } from "../elements/stack.ts";
import { coveredByWindow } from "../elements/target.ts";
import { freePoint } from "../elements/visibility.ts";
import type { ContentParts } from "./selection.ts";

const FRESH_MS = 300;

/** A reading that ended after this time still holds: it is a moment old, and nothing has been done since. */
export const freshSince = ({ input }: ContentParts): number => Math.max(performance.now() - FRESH_MS, input.actedAt);

export interface Held extends Holder {
  native: NativeWindows;
  stack: Stack;
}

export type InWindow = Pick<Held, "stack" | "layer">;

/** `name` is what an error calls the element in it. */
export async function findHolder(parts: ContentParts, actor: Actor, key: string, name: string): Promise<Held> {
  const native = parts.scene.trees?.native;
  if (!native) throw gone(name);
  const begun = performance.now();
  const known = native.contents.holders.get(key);
  if (known && known.at > freshSince(parts)) {
    const stack = await parts.scene.stack();
    if (stack.layers.some(({ id }) => id === known.layer)) return { ...known, native, stack };
  }
  const { stack } = await new NativeTarget(parts.scene, actor, key, name).readApp(true);
  const holder = native.contents.holders.get(key);
  if (!holder || holder.at < begun) throw gone(name, "is gone or no longer shown");
  return { ...holder, native, stack };
}

export function requireUnblocked({ stack, layer }: InWindow, name: string): void {
  const modal = stack.modalOver(layer);
  if (modal)
    throw covered(name, `the modal dialog ${JSON.stringify(modal.window?.title)}`, "Answer that dialog first.");
}

/** A point in a box that no other window covers. */
export function pointIn({ stack, layer }: InWindow, box: Box | undefined, name: string): Point {
  const point = box && freePoint(box, stack.holes(layer));
  if (point) return point;
  throw (box && coveredByWindow(name, stack, layer, center(box))) ?? notInView(name);
}

/** Gives the keyboard to a layer's window, unless a menu is open, which would take the keys. */
export async function takeKeyboard(parts: ContentParts, held: InWindow, name: string): Promise<void> {
  const { stack, layer } = held;
  requireUnblocked(held, name);
  const { window, pid } = stack.layers.find(({ id }) => id === layer) ?? {};
  if (stack.above(layer).some((one) => !one.window && one.pid === pid))
    throw covered(name, "an open menu or popup", 'Close that with press_keys("Escape").');
  if (window && (await parts.windows.activeId()) !== window.id) await parts.arranger.focus(window.id);
}
