import type { Traits } from "../../protocol/elements.ts";
import { has, ROLE, roles } from "./roles.ts";
import { type Accessible, ancestors } from "./tree.ts";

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
