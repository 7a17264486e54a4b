// Reads the content of a native window or element.

import { sizeOf } from "../../base/content/cell-range.ts";
import { holdsSecret, noTable, onlyPixels, whichTable } from "../../base/content/errors.ts";
import { gone } from "../../base/element-errors.ts";
import { area } from "../../base/geometry.ts";
import type { CellRequest, Content } from "../../protocol/content.ts";
import type { Target } from "../../protocol/desktop.ts";
import { readLineKey } from "../atspi/content/passages.ts";
import type { NativeElement } from "../atspi/native-windows.ts";
import { has, ROLE } from "../atspi/roles.ts";
import { Grid } from "../atspi/tables/grid.ts";
import { readWholeText } from "../atspi/text.ts";
import { type Accessible, ancestors, descendants } from "../atspi/tree.ts";
import type { Actor } from "../elements/actor.ts";
import { CellTarget } from "./cell-target.ts";
import { findPart, isDocument, MAIN_SHARE, type Part, paragraphsOf } from "./native-part.ts";
import { readTable } from "./read-table.ts";
import type { ContentParts } from "./selection.ts";
import { refOf } from "./words-target.ts";

const asText = (text: string): Content => ({ text, warnings: [] });
const isTable = ({ grid, role }: Accessible) => grid !== undefined || role === ROLE.table;

async function wholeTextOf({ native }: Part, { node, type, label, value, states }: NativeElement, name: string) {
  if (states?.includes("mixed")) return "mixed";
  if (type === "checkbox" || type === "radio") return String(states?.includes("checked") ?? false);
  if (type === "input" && value === undefined) throw holdsSecret(name);
  if (type !== "input" && type !== "text") return value ?? label;
  return (await readWholeText(native.bus, node.ref)) || (value ?? (node.name || label));
}

/** The largest table or document, if it takes up much of the window. With `range`, the largest table. */
function mainOf({ node, blind }: Part, name: string, { range }: CellRequest): Accessible {
  const sizeOfNode = ({ visible }: Accessible) => (visible ? area(visible) : 0);
  const all = [...descendants(node)].filter((one) => (range ? isTable(one) : one.grid || isDocument(one)));
  const [main, next] = all.sort((a, b) => sizeOfNode(b) - sizeOfNode(a));
  const least = MAIN_SHARE * area(node.box);
  if (main && sizeOfNode(main) >= least) return main;
  if (blind.some((box) => area(box) >= least)) throw onlyPixels(`the main part of ${name}`, "read");
  if (range && (!main || next)) throw whichTable(all.length);
  return range && main ? main : node;
}

async function readCells(
  parts: ContentParts,
  actor: Actor,
  target: CellTarget,
  request: CellRequest,
): Promise<Content> {
  const found = await target.find();
  const content = await readTable(
    parts,
    actor,
    found.grid,
    found,
    request.range ? request : { range: found.range, offset: sizeOf(found.range) === 1 ? 0 : request.offset },
  );
  if (request.range || sizeOf(found.range) > 1) return content;
  const { rows = [], formulas = {} } = content.cells ?? {};
  return { text: rows[0]?.[0] ?? "", formula: Object.values(formulas)[0], warnings: content.warnings };
}

/** Without a target, the active window's main content. */
export async function readNative(
  parts: ContentParts,
  actor: Actor,
  target: Target | undefined,
  request: CellRequest,
): Promise<Content> {
  const cells = target && CellTarget.byKey(parts, actor, target.key, target.name);
  if (cells) return readCells(parts, actor, cells, request);
  const part = await findPart(parts, actor, target, "read");
  const { native, elements, name, isCut } = part;
  const element = elements.find(({ key }) => key === target?.key);
  // A column's header stands for its table.
  const own = target ? (part.node.parent?.grid ? part.node.parent : part.node) : mainOf(part, name, request);
  const node = request.range ? ancestors(own).find(isTable) : own;
  if (!node) throw noTable(name);
  const grid = isTable(node) ? await Grid.of(native.bus, node) : undefined;
  if (grid) return readTable(parts, actor, grid, part, request);
  if (request.range) throw noTable(name);

  if (target && part.isPassage) {
    const text = await readWholeText(native.bus, refOf(target.key));
    const line = readLineKey(target.key)?.line;
    const passage = line === undefined ? text : text?.split("\n")[line];
    if (passage === undefined) throw gone(name);
    return asText(passage);
  }
  if (element) return asText(await wholeTextOf(part, element, name));
  const partly = (text: string, complete: boolean): Content =>
    complete ? asText(text) : { text, unknown: true, warnings: [`A part of ${name} could not be read in time.`] };
  if (node.role === ROLE.documentText) {
    const { found, complete } = await paragraphsOf(part, node, actor.signal);
    return partly(await native.contents.flows.join(node, found), complete);
  }
  // A field's value is left out, since only its label may tell that it is a password.
  const inside = elements.filter((one) => ancestors(one.node).some((outer) => outer === node));
  const texts = inside.filter(
    (one) =>
      one.type === "text" ||
      one.type === "item" ||
      one.type === "link" ||
      (one.type === "input" && has(one.node.states, "multiLine")),
  );
  const lines = await Promise.all(texts.map((one) => wholeTextOf(part, one, name)));
  return partly(lines.join("\n"), !isCut);
}
