// In Firefox's tree, text is no node of its own. That of a `div`, a `span` or the body is only in its block's Text.
import { type Box, intersect } from "../../base/geometry.ts";
import type { AccessibilityBus } from "./bus.ts";
import { ROLE, typeOfRole } from "./roles.ts";
import { readText } from "./text.ts";
import { type Accessible, ancestors } from "./tree.ts";

const MAX_RUNS = 200;
/** Each child stands in its parent's text as U+FFFC. */
const RUN = /[^\s\ufffc](?:[^\ufffc]*[^\s\ufffc])?/g;

/** Firefox's own dialogs are pages too, each in an internal frame. */
export const isInWebPage = (node: Accessible): boolean =>
  ancestors(node).some(({ role }) => role === ROLE.documentWeb || role === ROLE.internalFrame);

/** The runs of text between the children of a block that is not listed itself, each as a node with its own box. */
export async function looseText(
  bus: AccessibilityBus,
  block: Accessible,
): Promise<{ node: Accessible; text: string }[]> {
  if (typeOfRole(block.role) || !isInWebPage(block)) return [];
  const whole = (await readText(bus, block.ref)) ?? "";
  // Chromium gives each run a node, which stands in this text as its words. So it has more children than marks.
  if (block.count >= whole.split("\ufffc").length && block.children.some(({ role }) => role === ROLE.static)) return [];
  const pane = ancestors(block).find(({ visible }) => visible)?.visible;
  const runs = [...whole.matchAll(RUN)];
  // Past the limit, the rest is one run.
  const rest = runs.splice(MAX_RUNS).map(([text]) => text);
  const place = async ({ 0: own, index: at }: RegExpExecArray, index: number) => {
    const text = index === MAX_RUNS - 1 ? [own, ...rest].join(" ") : own;
    const start = [...whole.slice(0, at)].length;
    // A range that reaches the end of a run takes in the start of what follows it, which may be on the next line.
    const end = start + Math.max(1, [...own].length - 1);
    const box = (await bus.call<Box>(block.ref, "Text.GetRangeExtents", "iiu", start, end, 0)) ?? block.box;
    const visible = pane && intersect(box, pane);
    return { text, node: { ...block, role: ROLE.static, box, visible, parent: block, index, count: 0, children: [] } };
  };
  return Promise.all(runs.map(place));
}
