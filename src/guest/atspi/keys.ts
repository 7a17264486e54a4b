import type { Described } from "./describe.ts";
import { ROLE } from "./roles.ts";

/** Names a cell by its table and its text. Its object's path will not do: toolkits replace and reuse those objects. */
function cellName({ node, label, type }: Described): string | undefined {
  let table =
    node.cell || node.role === ROLE.tableCell || (type === "item" && node.role === ROLE.listItem)
      ? node.parent
      : undefined;
  while (table?.role === ROLE.tableCell) table = table.parent;
  return table && `${table.ref.join(" ")} ${label}`;
}

/** Gives each element a lasting key. A cell whose text repeats is keyed by its distance from the last unique cell. */
export function withKeys(elements: Described[]): (Described & { key: string })[] {
  const names = elements.map(cellName);
  const alike = Map.groupBy(names, (name) => name);
  let [anchor, after] = ["", 0];
  return elements.map((element, at) => {
    const name = names[at];
    if (element.key) return { ...element, key: element.key };
    if (!name) return { ...element, key: `atspi ${element.node.ref.join(" ")}` };
    const unique = alike.get(name)?.length === 1;
    [anchor, after] = unique ? [element.label, 0] : [anchor, after + 1];
    return { ...element, key: unique ? `atspi ${name}` : `atspi ${name}\n${after} after ${anchor}` };
  });
}
