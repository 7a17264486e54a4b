import { dropped } from "../../base/debug.ts";
import { quote } from "../../base/errors.ts";
import { type Box, contains } from "../../base/geometry.ts";
import type { ContainerRequest } from "../../protocol/containers.ts";
import type { FoundElement, Scan, Seeks, UnknownArea } from "../../protocol/elements.ts";
import type { Ref } from "../atspi/bus.ts";
import type { Depth } from "../atspi/content/depth.ts";
import { NoTrees, partialWarning, unreadWarning, unsearchedWarning } from "../atspi/errors.ts";
import { clientBox, type NativeView } from "../atspi/native-windows.ts";
import type { Browsers } from "../browser/browsers.ts";
import { type Found, joinFound, leftOut, scanAhead } from "../browser/page-elements.ts";
import { Placement } from "../browser/placement.ts";
import type { Tab } from "../browser/tab.ts";
import type { View } from "../browser/view.ts";
import type { Screen } from "../display/screen.ts";
import type { Layer, Windows } from "../display/windows.ts";
import { type Sources, withContainers } from "./containers.ts";
import { answersQuery, depthsFor } from "./depths.ts";
import { scanPage, VIEW_MS } from "./scan-page.ts";
import { placeOnScreen, Stack } from "./stack.ts";
import type { Page, Trees } from "./trees.ts";
import { subtract } from "./visibility.ts";

/** What one process shows, and what that was read from. */
type ProcessScan = Found & { unknown: UnknownArea[]; sources: Omit<Sources, "layers">; shallow: boolean };

/** Reads what is on the screen from the pages and the accessibility trees, and says where neither can tell. */
export class Scene {
  /** Set as the desktop starts, and again when the accessibility bus has been restarted. */
  trees: Trees | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly windows: Windows,
    private readonly browsers: Browsers,
  ) {}

  async stack(): Promise<Stack> {
    const { windows, screen } = this;
    const [layers, dialog, size] = await Promise.all([windows.layers(), windows.activeDialog(), screen.size()]);
    return new Stack(layers, [0, 0, size.width, size.height], dialog);
  }

  async scan(trees: boolean, query: string, containers?: ContainerRequest, seeks?: Seeks): Promise<Scan> {
    const [stack, rootsOf] = await Promise.all([this.stack(), trees ? this.trees?.native.lookUp() : undefined]);
    const layers = stack.layers.map(({ id, box, window }) => ({
      id,
      box,
      window: window?.id,
      front: stack.isFront(id),
    }));
    if (!rootsOf) return { elements: [], layers, blind: [], warnings: [], unknown: await this.loadingAreas(stack) };
    const visible = stack.layers.filter((layer) => stack.shown(layer.id, clientBox(layer)).length > 0);
    const processes = [...Map.groupBy(stack.layers, ({ pid }) => pid)].filter(([, own]) =>
      own.some((layer) => visible.includes(layer)),
    );
    const [first, deeper] = depthsFor({ query, within: containers?.text, seeks }, stack, this.windows);
    const scanOne = ([pid, own]: (typeof processes)[number], depth: Depth) =>
      this.scanProcess(stack, own, () => rootsOf(pid), query, depth);
    let found = await Promise.all(processes.map((process) => scanOne(process, first)));
    if (deeper && !found.some(({ elements }) => answersQuery(elements, query, seeks))) {
      const again = processes.map((process, at) =>
        found[at]?.shallow === false ? found[at] : scanOne(process, deeper),
      );
      found = await Promise.all(again);
    }
    const pages = found.flatMap(({ sources }) => sources.pages);
    const scan = {
      ...joinFound(found),
      layers,
      unknown: found.flatMap(({ unknown }) => unknown),
      pages: pages.flatMap(({ view }) => (view ? [view.box] : [])),
    };
    if (!containers) return scan;
    const native = found.flatMap(({ sources }) => sources.native);
    return withContainers(scan, { layers: stack.layers, pages, native }, query, containers);
  }

  /** Reads a tab's page and toolbar, which the next scan can use where nothing has changed. Resolves as `scanAhead`. */
  async readAhead(tab: Tab): Promise<number | undefined> {
    const { top } = tab;
    if (!top?.renderCount) return undefined;
    const { stack, layer } = await this.windowOf(tab);
    const view = layer?.window && (await tab.view(layer.window));
    if (!view) return undefined;
    // The toolbars of several windows are kept only together.
    const isOnlyWindow = stack.layers.every((other) => other === layer || other.pid !== layer.pid);
    const [delayMs] = await Promise.all([
      tab.unblocked(() => scanAhead(Placement.ofTop(top, view), stack.holes(layer.id))),
      isOnlyWindow && this.readAround({ layer, tab, view }, stack),
    ]);
    return delayMs;
  }

  /** The windows as they are now, and the one that shows a tab. */
  async windowOf(tab: Tab): Promise<{ stack: Stack; layer: Layer | undefined }> {
    const stack = await this.stack();
    const shown = await Promise.all(stack.layers.map(({ window }) => window && this.browsers.shownIn(window.id)));
    return { stack, layer: stack.layers[shown.lastIndexOf(tab)] };
  }

  /** The page in a window, and its place. The browser's own tree corrects that where a side panel shifts it. */
  async viewOf(tab: Tab, layer: Layer, stack: Stack): Promise<View | undefined> {
    const view = layer.window && (await tab.view(layer.window, VIEW_MS));
    if (!view || tab.isPlaced(view)) return view;
    const page = { layer, tab, view };
    await this.readAround(page, stack);
    return page.view;
  }

  async pagesIn(stack: Stack, layers: Layer[]): Promise<Page[]> {
    const asked = layers.map(async (layer): Promise<Page[]> => {
      const tab =
        layer.window && stack.shown(layer.id, layer.box).length > 0 && (await this.browsers.shownIn(layer.window.id));
      return tab && layer.window ? [{ layer, tab, view: await tab.view(layer.window, VIEW_MS) }] : [];
    });
    return (await Promise.all(asked)).flat();
  }

  /** Reads the browser's own tree around a page, and with that places the page. */
  private async readAround(page: Page, stack: Stack): Promise<void> {
    const apps = await this.trees?.native.apps().catch(dropped("listing the trees"));
    const [root] = apps?.get(page.layer.pid ?? undefined) ?? [];
    if (root) await this.trees?.read(root, stack, "", [page]).catch(dropped("reading a browser's own tree"));
  }

  /** The elements in one process's windows: from its accessibility trees and, for a browser, from its pages. */
  private async scanProcess(
    stack: Stack,
    layers: Layer[],
    roots: () => Promise<Ref[]>,
    query: string,
    depth: Depth,
  ): Promise<ProcessScan> {
    const begun = Date.now();
    const pages = await this.pagesIn(stack, layers);
    const reading = this.readTrees(stack, layers, roots, query, pages, depth);
    // A page whose place in its window is not known yet gets that from the tree.
    if (pages.some(({ tab, view }) => view && !tab.isPlaced(view))) await reading;
    const [{ views, warnings, treeless }, ...fromPages] = await Promise.all([
      reading,
      ...pages.map(async (page) => ({ page, wasLoading: isLoading(page), found: await scanPage(stack, page, query) })),
    ]);
    const elements = this.nativeElements(stack, layers, views, pages, query);
    const isOpening = pages.length === 0 && this.isOpeningPage(layers, begun);
    const isBrowser = (layer: Layer) => pages.some((page) => page.layer === layer);
    const unknown = [
      ...fromPages.flatMap(({ page, found, wasLoading }) =>
        unknownIn(page, found, wasLoading || page.tab.traffic.loadingSince(begun)),
      ),
      ...(isOpening ? layers : []).map(({ box }): UnknownArea => ({ box, part: "page", state: "changing" })),
      ...(warnings.length ? layers : []).map(
        (layer): UnknownArea => ({
          box: layer.box,
          part: isBrowser(layer) ? "toolbar" : treeless ? "pixels" : "window",
          state: "unread",
        }),
      ),
    ];
    const all = joinFound([
      { elements, blind: blindAreas(stack, layers, views, pages), warnings },
      ...fromPages.map(({ page, found }) => withoutBubbled(found, page.layer, views)),
      ...(isOpening ? [leftOut("The page is not listed: it is still opening.")] : []),
    ]);
    const shallow = views.some((view) => view.shallow);
    return { ...all, unknown, shallow, sources: { pages, native: views.flatMap((view) => view.elements) } };
  }

  private async readTrees(
    stack: Stack,
    layers: Layer[],
    roots: () => Promise<Ref[]>,
    query: string,
    pages: Page[],
    depth: Depth,
  ) {
    const { trees } = this;
    const title = quote(layers.find(({ window }) => window)?.window?.title ?? "");
    try {
      const refs = await roots();
      const views = trees
        ? await Promise.all(refs.map((root) => trees.read(root, stack, query, pages, undefined, depth)))
        : [];
      // A browser's view may be an older one that was kept.
      for (const [at, root] of pages.length ? [] : refs.entries()) if (views[at]) trees?.noteScanned(root, views[at]);
      const partial = views.find(({ cut }) => cut);
      const unsearched = views.flatMap((view) => (view.unsearched ? [unsearchedWarning(title, view.unsearched)] : []));
      return { views, warnings: partial ? [partialWarning(title, partial.fault)] : unsearched };
    } catch (cause) {
      return { views: [], warnings: [unreadWarning(title, cause)], treeless: cause instanceof NoTrees };
    }
  }

  private nativeElements(
    stack: Stack,
    layers: Layer[],
    views: NativeView[],
    pages: Page[],
    query: string,
  ): FoundElement[] {
    // A browser's window is known by its process, since it shows no page while a new tab is opening.
    const browserWindows = layers
      .filter(({ window, pid }) => window && !window.states.includes("modal") && this.browsers.isDriven(pid))
      .filter((layer) => !pages.some((page) => page.layer === layer && page.tab.dialog))
      .map(({ id }) => id);
    return views
      .flatMap((view) => view.elements)
      .flatMap((element) => {
        const placed = placeOnScreen(element, stack, query !== "");
        const blocked = stack.modalOver(element.layer) && true;
        const front = element.inMenu || stack.isFront(element.layer) || undefined;
        return placed ? [{ ...placed, blocked, front, toolbar: browserWindows.includes(element.layer) }] : [];
      });
  }

  private isOpeningPage([layer]: Layer[], since: number): boolean {
    const tabs = this.browsers.ownerOf(layer?.pid ?? null)?.tabs ?? [];
    return [...tabs].some(({ traffic }) => traffic.loadingSince(since));
  }

  /** The windows whose pages are loading, for a look at pixels alone. It asks nothing of a page. */
  private async loadingAreas(stack: Stack): Promise<UnknownArea[]> {
    const asked = stack.layers.map(async (layer): Promise<UnknownArea[]> => {
      if (!layer.window || stack.shown(layer.id, layer.box).length === 0) return [];
      const tab = await this.browsers.shownIn(layer.window);
      const loading = tab ? tab.traffic.loading && !tab.dialog : this.isOpeningPage([layer], Date.now());
      return loading ? [{ box: clientBox(layer), part: "page", state: "loading" }] : [];
    });
    return (await Promise.all(asked)).flat();
  }
}

const isLoading = ({ tab: { traffic } }: Page) => traffic.loading || traffic.isFetchingCode || traffic.isRouting;

/** A page's area, unless all of it was read and it had loaded by then. A load may end just after the page was read. */
function unknownIn(page: Page, { unlisted, elements }: Found, wasLoading: boolean): UnknownArea[] {
  const { tab, view, layer } = page;
  const area = (state: UnknownArea["state"]): UnknownArea[] => [
    { box: view?.box ?? clientBox(layer), part: "page", state },
  ];
  const { traffic } = tab;
  // A page that does not answer just after it got more code is still running that.
  const isIncomplete = wasLoading || isLoading(page) || (unlisted && traffic.hasNewCode);
  // A dialog holds a load up for as long as it is open.
  if (!isIncomplete || tab.dialog) return unlisted ? area("unread") : [];
  if (traffic.leaving || traffic.isRouting || (traffic.loading && unlisted && elements.length === 0))
    return area("changing");
  return [...area("loading"), ...(unlisted ? area("unread") : [])];
}

/** The parts of these windows that neither a tree nor a page describes. */
function blindAreas(stack: Stack, layers: Layer[], views: NativeView[], pages: Page[]): Box[] {
  const drawings = views.flatMap((view) => view.blind).flatMap(({ layer, box }) => stack.shown(layer, box));
  const undescribed = layers.flatMap((layer) => {
    const page = pages.find((one) => one.layer === layer);
    // Where the tree describes only a bar or bubble of a window, the rest of that window is not described.
    const insets = views.map((view) => view.insets.get(layer.id)).filter((box) => box !== undefined);
    const hasElements = views.some(({ elements }) => elements.some((element) => element.layer === layer.id));
    const described = insets.length ? page?.tab.dialog : hasElements && !views.some(({ cut }) => cut);
    if (described) return [];
    return subtract(clientBox(layer), [...stack.holes(layer.id), ...insets, ...(page?.view ? [page.view.box] : [])]);
  });
  return [...drawings, ...undescribed];
}

/** Leaves out the elements of a page that lie under a bubble, which the browser draws in the same window. */
function withoutBubbled(found: Found, { id }: Layer, views: NativeView[]): Found {
  const bubbles = views.flatMap(({ insets, elements }) => [
    insets.get(id),
    ...elements.map(({ layer, node }) => (layer === id ? node.visible : undefined)),
  ]);
  const isShown = ({ center, states }: FoundElement) =>
    states?.includes("offscreen") || !bubbles.some((box) => box && contains(box, center));
  return { ...found, elements: found.elements.filter(isShown) };
}
