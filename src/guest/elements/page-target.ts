import { until } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";

import type { Browsers } from "../browser/browsers.ts";
import type { Frame } from "../browser/driver.ts";
import { PageFrozen, ProtocolError } from "../browser/errors.ts";
import { placeFrame } from "../browser/placement.ts";
import type { Tab } from "../browser/tab.ts";
import type { Scene } from "./scene.ts";
import { covered, coveredByWindow, disabled, gone, outOfReach, type Reachable, type Spot } from "./target.ts";

/** In the middle it is clear of bars at both edges; then at each edge, in case the cover is in the middle. */
const SCROLLS = ["center", "start", "end"] as const;

const LATE_CLICK_MS = 1500;

/** An element of a page. */
export class PageTarget implements Reachable {
  constructor(
    private readonly scene: Scene,
    private readonly browsers: Browsers,
    readonly tab: Tab,
    readonly frame: Frame,
    readonly ref: string,
    readonly name: string,
  ) {}

  static byKey(scene: Scene, browsers: Browsers, key: string, name: string): PageTarget {
    const [, serial, ref = ""] = key.split(" ");
    for (const tab of browsers.tabs()) {
      const frame = tab.driver.frames().find((one) => one.serial === serial);
      if (frame) return new PageTarget(scene, browsers, tab, frame, ref, name);
    }
    throw gone(name, "is gone with its page");
  }

  get number(): number {
    return Number.parseInt(this.ref, 10);
  }

  sibling(number: number, name: string): PageTarget {
    return new PageTarget(this.scene, this.browsers, this.tab, this.frame, String(number), name);
  }

  /** Runs calls to the element's page, which may be blocked by a dialog, or replaced meanwhile. */
  ask<T>(work: (frame: Frame) => Promise<T>): Promise<T> {
    return this.tab
      .unblocked(() => work(this.frame))
      .catch((cause) => {
        throw cause instanceof ProtocolError ? gone(this.name, "is gone with its page") : cause;
      });
  }

  locate(aiming = false): Promise<Spot> {
    return this.ask(async (frame) => {
      let first: Failure | undefined;
      for (const block of [undefined, ...SCROLLS]) {
        if (block) {
          await frame.call("scrollTo", [this.ref, block]);
          // A frame in another process passes the scroll on, and clicks go by what was drawn last.
          await frame.call("painted", []);
          await this.tab.painted();
        }
        const spot = await this.look(aiming);
        if (!(spot instanceof Failure)) return spot;
        if (first?.details.cause !== "covered") first = spot;
      }
      throw first;
    });
  }

  /** A page can judge only the presses that come to its own frame. */
  get judgesAlone(): boolean {
    return this.tab.driver.frames().length === 1;
  }

  outcome(since: number): ReturnType<Reachable["outcome"]> {
    const { tab, frame } = this;
    const judged = async () => (await until(() => frame.call("verdict", [], 1000), { ms: LATE_CLICK_MS })) ?? "lost";
    // A page that is navigating, or has opened a dialog, has had its click.
    return tab.unlessLeaving(since, judged).then(
      (verdict) => verdict ?? "hit",
      (cause) => (cause instanceof PageFrozen && !tab.traffic.loading ? "unread" : "hit"),
    );
  }

  withdraw(): void {
    this.frame.call("withdraw", []).catch(() => {});
  }

  /** Returns the failures that scrolling may mend, and throws the others. */
  private async look(aiming: boolean): Promise<Spot | Failure> {
    const { scene, tab, frame, ref, name } = this;
    const stack = await scene.stack();
    const shown = await Promise.all(stack.layers.map(({ window }) => window && this.browsers.shownIn(window.id)));
    const layer = stack.layers[shown.lastIndexOf(tab)];
    if (!layer) {
      const fix = `Bring it to the front with browser(action="switch_tab", tab=${tab.number}).`;
      throw new Failure("refused", `${name} is in a tab that is not on the screen, so nothing was done`, fix, {
        cause: "covered",
      });
    }
    const view = await scene.viewOf(tab, layer, stack);
    if (!view) throw tab.driver.frames().includes(frame) ? new PageFrozen(2500) : gone(name, "is gone with its page");
    const placement = await placeFrame(tab, frame, view);
    if (!placement) throw gone(name, "is hidden with its frame");
    const holes = stack.holes(layer.id).map((hole) => placement.boxToFrame(hole));
    const place = await frame.call("locate", [ref, holes, aiming]);
    if (place.found === "clear") {
      const point = placement.pointToScreen(place.point);
      const [reached] = await placement.hitTest([point]);
      if (reached === true) return { point, label: place.label, page: { tab, view } };
      return reached ? covered(name, reached) : outOfReach(name);
    }
    if (place.found === "gone") throw gone(name);
    if (place.found === "hidden") throw gone(name, "is hidden");
    if (place.found === "disabled") throw disabled(name);
    const bare = await frame.call("locate", [ref, []]);
    const byWindow =
      bare.found === "clear" && coveredByWindow(name, stack, layer.id, placement.pointToScreen(bare.point));
    if (byWindow) throw byWindow;
    return place.found === "covered" ? covered(name, place.by) : outOfReach(name);
  }
}
