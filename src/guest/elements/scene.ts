import { sleep } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure, quote } from "../../base/errors.ts";
import { type Box, contains } from "../../base/geometry.ts";
import type { FoundElement, Scan } from "../../protocol/elements.ts";
import type { Ref } from "../atspi/bus.ts";
import { partialWarning, unreadWarning } from "../atspi/errors.ts";
import { clientBox } from "../atspi/native-windows.ts";
import type { Browsers } from "../browser/browsers.ts";
import { DialogOpen, ProtocolError } from "../browser/errors.ts";
import { type Found, joinFound, leftOut, scanFrames } from "../browser/page-elements.ts";
import { Placement } from "../browser/placement.ts";
import type { Tab, View } from "../browser/tab.ts";
import type { Screen } from "../display/screen.ts";
import type { Layer, Windows } from "../display/windows.ts";
import { Stack, sight } from "./stack.ts";
import type { Page, Trees } from "./trees.ts";
import { subtract } from "./visibility.ts";

const PAGE_MS = 2500;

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
    const [layers, { width, height }] = await Promise.all([this.windows.layers(), this.screen.size()]);
    return new Stack(layers, [0, 0, width, height]);
  }

  async scan(trees: boolean, query: string): Promise<Scan> {
    const [stack, rootsOf] = await Promise.all([this.stack(), trees ? this.trees?.native.lookUp() : undefined]);
    const layers = stack.layers.map(({ id, box }) => ({ id, box }));
    if (!rootsOf) return { elements: [], layers, blind: [], warnings: [] };
    const visible = stack.layers.filter((layer) => stack.shown(layer.id, clientBox(layer)).length > 0);
    const processes = [...Map.groupBy(stack.layers, ({ pid }) => pid)].filter(([, own]) =>
      own.some((layer) => visible.includes(layer)),
    );
    const found = await Promise.all(
      processes.map(([pid, own]) => this.scanProcess(stack, own, () => rootsOf(pid), query)),
    );
    return { ...joinFound(found), layers };
  }

  /** The page in a window, and its place. The browser's own tree corrects that where a side panel shifts it. */
  async viewOf(tab: Tab, layer: Layer, stack: Stack): Promise<View | undefined> {
    const view = layer.window && (await tab.view(layer.window, PAGE_MS));
    if (!view || tab.measured?.sizes === view.sizes) return view;
    const page = { layer, tab, view };
    const [root] =
      (await this.trees?.native.apps().catch(dropped("listing the trees")))?.get(layer.pid ?? undefined) ?? [];
    if (root) await this.trees?.read(root, stack, "", [page]).catch(dropped("reading a browser's own tree"));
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

  private async scanProcess(stack: Stack, layers: Layer[], roots: () => Promise<Ref[]>, query: string): Promise<Found> {
    const warnings: string[] = [];
    const pages = await this.pagesIn(stack, layers);
    const placed = pages.every(({ tab, view }) => !view || tab.measured?.sizes === view.sizes);
    const title = quote(layers.find(({ window }) => window)?.window?.title ?? "");
    const reading = roots()
      .then((refs) => Promise.all(refs.map((root) => (this.trees as Trees).read(root, stack, query, pages))))
      .catch((cause) => {
        warnings.push(unreadWarning(title, cause));
        return [];
      });
    if (!placed) await reading;
    const [views, ...fromPages] = await Promise.all([
      reading,
      ...pages.map((page) => this.scanPage(stack, page, query)),
    ]);
    const partial = views.find(({ cut }) => cut);
    if (partial) warnings.push(partialWarning(title, partial.fault));
    const natives = views.flatMap((view) => view.elements);
    const blind = views.flatMap((view) => view.blind).flatMap(({ layer, box }) => stack.shown(layer, box));
    for (const layer of layers) {
      const view = pages.find((page) => page.layer === layer)?.view;
      const inset = views.flatMap(({ insets }) => (insets.has(layer.id) ? [insets.get(layer.id) as Box] : []));
      const blocked = pages.some((page) => page.layer === layer && page.tab.dialog);
      const explained =
        natives.some((element) => element.layer === layer.id) && !views.some(({ cut }) => cut) && inset.length === 0;
      if (!explained && !(blocked && inset.length))
        blind.push(...subtract(clientBox(layer), [...stack.holes(layer.id), ...inset, ...(view ? [view.box] : [])]));
    }
    // By its process, since a window shows no page while a new tab is opening.
    const browserWindows = layers
      .filter(({ window, pid }) => window && !window.states.includes("modal") && this.browsers.isDriven(pid))
      .filter((layer) => !pages.some((page) => page.layer === layer && page.tab.dialog))
      .map(({ id }) => id);
    const elements = natives.flatMap((element) => {
      const seen = sight(element, stack, query !== "");
      return seen ? [{ ...seen, toolbar: browserWindows.includes(element.layer) }] : [];
    });
    // A bubble that the browser draws over its page, in the same window, hides what is there.
    const unhidden = fromPages.map((found, at) => {
      const id = pages[at]?.layer.id ?? 0;
      const bubbles = [
        ...views.map(({ insets }) => insets.get(id)),
        ...natives.map(({ layer, node }) => (layer === id ? node.visible : undefined)),
      ];
      const shows = ({ center, states }: FoundElement) =>
        states?.includes("offscreen") || !bubbles.some((box) => box && contains(box, center));
      return { ...found, elements: found.elements.filter(shows) };
    });
    const tabs = [...(this.browsers.ownerOf(layers[0]?.pid ?? null)?.tabs ?? [])];
    const opening = pages.length === 0 && tabs.some(({ traffic }) => traffic.loading);
    const absent = opening ? [leftOut("The page is not listed: it is still opening.")] : [];
    return joinFound([{ elements, blind, warnings }, ...unhidden, ...absent]);
  }

  private async scanPage(stack: Stack, page: Page, query: string, tries = 3): Promise<Found> {
    const { layer, tab } = page;
    let { view } = page;
    try {
      return await tab.unblocked(async () => {
        // A document that was being replaced could not say where it lies, and its successor can.
        view ??= layer.window && (await tab.view(layer.window));
        if (!view || !tab.top)
          throw tab.top && !tab.traffic.loading
            ? new Failure("backend", "the page is frozen", "")
            : new ProtocolError("the page is still loading");
        const found = await scanFrames(Placement.ofTop(tab.top, view), query, stack.holes(layer.id));
        return { ...found, blind: found.blind.flatMap((box) => stack.shown(layer.id, box)) };
      });
    } catch (cause) {
      if (cause instanceof DialogOpen) return leftOut(`The page is not listed: ${cause.message}. ${cause.fix}`);
      if (cause instanceof ProtocolError && tries > 1 && layer.window) {
        // The document was replaced while it was being read.
        await sleep(100);
        return this.scanPage(stack, { ...page, view: await tab.view(layer.window, 500) }, query, tries - 1);
      }
      const warning = `Only the pixels of ${quote(tab.title)} were read: ${Failure.from(cause).message}.`;
      return { elements: [], blind: stack.shown(layer.id, view?.box ?? clientBox(layer)), warnings: [warning] };
    }
  }
}
