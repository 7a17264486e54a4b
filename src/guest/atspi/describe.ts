import { area, type Box, shareInside } from "../../base/geometry.ts";
import { shorten } from "../../base/text.ts";
import type { Traits } from "../../protocol/elements.ts";
import type { AccessibilityBus, Ref } from "./bus.ts";
import { adoptDropDown } from "./fields/drop-down.ts";
import { nativeKindOf } from "./fields/kinds.ts";
import { isInWebPage, looseText } from "./loose-text.ts";
import { menuTraits } from "./menus.ts";
import { isDisabled, ROLE, roles, statesOf, typeOfRole } from "./roles.ts";
import { excerpt, isMasked, MAX_READ, readName, readText, tidy } from "./text.ts";
import { type Accessible, ancestors, descendants } from "./tree.ts";

const LABELLED_BY = 2;
/** Chromium adds this to a tab's name, at moments of its own. */
const TAB_MEMORY = / - (High m|M)emory usage - [\d.,]+ [KMG]B$/;
const MAX_LABEL = 200;
const MAX_VALUE = 300;
const MAX_TEXT = 1000;
const DRAWN = roles("canvas", "drawingArea", "image", "icon");
const PLAIN = roles("filler", "panel", "unknown", "viewport", "scrollPane");
const TABLES = roles("table", "tree", "treeTable");
const ROWS = roles("tableCell", "treeItem", "listItem");
const FIELDS = /^(input|select|slider|checkbox|radio)$/;

export interface Described extends Traits {
  node: Accessible;
  interactive: boolean;
  /** Set where its node does not tell it. */
  key?: string;
}

/** In GTK 3 a tab's child is its whole page. */
const holdsPage = ({ role, box, children }: Accessible) =>
  role === ROLE.pageTab && children.some((child) => area(child.box) > 2 * area(box));

/** Swing gives the items of a list, table or tree the role of the label that draws them. */
function isRowLabel({ role, parent }: Accessible): boolean {
  if (role !== ROLE.label || !parent) return false;
  const isInTree = parent.role === ROLE.listItem && ancestors(parent).some((outer) => outer.role === ROLE.tree);
  return isInTree || parent.role === ROLE.list || TABLES.has(parent.role);
}

/** GTK 3's rows do not say so themselves. */
const isInDisabledList = ({ parent }: Accessible) =>
  ancestors(parent).some(({ role, states }) => (TABLES.has(role) || role === ROLE.list) && isDisabled(states));

/** GTK 3's wizards leave the list of their steps out of the tree. It lies to the left of all else in the window. */
function sidebarOf({ box: [x, y, , height], count, children }: Accessible): Box | undefined {
  const width = Math.min(...children.map(({ box }) => box[0])) - x;
  return children.length > 0 && count > children.length && width >= 100 ? [x, y, width, height] : undefined;
}

/** A combo box is one field, whatever it is built from. Where it has an entry, that stands for it. */
function asOneField(combo: Described, inner: Described[]): Described[] {
  const entry = inner.find(({ type }) => type === "input");
  const { label, naming } = entry?.label && (!combo.label || (combo.naming && !entry.naming)) ? entry : combo;
  const field = entry ? { ...entry, label, naming, options: combo.options } : combo;
  return [field, ...inner.filter(({ type }) => type !== "button" && type !== "input")];
}

/** Turns a tree into elements, asking for the text, values and labels that the tree itself does not hold. */
export class Describer {
  /** Drawings and custom widgets: only their pixels say what they show. */
  readonly blind: Box[] = [];

  constructor(
    private readonly bus: AccessibilityBus,
    private readonly query: string,
    /** Whether a box shows letters. Given for GTK 4, whose tree reports a masked entry as a plain one, text and all. */
    private readonly legible?: (box: Box) => Promise<boolean>,
  ) {}

  /** `said` has the labels and values of the node's ancestors. Plain text that repeats one is left out. */
  async describe(node: Accessible, said: string[] = []): Promise<Described[]> {
    if (isRowLabel(node)) node.role = ROLE.listItem;
    const own = await this.own(node, (await adoptDropDown(this.bus, node)) ?? node.ref);
    if (!node.count && node.visible && !own?.interactive) {
      const [, , width, height] = node.visible;
      if (DRAWN.has(node.role) ? width >= 100 && height >= 20 : PLAIN.has(node.role) && width >= 100 && height >= 60)
        this.blind.push(node.visible);
    }
    // GTK 4's tree view lists its headers and none of its rows.
    const rowless =
      TABLES.has(node.role) && !node.grid?.isSheet && ![...descendants(node)].some(({ role }) => ROWS.has(role));
    if (rowless && node.visible) this.blind.push(node.visible);
    const steps = node.parent ? undefined : sidebarOf(node);
    if (steps) this.blind.push(steps);
    const repeats = own && !own.interactive && said.some((text) => text.includes(own.label));
    const known = own && !holdsPage(node) ? [...said, own.label, own.value ?? ""] : said;
    const inner = (await Promise.all(node.children.map((child) => this.describe(child, known)))).flat();
    if (!own) return [...(await this.looseText(node, said)), ...inner];
    if (repeats) return inner;
    const same = (other: Described) =>
      other.interactive && other.node.visible && node.visible && area(other.node.box) > 0.6 * area(node.box);
    if (own.type === "select") return asOneField(own, inner);
    // A menu button is built from a toggle: one element is enough.
    const twin =
      own.interactive && node.role !== ROLE.pageTab && !(own.opensMenu && own.type === "item") && inner.find(same);
    if (twin)
      return inner.map((one) =>
        one === twin && one.naming && !own.naming ? { ...one, label: own.label, naming: undefined } : one,
      );
    return own.naming && own.type === "item" && inner.length ? inner : [own, ...inner];
  }

  /** `named` is the object that has its label and description. */
  private async own(node: Accessible, named: Ref): Promise<Described | undefined> {
    const { ref, role, states: bits, box } = node;
    let type = nativeKindOf(node)?.type(node) ?? typeOfRole(role);
    if (!type && role === ROLE.panel && node.name && node.parent?.role !== ROLE.panel && !node.count) type = "text";
    if (!type || box[2] < 2 || box[3] < 2 || (role === ROLE.menu && !node.name)) return undefined;
    let name = tidy(node.name);
    if (type === "image")
      return name && box[2] >= 48 ? { node, type, label: shorten(name, MAX_LABEL), interactive: false } : undefined;
    if (type === "text") {
      const whole = role === ROLE.label && name ? name : ((await readText(this.bus, ref)) ?? name);
      const label = tidy(
        excerpt(role === ROLE.terminal ? whole.trimEnd() : whole, this.query, MAX_TEXT, role === ROLE.terminal),
      );
      return label ? { node, type, label, interactive: false } : undefined;
    }
    const [content, related] = await Promise.all([this.content(node), FIELDS.test(type) ? this.labelledBy(named) : ""]);
    const states = statesOf(bits, role);
    if (!isDisabled(bits) && isInDisabledList(node)) states.push("disabled");
    if (role === ROLE.tableCell) {
      // A document names each cell by its address, and a list by its text.
      if (!name || tidy(content.value) === name) [name, content.value] = [name || tidy(content.value), undefined];
      if (!name && !node.count && box[2] > 40) return undefined;
    }
    // Toolkits name a combo box by its choice, or by a column of that row which is never shown.
    const unsure = type === "select" && name !== tidy(content.value) ? name : "";
    if (type === "select") name = "";
    const shown = FIELDS.test(type)
      ? []
      : [...descendants(node)].filter((one) => one.role === ROLE.label || one.role === ROLE.tableCell);
    const label =
      // A page's label also holds what its field shows, and the browser has named the field without that.
      ((type === "input" || type === "slider") && !isInWebPage(node) ? related || name : name || related) ||
      (holdsPage(node) ? "" : tidy(shown.map((one) => one.name).join(" ")));
    const hint = label ? "" : unsure || (await this.hint(node, named, FIELDS.test(type)));
    const naming = label || (hint && !FIELDS.test(type)) ? undefined : hint ? "hint" : "guess";
    const fallback = FIELDS.test(type) ? "" : "icon";
    return {
      node,
      type,
      label: shorten(label.replace(TAB_MEMORY, "") || hint || fallback, MAX_LABEL),
      naming,
      interactive: true,
      ...content,
      ...menuTraits(node),
      states: states.length ? states : undefined,
    };
  }

  private async content(node: Accessible): Promise<Pick<Traits, "value" | "options" | "isCell" | "draws">> {
    const { bus, legible } = this;
    const text = async ({ ref }: Accessible) => {
      const whole = await readText(bus, ref, this.query ? MAX_READ : MAX_VALUE + 1);
      return whole === undefined || isMasked(whole) ? undefined : excerpt(whole, this.query, MAX_VALUE);
    };
    const own = await nativeKindOf(node)?.content?.(node, { bus, text, legible });
    return own ?? (node.role === ROLE.tableCell ? { value: await text(node) } : {});
  }

  private async looseText(block: Accessible, said: string[]): Promise<Described[]> {
    return (await looseText(this.bus, block)).flatMap(({ node, text }): Described[] => {
      const label = tidy(excerpt(text, this.query, MAX_TEXT));
      const key = `atspi ${node.ref.join(" ")} run ${node.index}`;
      return said.some((one) => one.includes(label)) ? [] : [{ node, type: "text", label, interactive: false, key }];
    });
  }

  private async labelledBy(ref: Ref): Promise<string> {
    const relations = await this.bus.call<[number, Ref[]][]>(ref, "Accessible.GetRelationSet");
    return readName(this.bus, relations?.find(([type]) => type === LABELLED_BY)?.[1][0]);
  }

  /** A name for an unlabelled control: its placeholder, tooltip or icon, or a container's that is barely larger. */
  private async hint(node: Accessible, named: Ref, isField: boolean): Promise<string> {
    // A tab is the parent of its page, and smaller than much that is on it.
    const wrappers = [...ancestors(node.parent)].filter(
      ({ box }) => area(box) < 2 * area(node.box) && shareInside(node.box, box) > 0.5,
    );
    const [attributes, ...descriptions] = await Promise.all([
      this.bus.call<Record<string, string>>(named, "Accessible.GetAttributes"),
      ...[named, ...wrappers.slice(0, 2).map(({ ref }) => ref)].map((ref) =>
        this.bus.get<string>(ref, "Accessible.Description"),
      ),
    ]);
    const [description] = descriptions;
    const wrapper = wrappers.find(({ name }) => name);
    // An icon in a field is a button or a warning, and no name.
    const icon = isField ? undefined : descendants(node).find((one) => DRAWN.has(one.role))?.name;
    return tidy(
      attributes?.["placeholder-text"] ||
        description ||
        icon?.replace(/-symbolic$/, "").replaceAll("-", " ") ||
        wrapper?.name ||
        descriptions.find(Boolean),
    );
  }
}
