import { type Box, intersect, type Point } from "../../base/geometry.ts";
import { processState } from "../../base/system/processes.ts";
import { processWithWindows } from "../apps/flatpak.ts";
import type { Screen } from "../display/screen.ts";
import type { Layer, Windows } from "../display/windows.ts";
import type { AccessibilityBus, Ref } from "./bus.ts";
import { Contents, type Unsearched } from "./content/contents.ts";
import { type Depth, SHALLOW } from "./content/depth.ts";
import { type Described, Describer } from "./describe.ts";
import { AppFrozen, TreeUnavailable } from "./errors.ts";
import { withKeys } from "./keys.ts";
import { showsLetters } from "./masking.ts";
import { alignPopups } from "./menus.ts";
import { dropHiddenPages, likeness, popupOf, uncovered } from "./overlaps.ts";
import { PageFinder } from "./page-finder.ts";
import { has, ROLE } from "./roles.ts";
import { SheetPaths } from "./tables/sheet-paths.ts";
import { type Accessible, TreeReader } from "./tree.ts";
import { UnlistedWindows } from "./unlisted-windows.ts";

/** By how much a window must fit better than another. Being the active one is enough. */
const CLEAR_LEAD = 0.09;
const BUDGET_MS = 6000;
const CUT_OFF = new TreeUnavailable(
  "its app lost it when the accessibility bus died, or that bus's registry",
  "Launch the app again.",
);

/** The root objects of a process: none where it has no tree. Rejects where it may have one that cannot be reached. */
export type RootsOf = (pid: number | null) => Promise<Ref[]>;

/** Those whose positions need care. GTK 4 gives only positions within a window. */
type Toolkit = "gtk2" | "gtk4" | "java" | "other";

export interface NativeElement extends Described {
  key: string;
  /** The X window that it is drawn in. */
  layer: number;
}

export interface NativeView {
  elements: NativeElement[];
  /** Where only pixels can tell what is shown. */
  blind: { layer: number; box: Box }[];
  /** For each window in `pageSizes`, where its page was found. */
  pages: Map<number, Box>;
  /** While a bar or bubble has the focus, Chromium's tree holds nothing else. This has its box, by window. */
  insets: Map<number, Box>;
  /** Whether a part of the tree is missing: because of `fault`, or else because time ran out. */
  cut: boolean;
  fault?: string;
  /** Each window's tree. */
  trees: { tree: Accessible; layer: number }[];
  unsearched?: Unsearched;
  /** It has tables or documents, in which a deeper reading could find more. */
  shallow?: boolean;
}

export const clientBox = ({ window, box }: Layer): Box =>
  window ? [window.x, window.y, window.width, window.height] : box;

/** The trees of the apps on the accessibility bus, matched with their X windows. */
export class NativeWindows {
  private known = new Map<string, { pid?: number; toolkit?: Toolkit }>();
  private readonly unlisted: UnlistedWindows;
  private readonly sheetPaths: SheetPaths;
  readonly contents: Contents;

  constructor(
    readonly bus: AccessibilityBus,
    private readonly screen: Screen,
    private readonly windows: Windows,
  ) {
    this.unlisted = new UnlistedWindows(bus, windows);
    this.sheetPaths = new SheetPaths(bus);
    this.contents = new Contents(bus);
  }

  /** The root objects of each process that has a tree. */
  async apps(): Promise<Map<number | undefined, Ref[]>> {
    const roots = await this.bus.roots();
    const known = await Promise.all(
      roots.map(async ([app]) => {
        const one = this.known.get(app) ?? {};
        one.pid ??= await processWithWindows(await this.bus.pidOf(app), () => this.windows.layers());
        return [app, one] as const;
      }),
    );
    this.known = new Map(known);
    return Map.groupBy(roots, ([app]) => this.known.get(app)?.pid);
  }

  /** Asks the registry once, for a scan that goes on without the trees if that fails. */
  async lookUp(): Promise<RootsOf> {
    const [apps] = await Promise.allSettled([this.apps()]);
    return async (pid) => {
      if (apps.status === "rejected") throw apps.reason;
      const roots = apps.value.get(pid ?? undefined) ?? [];
      if (roots.length === 0 && pid && this.bus.cutOff.has(pid)) throw CUT_OFF;
      return roots;
    };
  }

  /** A text that changes whenever one of the app's windows, or a popup within one, comes or goes. */
  async outline(root: Ref): Promise<string> {
    const children = async (ref: Ref) => (await this.bus.call<Ref[]>(ref, "Accessible.GetChildren")) ?? [];
    return JSON.stringify(await Promise.all((await children(root)).slice(-20).map(children)));
  }

  pidOf([app]: Ref): number | undefined {
    return this.known.get(app)?.pid;
  }

  /**
   * Reads one app's windows. `all` are the layers of every app, and `beyond` adds what is scrolled out of view.
   * `pageSizes` names the browser windows whose page is read through DevTools and so is skipped here: the part that
   * has the given size, or any web document where no size is known.
   */
  async read(
    root: Ref,
    all: Layer[],
    query: string,
    beyond: boolean,
    pageSizes: Map<number, Point | undefined>,
    depth: Depth = SHALLOW,
  ): Promise<NativeView> {
    const { bus } = this;
    const app = this.known.get(root[0]) ?? {};
    if (app.pid && processState(app.pid)?.state === "T") throw new AppFrozen();
    const begun = performance.now();
    app.toolkit ??= await this.toolkitOf(root);
    const isJava = app.toolkit === "java";
    const layers = all.filter(({ pid }) => pid === app.pid);
    const until = performance.now() + BUDGET_MS;
    const view: NativeView = { elements: [], blind: [], pages: new Map(), insets: new Map(), trees: [], cut: false };
    const popups = layers.filter(({ window }) => !window);
    const windows = await bus.call<Ref[]>(root, "Accessible.GetChildren");
    const tops = await this.matchWindows(windows ?? [], layers, app.toolkit);
    const unmatched = layers.filter((layer) => pageSizes.has(layer.id) && !tops.some((top) => top.layer === layer));
    tops.push(...(await this.matchUnlisted(root, windows ?? [], unmatched)));
    const read = async ({ ref, layer, origin }: (typeof tops)[number]) => {
      const finder = new PageFinder(pageSizes.get(layer.id));
      const prune = (node: Accessible) =>
        // Java has a menu's items under their popup too.
        (isJava && node.role === ROLE.menu) || (pageSizes.has(layer.id) && finder.isPage(node));
      const options = {
        gtk4: origin !== undefined,
        gtk2: app.toolkit === "gtk2",
        popups: popups.map(({ box }) => box),
        beyond,
        searches: depth.wholeLists === true,
        prune,
        until,
      };
      const walk = async (only?: Set<string>) => {
        const reader = new TreeReader(bus, { ...options, only });
        const whole = await reader.read(ref, { clip: clientBox(layer), origin: origin ?? [0, 0] });
        view.cut ||= reader.cut;
        return whole;
      };
      const ofSheet = depth.lean ? await this.sheetPaths.follow(layer.id, walk) : undefined;
      const tree = ofSheet ?? (await this.contents.refreshed(walk));
      if (tree && !ofSheet) this.sheetPaths.note(layer.id, tree);
      if (tree) finder.findScaled(tree);
      if (finder.box) view.pages.set(layer.id, finder.box);
      if (!tree) return;
      if (isJava) alignPopups(tree);
      const [only] = tree.count === 1 ? tree.children : [];
      if (only && pageSizes.has(layer.id) && likeness(only.box, tree.box) < 0.6) view.insets.set(layer.id, only.box);
      const unclear = origin ? dropHiddenPages(tree) : [];
      const describer = new Describer(bus, query, origin && ((box) => this.legible(box, layer, all)));
      const described = await describer.describe(tree);
      const inner = await this.contents.list(tree, depth.skips?.(layer.id) ? SHALLOW : depth);
      view.unsearched ??= inner.unsearched;
      view.shallow ||= inner.shallow;
      const elements = withKeys(uncovered([...described, ...inner.found], tree)).map((element) => ({
        ...element,
        layer: popupOf(element.node, popups) ?? layer.id,
      }));
      this.contents.remember(tree, elements, layer.id);
      view.elements.push(...elements);
      view.trees.push({ tree, layer: layer.id });
      if (!pageSizes.has(layer.id))
        view.blind.push(...[...unclear, ...describer.blind].map((box) => ({ layer: layer.id, box })));
    };
    await Promise.all(tops.map(read));
    // A menu can be in the tree twice: as its button's child, and as the app's.
    view.elements = [...new Map(view.elements.map((element) => [element.key, element])).values()];
    view.fault = bus.faultSince(root[0], begun);
    if (!windows && (await bus.pidOf(root[0]))) view.fault ??= "its app does not list its windows";
    view.cut ||= view.fault !== undefined;
    return view;
  }

  /** Whether a field shows letters and not a password's dots. False where another window lies over it. */
  private async legible([x, y, whole, height]: Box, layer: Layer, all: Layer[]): Promise<boolean> {
    // An icon at the field's far end would pass for a letter.
    const box: Box = [x, y, Math.ceil(whole * 0.7), height];
    if (all.slice(all.indexOf(layer) + 1).some((above) => intersect(above.box, box))) return false;
    const data = await this.screen.pixels(box);
    return data !== undefined && showsLetters({ width: box[2], height, data });
  }

  private async toolkitOf(root: Ref): Promise<Toolkit> {
    const [name, version] = await Promise.all([
      this.bus.get<string>(root, "Application.ToolkitName"),
      this.bus.get<string>(root, "Application.Version"),
      // Chromium builds the tree of its own interface only once it has been asked this.
      this.bus.call(root, "Accessible.GetAttributes"),
    ]);
    if (name?.toLowerCase() === "gail") return "gtk2";
    if (name?.startsWith("J2SE")) return "java";
    return name?.toLowerCase() === "gtk" && Number.parseInt(version ?? "", 10) >= 4 ? "gtk4" : "other";
  }

  /** Pairs a browser's X windows that are missing from its tree with the objects that it has announced. */
  private async matchUnlisted(root: Ref, listed: Ref[], layers: Layer[]) {
    if (layers.length === 0) return [];
    const match = () => this.matchWindows(this.unlisted.of(root, listed), layers, "other");
    const known = await match();
    return known.length === 0 && (await this.unlisted.discover(root, layers)) ? match() : known;
  }

  /** A window and its box. Java gives none for a window, or a wrong one, so there its one child stands for it. */
  private async placed(window: Ref, toolkit: Toolkit): Promise<{ ref: Ref; extents?: Box }> {
    const [ref = window] = (toolkit === "java" && (await this.bus.call<Ref[]>(window, "Accessible.GetChildren"))) || [];
    return { ref, extents: await this.bus.call<Box>(ref, "Component.GetExtents", "u", toolkit === "gtk4" ? 1 : 0) };
  }

  /** Pairs each accessible window with the X window that it fits best. */
  private async matchWindows(refs: Ref[], layers: Layer[], toolkit: Toolkit) {
    const { bus } = this;
    const relative = toolkit === "gtk4";
    const scored = refs.slice(-100).map(async (window) => {
      const [states, name, { ref, extents }] = await Promise.all([
        bus.states(window),
        bus.get<string>(window, "Accessible.Name"),
        this.placed(window, toolkit),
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
        const active = has(states, "active") && layer === layers.findLast(({ window }) => window) ? 0.1 : 0;
        return { ref, layer, origin, score: fit < 0.6 ? 0 : fit + titled + active };
      });
    });
    const pairs = (await Promise.all(scored))
      .flat()
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score);
    const taken = new Set<unknown>();
    // A tree does not tell on which workspace a window is. Where it could be a withheld one, pixels are read instead.
    if (await this.windows.withholdsFrom(layers[0]?.pid)) {
      for (const [layer, [best, next]] of Map.groupBy(pairs, ({ layer }) => layer))
        if (best && next && best.score - next.score < CLEAR_LEAD) taken.add(layer);
    }
    return pairs.filter(({ ref, layer }) => !taken.has(ref) && !taken.has(layer) && taken.add(ref).add(layer));
  }
}
