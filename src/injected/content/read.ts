// The whole content of an element, or of the page's main part.
import { holdsSecret, noTable, whichTable } from "../../base/content/errors.ts";
import { gone } from "../../base/element-errors.ts";
import { Failure, type FailureFields } from "../../base/errors.ts";
import { type CellRequest, type Content, MAX_CONTENT } from "../../protocol/content.ts";
import { elementByNumber, numberOf } from "../dom/numbers.ts";
import { isShown } from "../dom/page-text.ts";
import { isChecked, isSecret } from "../dom/states.ts";
import { closest, queryAll } from "../dom/tree.ts";
import { isEditingHost, leavesLinesOut } from "../fields/editor-text.ts";
import { fieldKindOf } from "../fields/kinds.ts";
import { standInOf } from "../fields/stand-in.ts";
import { listingOf } from "../listing/listed.ts";
import { readTable, TABLE } from "./table.ts";

/** The page's answer: the content, or how the guest gets it. */
export type Reading =
  | { content: Content }
  /** The text of this element, or of the whole document, with that of the frames in it. */
  | { textOf: number | null }
  /** An editor that gives out its whole text only as a selection. */
  | { editor: number }
  | { failure: FailureFields };

/** A modal dialog, else the one `<main>`. Undefined stands for the whole document. */
function mainPart(): Element | undefined {
  const dialog = queryAll("dialog:modal, [aria-modal=true]").findLast(isShown);
  const [main, another] = queryAll("main, [role=main]").filter(isShown);
  return dialog ?? (another ? undefined : main);
}

function onlyTable(root: Element | undefined): Element {
  const shown = queryAll(TABLE, root).filter(isShown);
  const tables = shown.filter((table) => !table.parentElement?.closest(TABLE));
  if (!tables[0] || tables[1]) throw whichTable(tables.length);
  return tables[0];
}

const asText = (text: string): Reading => ({ content: { text: text.slice(0, MAX_CONTENT), warnings: [] } });

function readField(field: Element, name: string): Reading | undefined {
  const kind = fieldKindOf(field);
  if (!kind) return undefined;
  if (isSecret(field)) throw holdsSecret(name);
  const type = kind.type(field);
  if (type === "checkbox" || type === "radio") return asText(String(isChecked(field)));
  const value = kind.value(field);
  const drawn = standInOf(field) ?? field;
  const isPartial = isEditingHost(drawn) ? leavesLinesOut(drawn) : value === undefined;
  return type === "input" && isPartial ? { editor: numberOf(field) } : asText(value ?? "");
}

function read(ref: string | null, name: string, request: CellRequest): Reading {
  if (ref === null) {
    const main = mainPart();
    return request.range ? { content: readTable(onlyTable(main), request) } : { textOf: main ? numberOf(main) : null };
  }
  const [number = 0, ordinal] = ref.split("/").map(Number);
  const element = elementByNumber(number);
  if (!element) throw gone(name);
  if (request.range || (ordinal === undefined && element.matches(TABLE))) {
    const table = closest(element, (one) => one.matches(TABLE));
    if (!table) throw noTable(name);
    return { content: readTable(table, request) };
  }
  // A run of text stands for its block, unless that holds other blocks too.
  const run = ordinal === undefined ? undefined : listingOf(element).runs.get(ordinal);
  const holdsBlocks = [...element.children].some((child) => !/^(inline|none)/.test(getComputedStyle(child).display));
  if (!run?.length || !holdsBlocks) return readField(element, name) ?? { textOf: number };
  const text = run.map(({ data }) => data).join("");
  return asText(getComputedStyle(element).whiteSpaceCollapse === "collapse" ? text.replace(/\s+/g, " ").trim() : text);
}

/** `ref` is a listed element's, and null asks for the main part. `name` is what an error calls it. */
export function readContent(ref: string | null, name: string, request: CellRequest): Reading {
  try {
    return read(ref, name, request);
  } catch (cause) {
    if (cause instanceof Failure) return { failure: cause.fields() };
    throw cause;
  }
}
