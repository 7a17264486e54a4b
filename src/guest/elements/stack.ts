import { type Box, center as centerOf } from "../../base/geometry.ts";
import type { FoundElement } from "../../protocol/elements.ts";
import type { NativeElement } from "../atspi/native-windows.ts";
import { ROLE } from "../atspi/roles.ts";
import { ancestors, isUnplaced } from "../atspi/tree.ts";
import type { Layer } from "../display/windows.ts";
import { freePoint, subtract } from "./visibility.ts";

/** The windows on the screen at one moment, from the bottom to the top. */
export class Stack {
  constructor(
    readonly layers: Layer[],
    private readonly screen: Box,
    /** The id of the active window, if that is a dialog. */
    private readonly dialog?: number,
  ) {}

  /** What hides parts of a layer: the layers above it, and the screen's edges. */
  holes(id: number): Box[] {
    const [, , width, height] = this.screen;
    const far = 40_000;
    const edges: Box[] = [
      [-far, -far, far, 3 * far],
      [-far, -far, 3 * far, far],
      [width, -far, far, 3 * far],
      [-far, height, 3 * far, far],
    ];
    return [...this.above(id).map(({ box }) => box), ...edges];
  }

  /** A tooltip is not among them, since it makes way for a click. */
  above(id: number): Layer[] {
    return this.layers.slice(this.layers.findIndex((layer) => layer.id === id) + 1).filter(({ tooltip }) => !tooltip);
  }

  /** Whether a layer is what a person would look at first: an open menu or list, or the active dialog. */
  isFront(id: number): boolean {
    const { window, tooltip } = this.layers.find((layer) => layer.id === id) ?? { tooltip: true };
    return window ? window.id === this.dialog : !tooltip;
  }

  /** The modal dialog of the same app that keeps input from a layer. */
  modalOver(id: number): Layer | undefined {
    const own = this.layers.find((layer) => layer.id === id);
    return this.above(id).find(({ pid, window }) => pid === own?.pid && window?.states.includes("modal"));
  }

  shown(id: number, box: Box): Box[] {
    return subtract(box, this.holes(id));
  }
}

/** The middle of a narrow spin button is one of its arrows. */
const aimIn = ([x, y, width, height]: Box, role: number): Box =>
  role === ROLE.spinButton ? [x, y, Math.ceil(width / 3), height] : [x, y, width, height];

/** A native element where it can be seen, or with `beyond` where it lies out of view. */
export function placeOnScreen(
  { node, layer, ...element }: NativeElement,
  stack: Stack,
  beyond: boolean,
): FoundElement | undefined {
  const center = node.visible && freePoint(aimIn(node.visible, node.role), stack.holes(layer));
  if (center && node.visible) return { ...element, source: "atspi", center, box: node.visible };
  if (node.visible || !beyond) return undefined;
  const box = isUnplaced(node)
    ? ([...ancestors(node)].find((outer) => !isUnplaced(outer))?.visible ?? node.box)
    : node.box;
  return {
    ...element,
    source: "atspi",
    center: centerOf(box),
    box,
    states: [...(element.states ?? []), "offscreen"],
  };
}
