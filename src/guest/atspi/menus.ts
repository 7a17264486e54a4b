import { center, union } from "../../base/geometry.ts";
import type { Traits } from "../../protocol/elements.ts";
import { has, ROLE, roles } from "./roles.ts";
import { type Accessible, ancestors, descendants } from "./tree.ts";

const ITEMS = roles("menu", "menuItem", "checkMenuItem", "radioMenuItem");
const MENUS = roles("menu", "popupMenu");

/** What a node has to do with menus. GTK 3 makes an item with a menu the menu itself, and Qt its parent. */
export function menuTraits(node: Accessible): Pick<Traits, "opensMenu" | "inMenu"> {
  const { role, count, states, parent } = node;
  const isItem = ITEMS.has(role);
  // GTK 4's items hold their own labels.
  const holdsMenu = role === ROLE.menuItem && count === 1 && node.children.every((child) => MENUS.has(child.role));
  const opens = role === ROLE.menu || role === ROLE.menuButton || holdsMenu || (isItem && has(states, "hasPopup"));
  const isInMenu = isItem && ancestors(parent).some((outer) => MENUS.has(outer.role));
  return { opensMenu: opens || undefined, inMenu: isInMenu || undefined };
}

/**
 * Java's bridge places a menu's items from the item that opened it, and not from their popup. This moves them to the
 * popup, which they fill.
 */
export function alignPopups(tree: Accessible): void {
  for (const { role, box, parent, children } of descendants(tree)) {
    if (role !== ROLE.popupMenu || !children.some((child) => ITEMS.has(child.role))) continue;
    const isHeld = parent?.box[2] === box[2] && parent.box[3] === box[3];
    const [from, to] = [center(children.map((child) => child.box).reduce(union)), center(isHeld ? parent.box : box)];
    for (const item of children) {
      const [x, y, width, height] = item.box;
      item.visible = item.box = [x + to[0] - from[0], y + to[1] - from[1], width, height];
    }
  }
}
