// The rows, list items and groups that the elements of an accessibility tree lie in. It needs no call to the app.
import type { Container, ContainerKind } from "../../protocol/containers.ts";
import type { NativeElement } from "./native-windows.ts";
import { ROLE, roles } from "./roles.ts";
import { tidy } from "./text.ts";
import { type Accessible, ancestors, isUnplaced } from "./tree.ts";

const MAX_TEXTS = 40;
const ITEMS = roles("listItem", "treeItem");
const GROUPS = roles("panel", "grouping", "table", "tree", "treeTable", "list", "listBox", "pageTab");
const BOXES = roles("filler", "panel");

/** A box that holds a label and something else, and is built like another beside it. */
function isCard(node: Accessible): boolean {
  const make = ({ role, children }: Accessible) => String([role, ...children.map((child) => child.role)]);
  const labels = node.children.filter(({ role }) => role === ROLE.label).length;
  if (!BOXES.has(node.role) || labels === 0 || labels === node.children.length) return false;
  // A form's fields are built alike too, each with its label.
  const isField = node.children.length === 2 && !node.children.some(({ role }) => role === ROLE.pushButton);
  return !isField && (node.parent?.children ?? []).some((other) => other !== node && make(other) === make(node));
}

function kindOf(node: Accessible): ContainerKind | undefined {
  if (node.role === ROLE.tableRow || node.cell) return "row";
  if (ITEMS.has(node.role)) return "item";
  // Most tables have no rows, only cells. A row is then the cells that lie side by side.
  if (node.role === ROLE.tableCell)
    return node.parent?.role === ROLE.tableCell || node.parent?.role === ROLE.tableRow ? undefined : "row";
  if (GROUPS.has(node.role) && node.name && node.parent) return "group";
  return isCard(node) ? "card" : undefined;
}

/** The containers of some elements, and the key of each element's innermost one. `outermost` gives its window's key. */
export function nativeContainers(elements: NativeElement[], outermost: (element: NativeElement) => string) {
  const byPlace = new Map<string, Container>();
  const containerOf = new Map<string, string>();

  function around(from: Accessible | undefined, element: NativeElement): Container | undefined {
    const node = ancestors(from).find(kindOf);
    const kind = node && kindOf(node);
    if (!node || !kind) return undefined;
    const isCell = node.cell || (node.role === ROLE.tableCell && !isUnplaced(node));
    const place = isCell ? `${node.parent?.ref.join(" ")} at ${node.cell?.row ?? node.box[1]}` : node.ref.join(" ");
    const known = byPlace.get(place);
    if (known) return known;
    const parent = around(node.parent, element)?.key ?? outermost(element);
    // Toolkits reuse a row's objects for other rows, so a row is known by its first element.
    const key = kind === "row" || kind === "item" ? `row of ${element.key}` : `atspi ${place}`;
    const made = { key, kind, name: isCell ? "" : tidy(node.name), texts: [], parent };
    byPlace.set(place, made);
    return made;
  }

  for (const element of elements) {
    const container = around(element.node, element);
    containerOf.set(element.key, container?.key ?? outermost(element));
    const said = [element.naming || element.isCell ? "" : element.label, element.value ?? ""].filter(Boolean);
    if (container && container.texts.length < MAX_TEXTS) container.texts.push(...said);
  }
  return { containers: [...byPlace.values()], containerOf };
}
