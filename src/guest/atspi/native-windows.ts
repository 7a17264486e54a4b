import { area, type Box, center, contains, intersect, type Point } from "../../base/geometry.ts";
import { processState } from "../../base/processes.ts";
import type { Layer } from "../x11/windows.ts";
import { type AccessibilityBus, AppFrozen, REGISTRY, type Ref } from "./bus.ts";
import { type Described, Describer, descendants } from "./describe.ts";
import { has, ROLE, roles } from "./roles.ts";
import { type Accessible, TreeReader } from "./tree.ts";

const BUDGET_MS = 6000;
const MENU_ITEMS = roles("menu", "menuItem", "checkMenuItem", "radioMenuItem", "listItem");

export interface NativeElement extends Described {
  key: string;
  /** The X window that it is drawn in. */
  layer: number;
}

export interface NativeView {
  elements: NativeElement[];
  blind: { layer: number; box: Box }[];
  /** For each window in `pageSizes`, where a part of that size was found. */
  pages: Map<number, Box>;
  cut: boolean;
}

export const clientBox = ({ window, box }: Layer): Box =>
  window ? [window.x, window.y, window.width, window.height] : box;

function likeness(a: Box, b: Box): number {
  const common = intersect(a, b);
  return common ? area(common) / (area(a) + area(b) - area(common)) : 0;
}

/** The trees of the apps on the accessibility bus, matched with their X windows. */
export class NativeWindows {
  private known = new Map<string, { pid?: number; relative?: boolean }>();

  constructor(readonly bus: AccessibilityBus) {}

  /** The root objects of each process that has a tree. */
  async apps(): Promise<Map<number | undefined, Ref[]>> {
    const roots = (await this.bus.call<Ref[]>(REGISTRY, "Accessible.GetChildren").catch(() => undefined)) ?? [];
    const known = await Promise.all(
      roots.map(async ([app]) => [app, this.known.get(app) ?? { pid: await this.bus.pidOf(app) }] as const),
    );
    this.known = new Map(known);
    return Map.groupBy(roots, ([app]) => this.known.get(app)?.pid);
  }

  /** `layers` are the app's own. Where `pageSizes` has a window, the part of that size is DevTools' to read. */
  async read(
    root: Ref,
    layers: Layer[],
    query: string,
    beyond: boolean,
    pageSizes: Map<number, Point>,
  ): Promise<NativeView> {
    const { bus } = this;
    const app = this.known.get(root[0]) ?? {};
    if (app.pid && processState(app.pid)?.state === "T") throw new AppFrozen();
    app.relative ??= await this.introduce(root);
    const until = performance.now() + BUDGET_MS;
    const view: NativeView = { elements: [], blind: [], pages: new Map(), cut: false };
    const popups = layers.filter(({ window }) => !window);
    const tops = await this.matchWindows(
      (await bus.call<Ref[]>(root, "Accessible.GetChildren")) ?? [],
      layers,
      app.relative,
    );
    const read = async ({ ref, layer, origin }: (typeof tops)[number]) => {
      const [width = -9, height = -9] = pageSizes.get(layer.id) ?? [];
      const prune = ({ box, parent }: Accessible) => {
        const isPage = Boolean(parent) && Math.abs(box[2] - width) <= 3 && Math.abs(box[3] - height) <= 3;
        if (isPage) view.pages.set(layer.id, box);
        return isPage;
      };
      const reader = new TreeReader(bus, { origin, beyond, prune, until });
      const tree = await reader.read(ref, clientBox(layer));
      view.cut ||= reader.cut;
      if (!tree) return;
      const describer = new Describer(bus, query);
      const described = uncovered(await describer.describe(tree), tree);
      const counts = new Map<string, number>();
      for (const element of described) {
        const home = homeOf(element.node, popups);
        // Qt calls a combo box's list showing while it is closed.
        const list = element.node.parent;
        const closed = list?.parent?.role === ROLE.comboBox && element.type === "item" && !home && popups.length === 0;
        if (!closed) view.elements.push({ ...element, key: keyOf(element, counts), layer: home ?? layer.id });
      }
      if (!pageSizes.has(layer.id)) view.blind.push(...describer.blind.map((box) => ({ layer: layer.id, box })));
    };
    await Promise.all(tops.map(read));
    // A menu can hang both below its button and below the app.
    view.elements = [...new Map(view.elements.map((element) => [element.key, element])).values()];
    return view;
  }

  /** Resolves to whether the toolkit gives only positions within a window, as GTK 4 does. */
  private async introduce(root: Ref): Promise<boolean> {
    const [name, version] = await Promise.all([
      this.bus.get<string>(root, "Application.ToolkitName"),
      this.bus.get<string>(root, "Application.Version"),
      // Chromium builds the tree of its own interface only once it has been asked this.
      this.bus.call(root, "Accessible.GetAttributes"),
    ]);
    return name?.toLowerCase() === "gtk" && Number.parseInt(version ?? "", 10) >= 4;
  }

  private async matchWindows(refs: Ref[], layers: Layer[], relative: boolean) {
    const { bus } = this;
    const scored = refs.slice(-100).map(async (ref) => {
      const [[states = 0] = [], name, extents] = await Promise.all([
        bus.call<number[]>(ref, "Accessible.GetState"),
        bus.get<string>(ref, "Accessible.Name"),
        bus.call<Box>(ref, "Component.GetExtents", "u", relative ? 1 : 0),
      ]);
      if (!extents || !has(states, relative ? "visible" : "showing")) return [];
      return layers.map((layer) => {
        const client = clientBox(layer);
        const origin: Point | undefined = relative
          ? [
              client[0] + ((client[2] - extents[2]) >> 1) - extents[0],
              client[1] + ((client[3] - extents[3]) >> 1) - extents[1],
            ]
          : undefined;
        const box: Box = origin ? [origin[0] + extents[0], origin[1] + extents[1], extents[2], extents[3]] : extents;
        const fit = Math.max(likeness(box, client), likeness(box, layer.box));
        // Maximized windows share their place, and differ by title or by which is active.
        const titled = name && layer.window?.title.startsWith(name.slice(0, 200)) ? 0.2 : 0;
        const active = states & 2 && layer === layers.findLast(({ window }) => window) ? 0.1 : 0;
        return { ref, layer, origin, score: fit < 0.6 ? 0 : fit + titled + active };
      });
    });
    const pairs = (await Promise.all(scored))
      .flat()
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score);
    const taken = new Set<unknown>();
    return pairs.filter(({ ref, layer }) => !taken.has(ref) && !taken.has(layer) && taken.add(ref).add(layer));
  }
}

/** A toolkit makes a new object for a cell whenever it likes, and shows other rows in the same one: its text is what lasts. */
function keyOf({ node, label, type }: Described, counts: Map<string, number>): string {
  let table =
    node.role === ROLE.tableCell || (type === "item" && node.role === ROLE.listItem) ? node.parent : undefined;
  while (table?.role === ROLE.tableCell) table = table.parent;
  if (!table) return `atspi ${node.ref.join(" ")}`;
  const key = `atspi ${table.ref.join(" ")} ${label}`;
  counts.set(key, (counts.get(key) ?? 0) + 1);
  return `${key} ${counts.get(key)}`;
}

/** The popup that a node is drawn in, although it hangs in another window's tree. */
function homeOf(node: Accessible, popups: Layer[]): number | undefined {
  const middle = center(node.box);
  const around = popups.filter(({ box }) => contains(box, middle));
  for (let outer: Accessible | undefined = node; outer && around.length; outer = outer.parent) {
    const { box, role, parent } = outer;
    const inMenu =
      MENU_ITEMS.has(role) &&
      parent &&
      (parent.role === ROLE.menu || parent.role === ROLE.popupMenu || parent.parent?.role === ROLE.comboBox);
    const home = inMenu
      ? around.find((popup) => Math.abs(popup.box[2] - box[2]) < 60)
      : around.find((popup) => likeness(popup.box, box) > 0.7);
    if (home) return home.id;
  }
  return undefined;
}

/** Leaves out what lies under a popover or dialog that is drawn within the window. */
function uncovered(elements: Described[], tree: Accessible): Described[] {
  const floating = [...descendants(tree)].filter(
    (node) => node.visible && node.children.length && (has(node.states, "modal") || node.role === ROLE.dialog),
  );
  return elements.filter(({ node }) => {
    const middle = center(node.box);
    const over = floating.findLast(({ box }) => contains(box, middle));
    return !over || over === node || [...descendants(over)].includes(node);
  });
}
