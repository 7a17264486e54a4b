import type { Described } from "./describe.ts";
import { ROLE } from "./roles.ts";

/** A toolkit makes a new object for a cell whenever it likes, and shows other rows in the same one: its text is what lasts. */
function cellName({ node, label, type }: Described): string | undefined {
  let table =
    node.role === ROLE.tableCell || (type === "item" && node.role === ROLE.listItem) ? node.parent : undefined;
  while (table?.role === ROLE.tableCell) table = table.parent;
  return table && `${table.ref.join(" ")} ${label}`;
}

/** Keys for a window's elements. A cell whose text repeats is told from its like by the last unique one before it. */
export function withKeys(elements: Described[]): (Described & { key: string })[] {
  const names = elements.map(cellName);
  const alike = Map.groupBy(names, (name) => name);
  let [anchor, after] = ["", 0];
  return elements.map((element, at) => {
    const name = names[at];
    if (!name) return { ...element, key: `atspi ${element.node.ref.join(" ")}` };
    const unique = alike.get(name)?.length === 1;
    [anchor, after] = unique ? [element.label, 0] : [anchor, after + 1];
    return { ...element, key: unique ? `atspi ${name}` : `atspi ${name}\n${after} after ${anchor}` };
  });
}
