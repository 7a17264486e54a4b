import { crc32 } from "node:zlib";
import type { Box, Point } from "../../base/geometry.ts";
import { Recent } from "../../base/recent.ts";
import type { Ref } from "../atspi/bus.ts";
import type { Depth } from "../atspi/content/depth.ts";
import { clientBox, type NativeView, type NativeWindows } from "../atspi/native-windows.ts";
import type { Browsers } from "../browser/browsers.ts";
import type { Tab } from "../browser/tab.ts";
import { measure, type View, viewAt } from "../browser/view.ts";
import type { Screen } from "../display/screen.ts";
import type { Layer } from "../display/windows.ts";
import type { Stack } from "./stack.ts";
import { subtract } from "./visibility.ts";

const KEPT_APPS = 8;

export interface Page {
  layer: Layer;
  tab: Tab;
  view?: View;
}

function place(page: Page, found: Box | undefined): void {
  const { tab, view, layer } = page;
  if (!view || !layer.window || tab.devtools.stage) return;
  tab.measured = measure(layer.window, view, found ?? view.box);
  page.view = viewAt(layer.window, view.viewport, tab.measured);
}

/** Reads an app's accessibility tree. A browser's is read around its pages, which its driver reads. */
export class Trees {
  /** A browser's own interface, kept while its pixels stay the same. */
  private readonly toolbars = new Recent<{ pixels: string; view: NativeView }>(KEPT_APPS);

  /** The last scan's view of each app, and when it ended. */
  private scanned = new Map<string, { view: NativeView; at: number }>();

  constructor(
    private readonly screen: Screen,
    private readonly browsers: Browsers,
    readonly native: NativeWindows,
  ) {}

  noteScanned([app]: Ref, view: NativeView): void {
    this.scanned.set(app, { view, at: performance.now() });
    if (this.scanned.size > KEPT_APPS) this.scanned = new Map([...this.scanned].slice(1));
  }

  /** What a scan that ended after `since` found of an app. It is given once. */
  takeScanned(app: string, since: number): NativeView | undefined {
    const { view, at = 0 } = this.scanned.get(app) ?? {};
    this.scanned.delete(app);
    return at > since ? view : undefined;
  }

  /** Also moves each page's view to where the browser's tree says that it is. */
  async read(
    root: Ref,
    stack: Stack,
    query: string,
    pages: Page[],
    beyond = query !== "",
    depth?: Depth,
  ): Promise<NativeView> {
    const { native } = this;
    const layers = stack.layers.filter(({ pid }) => pid === native.pidOf(root));
    if (!this.browsers.isDriven(layers[0]?.pid ?? null))
      return native.read(root, stack.layers, query, beyond, new Map(), depth);
    const sizes = new Map<number, Point | undefined>();
    for (const { id, window } of layers) {
      const box = pages.find((page) => page.layer.id === id)?.view?.box;
      if (window) sizes.set(id, box && [box[2], box[3]]);
    }
    const [around, outline] = await Promise.all([this.fingerprint(layers, pages), native.outline(root)]);
    const pixels = around && around + outline;
    const kept = this.toolbars.get(root[0]);
    const view =
      pixels && kept?.pixels === pixels ? kept.view : await native.read(root, stack.layers, "", false, sizes);
    // The tree is built a moment after it is first asked for.
    if (pixels && view.elements.length && view.insets.size === 0) this.toolbars.set(root[0], { pixels, view });
    if (view.elements.length > 0) for (const page of pages) place(page, view.pages.get(page.layer.id));
    return view;
  }

  /** A checksum of all that a browser shows around its pages; undefined where a part of that cannot be seen. */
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
      : JSON.stringify([layers.map(({ box }) => box), boxes, images.map((image) => image && crc32(image))]);
  }
}
