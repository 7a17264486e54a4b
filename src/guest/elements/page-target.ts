import { dropped, logDropped } from "../../base/debug.ts";
import { afterScrolling, covered, disabled, gone, inHiddenTab, notInView } from "../../base/element-errors.ts";
import { Failure } from "../../base/errors.ts";
import type { Box } from "../../base/geometry.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import type { Located, ScrollPlace, Sought } from "../../injected/input/locate.ts";
import type { Succession } from "../../protocol/desktop.ts";
import type { Browsers } from "../browser/browsers.ts";
import type { Frame } from "../browser/driver.ts";
import { PageFrozen, ProtocolError } from "../browser/errors.ts";
import { Placement, placeFrame } from "../browser/placement.ts";
import type { Tab } from "../browser/tab.ts";
import { fitsViewport, type View } from "../browser/view.ts";
import type { Layer } from "../display/windows.ts";
import { VIEW_MS } from "./scan-page.ts";
import type { Scene } from "./scene.ts";
import type { Stack } from "./stack.ts";
import { type Clickable, type ClickOutcome, type ClickPoint, coveredByWindow } from "./target.ts";

/** In the middle it is clear of bars at both edges; then at each edge, in case the cover is in the middle; then between. */
const SCROLLS: ScrollPlace[] = ["center", "start", "end", "clear"];

export interface PageParts {
  scene: Scene;
  browsers: Browsers;
}

/** Where an element's frame lies on the screen. */
export interface FramePosition {
  stack: Stack;
  layer: Layer;
  view: View;
  placement: Placement;
  /** The parts of the frame that other windows cover, in its own pixels. */
  holes: Box[];
}

/** The page's answer about an element, and the position that it was asked with. */
export interface Lookup {
  position: FramePosition;
  located: Located;
}

/** An element of a page. */
export class PageTarget implements Clickable {
  private hasScrolled = false;

  constructor(
    private readonly parts: PageParts,
    readonly tab: Tab,
    readonly frame: Frame,
    readonly ref: string,
    readonly name: string,
    readonly succession?: Succession,
  ) {}

  static byKey(parts: PageParts, key: string, name: string, succession?: Succession): PageTarget {
    const [, serial, ref = ""] = key.split(" ");
    for (const tab of parts.browsers.tabs()) {
      const frame = tab.driver.frames().find((one) => one.serial === serial);
      if (frame) return new PageTarget(parts, tab, frame, ref, name, succession);
    }
    throw gone(name, "is gone with its page");
  }

  get sought(): Sought {
    return { ref: this.ref, succession: this.succession };
  }

  get number(): number {
    return Number.parseInt(this.ref, 10);
  }

  /** A frame can check only the presses that come to it, and not those that go to another. */
  get needsHoverFirst(): boolean {
    return this.tab.driver.frames().length !== 1;
  }

  /** Another element of the same frame. */
  sibling(number: number, name: string): PageTarget {
    return new PageTarget(this.parts, this.tab, this.frame, String(number), name);
  }

  /** Runs calls to the element's page, which may be blocked by a dialog, or replaced meanwhile. */
  ask<T>(work: (frame: Frame) => Promise<T>): Promise<T> {
    return this.tab
      .unblocked(() => work(this.frame))
      .catch((cause) => {
        if (!(cause instanceof ProtocolError)) throw cause;
        logDropped("calling an element's page", cause);
        throw gone(this.name, "is gone with its page");
      });
  }

  /** `known` is an answer that the page has just given, which saves asking it again. */
  locate(willClick = false, known?: Lookup): Promise<ClickPoint> {
    return this.ask(async () => {
      let first: Failure | undefined;
      for (const scroll of [undefined, ...SCROLLS]) {
        const lookup = await this.lookUp(willClick, scroll, scroll ? undefined : known);
        const found = await this.clickPointOf(lookup);
        if (!(found instanceof Failure)) return { ...found, scrolled: scroll !== undefined };
        if (first?.details.cause !== "covered") first = found;
      }
      throw first;
    }).catch((cause) => Promise.reject(this.hasScrolled ? afterScrolling(cause) : cause));
  }

  async clickOutcome(since: number): Promise<ClickOutcome> {
    const result = this.tab.unlessLeaving(since, () => this.frame.call("clickResult", [], PAGE_MS.clickResultCall));
    // A page that is navigating has had its click.
    return (await result.catch((cause) => this.outcomeAfter(cause))) ?? "hit";
  }

  /** What it means for a click that the page could not be asked. One that has left or opened a dialog has had it. */
  outcomeAfter(cause: unknown): ClickOutcome {
    logDropped("checking a click", cause);
    return this.tab.isFrozenBy(cause) ? "unhandled" : "hit";
  }

  cancelClick(): void {
    this.frame.call("cancelExpectedClick", []).catch(dropped("cancelling a click"));
  }

  /** The frame's position by the page's last known size, which costs no call to it. Only a top frame has one. */
  async assumedPosition(): Promise<FramePosition | undefined> {
    if (this.frame !== this.tab.top) return undefined;
    const { stack, layer } = await this.parts.scene.windowOf(this.tab);
    const view = layer?.window && this.tab.lastView(layer.window);
    return view && this.tab.isPlaced(view)
      ? position(stack, layer, view, Placement.ofTop(this.frame, view))
      : undefined;
  }

  async measuredPosition(): Promise<FramePosition> {
    const { tab, frame, name } = this;
    const { stack, layer } = await this.parts.scene.windowOf(this.tab);
    if (!layer) throw inHiddenTab(name, tab.number);
    const view = await this.parts.scene.viewOf(tab, layer, stack);
    if (!view)
      throw tab.driver.frames().includes(frame) ? new PageFrozen(VIEW_MS) : gone(name, "is gone with its page");
    const placement = await placeFrame(tab, frame, view);
    if (!placement) throw gone(name, "is hidden with its frame");
    return position(stack, layer, view, placement);
  }

  private async lookUp(willClick: boolean, scroll?: ScrollPlace, known?: Lookup): Promise<Lookup> {
    const { tab, frame, sought } = this;
    const assumed = known?.position ?? (await this.assumedPosition());
    if (assumed) {
      const located =
        known?.located ??
        (await (scroll
          ? frame.call("scrollAndLocate", [sought, scroll, assumed.holes, willClick], PAGE_MS.scrollCall)
          : frame.call("locate", [sought, assumed.holes, willClick])));
      this.hasScrolled ||= located.scrolled === true;
      tab.noteViewport(frame, located.viewport);
      const view = { ...assumed.view, hoverIsStale: located.viewport.hoverIsStale };
      if (fitsViewport(view, located.viewport)) return { position: { ...assumed, view }, located };
    } else if (scroll) {
      if (await frame.call("scrollTo", [sought, scroll])) this.hasScrolled = true;
      // A frame in another process passes the scroll on, and clicks go by what was drawn last.
      await tab.painted();
    }
    const measured = await this.measuredPosition();
    return { position: measured, located: await frame.call("locate", [sought, measured.holes, willClick]) };
  }

  /** Returns the failures that scrolling may mend, and throws the others. */
  private async clickPointOf({ position, located }: Lookup): Promise<ClickPoint | Failure> {
    const { stack, layer, view, placement } = position;
    const { tab, name } = this;
    switch (located.state) {
      case "gone":
        throw gone(name);
      case "hidden":
        throw gone(name, "is hidden");
      case "disabled":
        throw disabled(name);
      case "clickable": {
        const point = placement.pointToScreen(located.point);
        const [hit] = await placement.hitTest([point]);
        if (hit === true) return { point, label: located.label, page: { tab, view } };
        return hit ? covered(name, hit) : notInView(name);
      }
      case "unreachable": {
        const { pointInHole, cover } = located;
        const byWindow = pointInHole && coveredByWindow(name, stack, layer.id, placement.pointToScreen(pointInHole));
        if (byWindow) throw byWindow;
        return cover ? covered(name, cover) : notInView(name);
      }
    }
  }
}

function position(stack: Stack, layer: Layer, view: View, placement: Placement): FramePosition {
  return { stack, layer, view, placement, holes: stack.holes(layer.id).map((hole) => placement.boxToFrame(hole)) };
}
