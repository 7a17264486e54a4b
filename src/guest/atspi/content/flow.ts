// A word processor's tree holds only what is in view. The other paragraphs are reached from those, by their relations.
import { parseRange } from "../../../base/content/cell-range.ts";
import type { AccessibilityBus, Ref } from "../bus.ts";
import { has, ROLE, roles } from "../roles.ts";
import { readName, readWholeText } from "../text.ts";
import { type Accessible, descendants } from "../tree.ts";
import type { Searched } from "./depth.ts";

// AtspiRelationType.
const FLOWS_TO = 10;
const FLOWS_FROM = 11;
// The actions of LibreOffice's scroll bars.
const [LINE_BACK, LINE_ON] = [0, 1];
const ASK_EVERY = 100;
export const PARAGRAPHS = roles("paragraph", "heading");
/** What the body's paragraphs may lie in. Headers, footnotes and frames each have a flow of their own. */
const IN_BODY = roles("table", "tableCell", "section");

export interface Paragraph {
  ref: Ref;
  text: string;
}

function firstOfBody({ children }: Accessible): Accessible | undefined {
  const inChild = (child: Accessible) =>
    PARAGRAPHS.has(child.role) ? child : IN_BODY.has(child.role) ? firstOfBody(child) : undefined;
  return children.values().map(inChild).find(Boolean);
}

/** The text documents of the apps on one bus. */
export class TextFlows {
  /** The documents that have been gone through, each with how it looked when it last could not be refreshed. */
  private readonly walked = new Map<string, string>();

  constructor(private readonly bus: AccessibilityBus) {}

  /** The paragraphs of a document's body, in order. */
  async paragraphs(document: Accessible, goesOn: () => Promise<boolean>): Promise<Searched<Paragraph>> {
    const start = firstOfBody(document)?.ref;
    if (!start) return { found: [], complete: false };
    this.walked.set(String(document.ref), "");
    const [before, after] = await Promise.all([
      this.follow(start, FLOWS_FROM, goesOn),
      this.follow(start, FLOWS_TO, goesOn),
    ]);
    const refs = [...before.found.reverse(), start, ...after.found];
    const texts = await Promise.all(refs.map((ref) => readWholeText(this.bus, ref)));
    const found = refs.map((ref, at) => ({ ref, text: texts[at] ?? "" }));
    return { found, complete: before.complete && after.complete && !texts.includes(undefined) };
  }

  /** A line for each paragraph, and for each row of a table, whose cells are set apart by tabs. */
  async join(document: Accessible, paragraphs: Paragraph[]): Promise<string> {
    const { bus } = this;
    const parents = await Promise.all(paragraphs.map(({ ref }) => bus.get<Ref>(ref, "Accessible.Parent")));
    const gaps = parents.map(async (parent, at) => {
      const opensCell = String(parent) !== String(document.ref) && String(parent) !== String(parents[at - 1]);
      return opensCell && parseRange(await readName(bus, parent))?.left ? "\t" : "\n";
    });
    return (await Promise.all(gaps)).map((gap, at) => (at ? gap : "") + paragraphs[at]?.text).join("");
  }

  /**
   * A paragraph whose object was made while it was out of view has no place when it is scrolled in, until the view moves
   * once more. So this scrolls by a line and back, where a tree lacks such paragraphs. Resolves to whether it did.
   */
  async refresh(tree: Accessible): Promise<boolean> {
    const lacking = (node: Accessible) => node.count - node.children.length;
    for (const document of descendants(tree).filter(({ role }) => role === ROLE.documentText)) {
      const parts = [document, ...descendants(document)].filter(lacking);
      const look = String(parts.map((part) => [part.ref, lacking(part), part.children[0]?.ref]));
      const last = this.walked.get(String(document.ref));
      if (last === undefined) continue;
      this.walked.set(String(document.ref), look);
      if (parts.length > 0 && look !== last) return this.nudge(document);
    }
    return false;
  }

  async nudge({ parent }: Accessible): Promise<boolean> {
    const { bus } = this;
    const bar = parent?.children.find(({ role, states }) => role === ROLE.scrollBar && has(states, "vertical"));
    if (!bar) return false;
    const isAtTop = (await bus.get<number>(bar.ref, "Value.CurrentValue")) === 0;
    for (const action of isAtTop ? [LINE_ON, LINE_BACK] : [LINE_BACK, LINE_ON])
      await bus.call(bar.ref, "Action.DoAction", "i", action);
    return true;
  }

  private async follow(from: Ref, relation: number, goesOn: () => Promise<boolean>): Promise<Searched<Ref>> {
    const found = new Map([[String(from), from]]);
    const upToHere = (complete: boolean) => ({ found: [...found.values()].slice(1), complete });
    for (let ref = from; found.size % ASK_EVERY !== 0 || (await goesOn()); ) {
      const relations = await this.bus.call<[number, Ref[]][]>(ref, "Accessible.GetRelationSet");
      const next = relations?.find(([type]) => type === relation)?.[1][0];
      if (!next || found.has(String(next))) return upToHere(relations !== undefined);
      found.set(String(next), next);
      ref = next;
    }
    return upToHere(false);
  }
}
