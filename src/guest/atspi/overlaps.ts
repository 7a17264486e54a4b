import { area, type Box, center, contains, intersect, shareInside } from "../../base/geometry.ts";
import type { Layer } from "../display/windows.ts";
import type { Described } from "./describe.ts";
import { has, ROLE, roles } from "./roles.ts";
import { type Accessible, ancestors, descendants } from "./tree.ts";

const MENU_ITEMS = roles("menu", "menuItem", "checkMenuItem", "radioMenuItem", "listItem");

/** How far two boxes are the same, from 0 to 1: their intersection over their union. */
export function likeness(a: Box, b: Box): number {
  const common = intersect(a, b);
  return common ? area(common) / (area(a) + area(b) - area(common)) : 0;
}

/** The popup that a node is drawn in, although it is in another window's tree. */
export function popupOf(node: Accessible, popups: Layer[]): number | undefined {
  const around = popups.filter(({ box }) => !node.visible || contains(box, center(node.visible)));
  for (const { box, role, parent } of around.length ? ancestors(node) : []) {
    const inMenu = MENU_ITEMS.has(role) && (parent?.role === ROLE.menu || parent?.role === ROLE.popupMenu);
    const home = around.find((popup) =>
      inMenu ? Math.abs(popup.box[2] - box[2]) < 60 : likeness(popup.box, box) > 0.7,
    );
    if (home) return home.id;
  }
  return undefined;
}

/** Leaves out what lies under a popover or dialog that is drawn within the window. */
export function uncovered(elements: Described[], tree: Accessible): Described[] {
  const floating = [...descendants(tree)].filter(
    (node) => node.visible && node.children.length && (has(node.states, "modal") || node.role === ROLE.dialog),
  );
  return elements.filter(({ node }) => {
    const over = floating.findLast(({ box }) => contains(box, center(node.box)));
    return !over || [...ancestors(node)].includes(over);
  });
}

/** The index of the selected tab, in the nearest row of as many tabs as the stack has pages. */
function selectedPage(stack: Accessible): number | undefined {
  for (const outer of ancestors(stack.parent)) {
    for (const { children } of descendants(outer)) {
      const tabs = children.filter(({ role }) => role === ROLE.pageTab);
      const selected = tabs.findIndex(({ states }) => has(states, "selected"));
      if (tabs.length === stack.count && selected >= 0 && ![...ancestors(tabs[0])].includes(stack)) return selected;
    }
  }
  return undefined;
}

/**
 * GTK 4 goes on describing a stack's page after another has replaced it. This keeps the one whose tab is selected.
 * Where there are no tabs it keeps none, and returns the stack's box for its pixels to be read.
 */
export function dropHiddenPages(node: Accessible): Box[] {
  const boxOf = (page: Accessible) => page.visible ?? page.children[0]?.visible;
  const pages = node.children.filter((child) => {
    const box = boxOf(child);
    return (
      box &&
      node.visible &&
      shareInside(node.visible, box) > 0.6 &&
      child.role !== ROLE.filler &&
      child.role !== ROLE.image
    );
  });
  if (pages.length > 1 && pages.length === node.children.length && node.visible) {
    const shown = selectedPage(node);
    node.children = pages.filter(({ index }) => index === shown);
    if (node.children.length === 0) return [node.visible];
  }
  return node.children.flatMap(dropHiddenPages);
}
