// What tables and documents hold beyond the nodes of a tree, and where to find each such element again.

import { area } from "../../../base/geometry.ts";
import { Recent } from "../../../base/recent.ts";
import type { AccessibilityBus } from "../bus.ts";
import type { Described } from "../describe.ts";
import { ROLE } from "../roles.ts";
import { CellLister } from "../tables/cells.ts";
import { Grid, joinParts, type Position } from "../tables/grid.ts";
import type { TextAt } from "../tables/search.ts";
import { tidy } from "../text.ts";
import { type Accessible, ancestors, descendants } from "../tree.ts";
import type { Depth } from "./depth.ts";
import { TextFlows } from "./flow.ts";
import { hiddenParagraphs, isTextView, matchingLines } from "./passages.ts";

const SEARCH_MS = 5000;
const MAX_REFRESHES = 4;
const KEPT_PLACES = 20_000;
const KEPT_HOLDERS = 16;
/** How many other cells tell a row from the rest. */
const WITNESSES = 2;

/** A table or document, as it was last read. */
export interface Holder {
  node: Accessible;
  layer: number;
  /** When, as `performance.now()` counts. */
  at: number;
}

/** Where an element was last seen. `holder` is the key of its table or document. */
export interface Place {
  holder: string;
  /** For a list's cell: its own text first, then others of its row. `part` is its index in a cell made of parts. */
  cell?: Position & { texts: TextAt[]; label: string; part?: number; isUnique: boolean };
}

/** Why a search may have missed something: it was cut short, or only pixels show a pane that scrolls. */
export type Unsearched = "cut" | "pixels";

interface Listed {
  found: Described[];
  unsearched: Unsearched | undefined;
  /** A deeper reading of this tree could find more. */
  shallow: boolean;
}

export const keyOf = ({ ref }: Accessible): string => `atspi ${ref.join(" ")}`;

const isHolder = (node: Accessible) => node.grid !== undefined || node.role === ROLE.documentText || isTextView(node);
const textOf = ({ name, children }: Accessible) => tidy(name) || joinParts(children.map((part) => tidy(part.name)));

export class Contents {
  readonly flows: TextFlows;
  readonly holders = new Recent<Holder>(KEPT_HOLDERS);
  readonly places = new Recent<Place>(KEPT_PLACES);

  constructor(private readonly bus: AccessibilityBus) {
    this.flows = new TextFlows(bus);
  }

  /** Reads a tree, and again where its documents had to be refreshed. */
  async refreshed(read: () => Promise<Accessible | undefined>): Promise<Accessible | undefined> {
    let tree = await read();
    for (let tries = 0; tree && tries < MAX_REFRESHES && (await this.flows.refresh(tree)); tries++) tree = await read();
    return tree;
  }

  async list(tree: Accessible, depth: Depth): Promise<Listed> {
    const { sought, isOvertaken } = depth;
    const end = performance.now() + SEARCH_MS;
    const goesOn = async () => performance.now() < end && !(await isOvertaken?.());
    const holders = descendants(tree).filter(isHolder).toArray();
    const parts = await Promise.all(
      holders.map((node) => {
        if (node.grid) return new CellLister(new Grid(this.bus, node, node.grid.size), depth, goesOn).list();
        if (sought.length === 0) return { found: [], complete: true };
        return isTextView(node)
          ? matchingLines(this.bus, node, sought)
          : hiddenParagraphs(this.flows, node, sought, goesOn);
      }),
    );
    const isSampled = descendants(tree).some(({ sampled }) => sampled);
    const hidesPixels = (await Promise.all([...descendants(tree)].map((node) => this.hidesPixels(node)))).includes(
      true,
    );
    const isCut = parts.some(({ complete }) => !complete) || (isSampled && sought.length > 0);
    return {
      found: parts.flatMap(({ found }) => found),
      unsearched: isCut ? "cut" : hidesPixels && sought.length > 0 ? "pixels" : undefined,
      shallow: depth.lean === true || holders.length > 0 || isSampled || hidesPixels,
    };
  }

  /** Whether it is a view that tells nothing of its items, as Thunar's icons, and has some of them scrolled away. */
  private async hidesPixels({ role, count, visible, parent }: Accessible): Promise<boolean> {
    if (role !== ROLE.panel || count > 0 || !visible || !parent || area(visible) < area(parent.box) / 2) return false;
    const bars = parent.children.filter((child) => child.role === ROLE.scrollBar && child.visible);
    return (await Promise.all(bars.map(({ ref }) => this.bus.get<number>(ref, "Value.MaximumValue")))).some(Boolean);
  }

  /** Notes a tree's tables and documents, and the elements that lie in them. */
  remember(tree: Accessible, elements: (Described & { key: string; layer: number })[], layer: number): void {
    const at = performance.now();
    for (const node of descendants(tree).filter(isHolder)) this.holders.set(keyOf(node), { node, layer, at });
    const inCells = elements.flatMap((element) => {
      const cell = element.isCell ? undefined : ancestors(element.node).find((node) => node.cell);
      return cell?.cell && cell.parent ? [{ element, cell, table: cell.parent, position: cell.cell }] : [];
    });
    for (const row of Map.groupBy(inCells, ({ table, position }) => `${keyOf(table)} ${position.row}`).values()) {
      const texts = row.map(({ cell, position }) => ({ ...position, text: textOf(cell) }));
      for (const [index, { element, cell, table, position }] of row.entries()) {
        const others = texts.filter(({ text, column }) => text && column !== position.column).slice(0, WITNESSES);
        const part = element.node === cell ? undefined : element.node.index;
        const known = { ...position, texts: [...texts.slice(index, index + 1), ...others], label: element.label, part };
        // The key of a cell whose text repeats has a second line.
        this.places.set(element.key, {
          holder: keyOf(table),
          cell: { ...known, isUnique: !element.key.includes("\n") },
        });
        // A list may be drawn in a popup.
        if (element.node.visible) this.holders.set(keyOf(table), { node: table, layer: element.layer, at });
      }
    }
    for (const { node, key, type } of elements) {
      const document = type === "text" && ancestors(node).find(({ role }) => role === ROLE.documentText);
      if (document) this.places.set(key, { holder: keyOf(document) });
    }
  }
}
