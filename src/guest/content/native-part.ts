// Finds the native window, table, document or element that is to be read or searched.
import { onlyPixels } from "../../base/content/errors.ts";
import { gone } from "../../base/element-errors.ts";
import { Failure, quote } from "../../base/errors.ts";
import type { Box } from "../../base/geometry.ts";
import type { Target } from "../../protocol/desktop.ts";
import { keyOf } from "../atspi/content/contents.ts";
import { readLineKey } from "../atspi/content/passages.ts";
import type { NativeElement, NativeWindows } from "../atspi/native-windows.ts";
import { has, ROLE } from "../atspi/roles.ts";
import { type Accessible, descendants } from "../atspi/tree.ts";
import type { Layer } from "../display/windows.ts";
import type { Actor } from "../elements/actor.ts";
import { NativeTarget } from "../elements/native-target.ts";
import type { Stack } from "../elements/stack.ts";
import type { ContentParts } from "./selection.ts";

/** The share of its window that the main content takes up, at least. */
export const MAIN_SHARE = 0.3;
const WALK_MS = 20_000;

export interface Part {
  native: NativeWindows;
  stack: Stack;
  layer: number;
  /** What an error calls it. */
  name: string;
  node: Accessible;
  /** The target is a paragraph or line of `node`. */
  isPassage: boolean;
  /** Those of its window. */
  elements: NativeElement[];
  blind: Box[];
  isCut: boolean;
}

export const isDocument = ({ role, states }: Accessible): boolean =>
  role === ROLE.documentText ||
  role === ROLE.documentWeb ||
  role === ROLE.terminal ||
  ((role === ROLE.text || role === ROLE.entry) && has(states, "multiLine"));

export function paragraphsOf({ native }: Part, document: Accessible, signal: AbortSignal) {
  const end = performance.now() + WALK_MS;
  return native.contents.flows.paragraphs(document, async () => !signal.aborted && performance.now() < end);
}

/** The window that a target is, or without one the active window. Undefined for any other target. */
export async function windowOf(
  parts: ContentParts,
  stack: Stack,
  target: Target | undefined,
): Promise<Layer | undefined> {
  if (target && !target.key.startsWith("window ")) return undefined;
  const id = target ? Number(target.key.split(" ")[1]) : await parts.windows.activeId();
  const layer = stack.layers.find(({ window }) => window && window.id === id);
  if (layer) return layer;
  throw target
    ? gone(target.name)
    : new Failure("refused", "no window is active", "Click one, or start one with launch_app.");
}

export async function findPart(
  parts: ContentParts,
  actor: Actor,
  target: Target | undefined,
  verb: "read" | "select",
): Promise<Part> {
  const { scene } = parts;
  const window = await windowOf(parts, await scene.stack(), target);
  const name = target?.name ?? `the window ${quote(window?.window?.title)}`;
  const native = scene.trees?.native;
  const [root] = (window && (await native?.apps())?.get(window.pid ?? undefined)) || [];
  const key = window ? root && `atspi ${root.join(" ")}` : target?.key;
  if (!native || !key) throw onlyPixels(name, verb);
  const { stack, views, elements } = await new NativeTarget(scene, actor, key, name).readApp(true);
  const holder = readLineKey(key)?.view ?? native.contents.places.get(key)?.holder;
  const element = elements.find((one) => one.key === key);
  for (const { tree, layer } of views.flatMap(({ trees }) => trees)) {
    const isMeant = (one: Accessible) => (holder ? keyOf(one) === holder : one === element?.node || keyOf(one) === key);
    const node = window ? layer === window.id && tree : descendants(tree).find(isMeant);
    if (!node) continue;
    const blind = views.flatMap((view) => view.blind).flatMap((one) => (one.layer === layer ? [one.box] : []));
    const own = elements.filter((one) => one.layer === layer || one === element);
    const isCut = views.some(({ cut }) => cut);
    return { native, stack, layer, name, node, isPassage: holder !== undefined, elements: own, blind, isCut };
  }
  throw window ? onlyPixels(name, verb) : gone(name, "is gone or no longer shown");
}
