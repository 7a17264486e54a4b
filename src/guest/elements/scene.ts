import { crc32 } from "node:zlib";
import { sleep } from "../../base/deadline.ts";
import { Failure, quote } from "../../base/errors.ts";
import { type Box, intersect, type Point } from "../../base/geometry.ts";
import type { Scan, Sighting } from "../../protocol/elements.ts";
import { AppFrozen, type Ref } from "../atspi/bus.ts";
import { clientBox, type NativeElement, type NativeView, type NativeWindows } from "../atspi/native-windows.ts";
import { ancestors, isUnplaced } from "../atspi/tree.ts";
import type { Browsers } from "../browser/browsers.ts";
import { DevToolsError } from "../browser/devtools.ts";
import { Placement } from "../browser/frames.ts";
import { type Found, joinFound, scanFrames } from "../browser/page-elements.ts";
import { DialogOpen, type Tab, type View } from "../browser/tab.ts";
import type { Screen } from "../x11/screen.ts";
import type { Layer, Windows } from "../x11/windows.ts";
import { freePoint, subtract } from "./visibility.ts";

const PAGE_MS = 2500;

interface Page {
  layer: Layer;
  tab: Tab;
  view?: View;
}

/** The windows on the screen at one moment, from the bottom to the top. */
export class Stack {
  constructor(
    readonly layers: Layer[],
    private readonly screen: Box,
  ) {}

  /** What hides parts of a layer: the layers above it, and the screen's edges. */
  holes(id: number): Box[] {
    const [, , width, height] = this.screen;
    const far = 40_000;
    const edges: Box[] = [
      [-far, -far, far, 3 * far],
      [-far, -far, 3 * far, far],
      [width, -far, far, 3 * far],
      [-far, height, 3 * far, far],
    ];
    return [...this.above(id).map(({ box }) => box), ...edges];
  }

  above(id: number): Layer[] {
    return this.layers.slice(this.layers.findIndex((layer) => layer.id === id) + 1);
  }

  shown(id: number, box: Box): Box[] {
    return subtract(box, this.holes(id));
  }
}

/** Reads what is on the screen from the pages and the accessibility trees, and says where neither can tell. */
export class Scene {
  /** A browser's own interface, kept while its pixels stay the same. */
  private readonly toolbars = new Map<string, { pixels: string; view: NativeView }>();

  constructor(
    private readonly screen: Screen,
    private readonly windows: Windows,
    private readonly browsers: Browsers,
    readonly native: NativeWindows | undefined,
  ) {}

  async stack(): Promise<Stack> {
    const [layers, { width, height }] = await Promise.all([this.windows.layers(), this.screen.size()]);
    return new Stack(layers, [0, 0, width, height]);
  }

  async scan(trees: boolean, query: string): Promise<Scan> {
    const [stack, apps] = await Promise.all([this.stack(), trees ? this.native?.apps() : undefined]);
    const layers = stack.layers.map(({ id, box }) => ({ id, box }));
    if (!trees) return { elements: [], layers, blind: [], warnings: [] };
    const visible = stack.layers.filter((layer) => stack.shown(layer.id, clientBox(layer)).length > 0);
    const processes = [...Map.groupBy(stack.layers, ({ pid }) => pid)].filter(([, own]) =>
      own.some((layer) => visible.includes(layer)),
    );
    const found = await Promise.all(
      processes.map(([pid, own]) => this.scanProcess(stack, own, apps?.get(pid ?? undefined) ?? [], query)),
    );
    return { ...joinFound(found), layers };
  }

  /** The page in a window, and its place. The browser's own tree corrects that where a side panel shifts it. */
  async viewOf(tab: Tab, layer: Layer, stack: Stack): Promise<View | undefined> {
    const view = layer.window && (await tab.view(layer.window, PAGE_MS));
    if (!view || tab.measured?.sizes === view.sizes) return view;
    const page = { layer, tab, view };
    const [root] = (await this.native?.apps())?.get(layer.pid ?? undefined) ?? [];
    if (root) await this.readNative(root, stack, "", [page]).catch(() => {});
    return page.view;
  }

  async pagesIn(stack: Stack, layers: Layer[]): Promise<Page[]> {
    const asked = layers.map(async (layer): Promise<Page[]> => {
      const tab =
        layer.window && stack.shown(layer.id, layer.box).length > 0 && (await this.browsers.shownIn(layer.window.id));
      return tab && layer.window ? [{ layer, tab, view: await tab.view(layer.window, PAGE_MS) }] : [];
    });
    return (await Promise.all(asked)).flat();
  }

  private async scanProcess(stack: Stack, layers: Layer[], roots: Ref[], query: string): Promise<Found> {
    const warnings: string[] = [];
    const pages = await this.pagesIn(stack, layers);
    const placed = pages.every(({ tab, view }) => !view || tab.measured?.sizes === view.sizes);
    const title = quote(layers.find(({ window }) => window)?.window?.title ?? "");
    const reading = Promise.all(roots.map((root) => this.readNative(root, stack, query, pages))).catch((cause) => {
      if (!(cause instanceof AppFrozen)) throw cause;
      warnings.push(`The app of ${title} is frozen, so only its pixels were read.`);
      return [];
    });
    if (!placed) await reading;
    const [views, ...fromPages] = await Promise.all([
      reading,
      ...pages.map((page) => this.scanPage(stack, page, query)),
    ]);
    if (views.some(({ cut }) => cut)) warnings.push(`${title} has more elements than could be read in time.`);
    const natives = views.flatMap((view) => view.elements);
    const blind = views.flatMap((view) => view.blind).flatMap(({ layer, box }) => stack.shown(layer, box));
    for (const layer of layers) {
      const view = pages.find((page) => page.layer === layer)?.view;
      const explained = natives.some((element) => element.layer === layer.id) && !views.some(({ cut }) => cut);
      if (!explained)
        blind.push(...subtract(clientBox(layer), [...stack.holes(layer.id), ...(view ? [view.box] : [])]));
    }
    const elements = natives.flatMap((element) => sight(element, stack, query !== "") ?? []);
    // A bubble that the browser draws over its page hides what is there.
    const isUnder = ({ center }: Sighting) => elements.some(({ box }) => intersect(box, [...center, 1, 1]));
    return joinFound([
      { elements, blind, warnings },
      ...fromPages.map((found) => ({
        ...found,
        elements: found.elements.filter((one) => one.states?.includes("offscreen") || !isUnder(one)),
      })),
    ]);
  }

  private async scanPage(stack: Stack, page: Page, query: string, tries = 3): Promise<Found> {
    const { layer, tab, view } = page;
    try {
      return await tab.unblocked(async () => {
        if (!view || !tab.top)
          throw tab.top && !tab.loading
            ? new Failure("backend", "the page is frozen", "")
            : new DevToolsError("the page is still loading");
        const found = await scanFrames(tab, Placement.ofTop(tab.top, view), query, stack.holes(layer.id));
        return { ...found, blind: found.blind.flatMap((box) => stack.shown(layer.id, box)) };
      });
    } catch (cause) {
      if (cause instanceof DialogOpen)
        return { elements: [], blind: [], warnings: [`The page is not listed: ${cause.message}. ${cause.fix}`] };
      if (cause instanceof DevToolsError && tries > 1 && layer.window) {
        // The document was replaced while it was being read.
        await sleep(100);
        return this.scanPage(stack, { ...page, view: await tab.view(layer.window, 500) }, query, tries - 1);
      }
      const warning = `Only the pixels of ${quote(tab.title)} were read: ${Failure.from(cause).message}.`;
      return { elements: [], blind: stack.shown(layer.id, view?.box ?? clientBox(layer)), warnings: [warning] };
    }
  }

  /** Also moves each page's view to where the browser's tree says that it is. */
  async readNative(root: Ref, stack: Stack, query: string, pages: Page[], beyond = query !== ""): Promise<NativeView> {
    const native = this.native as NativeWindows;
    const layers = stack.layers.filter(({ pid }) => pid === native.pidOf(root));
    if (!this.browsers.ownerOf(layers[0]?.pid ?? null)?.devtools)
      return native.read(root, stack.layers, query, beyond, new Map());
    const sizes = new Map<number, Point | undefined>();
    for (const { id, window } of layers) {
      const box = pages.find((page) => page.layer.id === id)?.view?.box;
      if (window) sizes.set(id, box && [box[2], box[3]]);
    }
    const pixels = await this.fingerprint(layers, pages);
    const kept = this.toolbars.get(root[0]);
    const view =
      pixels && kept?.pixels === pixels ? kept.view : await native.read(root, stack.layers, "", false, sizes);
    if (this.toolbars.size > 8) this.toolbars.clear();
    // The tree is built a moment after it is first asked for.
    if (pixels && view.elements.length) this.toolbars.set(root[0], { pixels, view });
    for (const page of pages) {
      const [x, y] = view.pages.get(page.layer.id) ?? page.view?.box ?? [0, 0];
      if (!page.view || !page.layer.window || view.elements.length === 0) continue;
      page.tab.measured = {
        sizes: page.view.sizes,

        offset: [x - page.layer.window.x, y - page.layer.window.y],
      };
      page.view = { ...page.view, box: [x, y, page.view.box[2], page.view.box[3]] };
    }
    return view;
  }

  /** Stands for all that a browser shows around its pages; undefined where a part of that cannot be seen. */
  private async fingerprint(layers: Layer[], pages: Page[]): Promise<string | undefined> {
    if (pages.length === 0 || pages.some(({ view }) => !view)) return undefined;
    const boxes = layers.flatMap((layer) =>
      subtract(
        clientBox(layer),
        pages.flatMap((page) => (page.layer === layer && page.view ? [page.view.box] : [])),
      ),
    );
    const images = await Promise.all(boxes.map((box) => this.screen.pixels(box)));
    return images.includes(undefined)
      ? undefined
      : JSON.stringify([layers.map(({ box }) => box), boxes, images.map((image) => crc32(image as Buffer))]);
  }
}

/** A native element where it can be seen, or with `beyond` where it lies out of view. */
export function sight({ node, layer, ...element }: NativeElement, stack: Stack, beyond: boolean): Sighting | undefined {
  const center = node.visible && freePoint(node.visible, stack.holes(layer));
  if (center && node.visible) return { ...element, source: "atspi", center, box: node.visible };
  if (node.visible || !beyond) return undefined;
  const box = isUnplaced(node)
    ? ([...ancestors(node)].find((outer) => !isUnplaced(outer))?.visible ?? node.box)
    : node.box;
  return {
    ...element,
    source: "atspi",
    center: freePoint(box, []) as Point,
    box,
    states: [...(element.states ?? []), "offscreen"],
  };
}
