import type { Box, Point } from "../base/geometry.ts";
import type { Controls } from "./controls.ts";
import type { Aim } from "./hit-target.ts";
import type { Names } from "./names.ts";
import type { Targets } from "./targets.ts";
import type { Tree } from "./tree.ts";
import type { Sight } from "./visibility.ts";

export type Located =
  | { found: "gone" | "hidden" | "disabled" }
  | { found: "away" }
  | { found: "covered"; by: string }
  | { found: "clear"; point: Point; label: string | undefined };

/** Where an element, or a frame inside this one, is now, and whether a click would get to it. */
export function pageReach(tree: Tree, sight: Sight, names: Names, controls: Controls, targets: Targets, aim: Aim) {
  function resolve(ref: string) {
    const [number = 0, ordinal] = ref.split("/").map(Number);
    const element = tree.byNumber(number);
    if (!element) return undefined;
    if (ordinal === undefined) return { element };
    const nodes =
      targets
        .seenAs(element)
        ?.runs.get(ordinal)
        ?.filter((node) => node.isConnected) ?? [];
    // Setting an element's text replaces its node, and the element is still the same.
    return nodes.length || (ordinal === 0 && element.textContent?.trim())
      ? { element, nodes: nodes.length ? nodes : [element] }
      : undefined;
  }

  /** Names what is on top by its outermost layer: a banner, rather than the word in it that is under the point. */
  function describeCover(target: Element, [x, y]: Point): string | undefined {
    const top = tree.elementAt(x, y);
    if (
      !top ||
      (tree.holds(top, target) &&
        getComputedStyle(target).pointerEvents !== "none" &&
        !document.querySelector(":modal"))
    )
      return undefined;
    const layer = tree.closest(top, (one) => tree.holds(tree.parentOf(one) ?? one, target)) ?? top;
    const text = names.shorten(names.tidy(layer.ariaLabel) || names.textIn(layer), 80);
    const tag = `<${layer.localName}${layer.id ? `#${layer.id}` : layer.classList[0] ? `.${layer.classList[0]}` : ""}>`;
    return text ? `${tag.slice(0, 60)} "${text}"` : tag.slice(0, 60);
  }

  /** With `aiming`, the next press is judged by whether it gets there. */
  function locate(ref: string, holes: Box[], aiming = false): Located {
    const target = resolve(ref);
    if (!target) return { found: "gone" };
    const { element, nodes } = target;
    const isControl = !nodes && (controls.declaredType(element) ?? targets.seenAs(element)?.type);
    const surfaces = nodes
      ? sight.rendered(element)
        ? [nodes.flatMap(sight.boxesOf)]
        : []
      : targets.surfaces(element);
    if (surfaces.flat().length === 0) return { found: "hidden" };
    if (
      controls.isDisabled(nodes ? (element.closest("button, a, [aria-disabled]") ?? document.documentElement) : element)
    )
      return { found: "disabled" };
    const reaches = (top: Element | null) => {
      if (isControl) return targets.hits(element, top);
      return (
        (nodes && tree.holds(element, top)
          ? nodes.some((node) => top === node || tree.holds(top as Element, node))
          : tree.holds(element, top)) ||
        (getComputedStyle(element).pointerEvents === "none" && top !== null && tree.holds(top, element))
      );
    };
    const visible = surfaces.map((boxes) => sight.within(boxes, sight.viewport()));
    // Where a hover makes it flicker, its lower or upper edge may hold still.
    const misses = aim.misses(element);
    const edge = ([x, y, width, height]: Box): Box => [x, y + (misses % 2) * height * 0.7, width, height * 0.3];
    for (const boxes of [...(misses ? visible.map((all) => all.map(edge)) : []), ...visible]) {
      const point = sight.findPoint(boxes, holes, (at) => reaches(tree.elementAt(...at)));
      if (!point) continue;
      if (aiming) aim.at(element, point, reaches);
      const traits = isControl ? controls.traitsOf(element, isControl) : undefined;
      const text = nodes && names.shorten(names.tidy(nodes.map((node) => node.textContent).join("")));
      return { found: "clear", point, label: traits ? (traits.naming ? undefined : traits.label) : text };
    }
    const [first] = visible.flat();
    const by = first && describeCover(element, [first[0] + first[2] / 2, first[1] + first[3] / 2]);
    return by ? { found: "covered", by } : { found: "away" };
  }

  /** Scrolls every pane around it. A run of text in a long block is scrolled to by its own box. */
  function scrollTo(ref: string, block: ScrollLogicalPosition): void {
    const { element, nodes } = resolve(ref) ?? {};
    const label = [...((element as HTMLInputElement | undefined)?.labels ?? [])].find((one) => sight.rendered(one));
    const shown = element && sight.boxesOf(element).some((box) => box[2] > 2) ? element : (label ?? element);
    shown?.scrollIntoView({ block, inline: "center", behavior: "instant" });
    const [box] = nodes?.flatMap(sight.boxesOf) ?? [];
    if (box && !sight.cut(box, sight.viewport())) scrollBy({ top: box[1] - innerHeight / 2, behavior: "instant" });
  }

  /** Where a frame's own origin lies in this one, and how much it is scaled. */
  function portal(number: number) {
    const owner = tree.byNumber(number) as HTMLElement | undefined;
    if (!owner || !sight.rendered(owner)) return undefined;
    const [left, top, width, height] = sight.boxOf(owner.getBoundingClientRect());
    if (width < 4 || height < 4) return undefined;
    const { paddingLeft, paddingTop } = getComputedStyle(owner);
    const scale = Math.abs(width - owner.offsetWidth) < 1 ? 1 : width / owner.offsetWidth;
    const origin: Point = [
      left + (owner.clientLeft + Number.parseFloat(paddingLeft)) * scale,
      top + (owner.clientTop + Number.parseFloat(paddingTop)) * scale,
    ];
    return { origin, scale, visible: sight.cut([left, top, width, height], sight.viewport()) };
  }

  /** For each point: true where it gets through to the frame, else what covers it, else false where it is out of view. */
  function throughPortal(number: number, points: Point[]): (boolean | string)[] {
    const owner = tree.byNumber(number);
    return points.map((point) =>
      owner ? tree.elementAt(...point) === owner || (describeCover(owner, point) ?? false) : false,
    );
  }

  return { locate, scrollTo, portal, throughPortal };
}
