// Which of a browser's tabs lie on a workspace that the agent may use. A driver names a tab's window by an id of its
// own, which has to be paired with an X window. A tab is withheld unless every window that it could be in is allowed.
import { dropped } from "../../../base/debug.ts";
import type { WindowInfo } from "../../../protocol/desktop.ts";
import type { WindowBounds } from "../../browser/driver.ts";
import type { Tab } from "../../browser/tab.ts";
import { commonScale, fits, showsTitle } from "../../browser/window-fit.ts";

/** A window as the driver knows it, with the titles of its tabs. */
export interface DriverWindow {
  key: string;
  bounds: WindowBounds;
  titles: string[];
}

type XWindow = Pick<WindowInfo, "id" | "title" | "x" | "y" | "width" | "height">;

/**
 * The X windows that each of the driver's could be. `pairs` keeps what has become certain: maximized windows with one
 * title can be told apart only by having appeared one after the other.
 */
export function candidates(pairs: Map<string, number>, own: DriverWindow[], windows: XWindow[]): Map<string, number[]> {
  for (const [key, id] of pairs) if (!windows.some((window) => window.id === id)) pairs.delete(key);
  const scale = commonScale(
    own.map(({ bounds }) => bounds),
    windows,
  );
  const fitting = ({ bounds }: DriverWindow) =>
    windows.filter((window) => ![...pairs.values()].includes(window.id) && fits(bounds, window, scale));
  const likely = (one: DriverWindow) => {
    const titled = fitting(one).filter((window) => one.titles.some((title) => showsTitle(window.title, title)));
    return titled.length ? titled : fitting(one);
  };
  for (let known = -1; known !== pairs.size; ) {
    known = pairs.size;
    const claims = own.filter(({ key }) => !pairs.has(key)).map((one) => ({ key: one.key, windows: likely(one) }));
    for (const claim of claims) {
      const [only, ...others] = claim.windows;
      if (!only || others.length || claims.some((rival) => rival !== claim && rival.windows.includes(only))) continue;
      pairs.set(claim.key, only.id);
    }
  }
  const idsOf = (one: DriverWindow) => {
    const paired = pairs.get(one.key);
    return paired === undefined ? fitting(one).map(({ id }) => id) : [paired];
  };
  return new Map(own.map((one) => [one.key, idsOf(one)]));
}

/** One browser's tabs and windows. */
export class TabWindows {
  /** Whether one of its windows is withheld. A new tab then is too, until it has been placed. */
  withholds = false;
  private readonly pairs = new Map<string, number>();

  /** `windows` are all of the browser's, and `allowed` the ids of those that the agent may use. */
  async place(tabs: Tab[], windows: XWindow[], allowed: number[]): Promise<void> {
    this.withholds = windows.some(({ id }) => !allowed.includes(id));
    if (!this.withholds) for (const tab of tabs) tab.withheld = false;
    if (!this.withholds && windows.every(({ id }) => [...this.pairs.values()].includes(id))) return;
    const asked = tabs.map(async (tab) => {
      const [bounds, { title }] = await Promise.all([
        tab.driver.windowBounds().catch(dropped<WindowBounds>("finding a tab's window", {})),
        tab.describe(),
      ]);
      // An Electron app has one page in each window, and no ids for those.
      return { tab, bounds, title, key: bounds.id === undefined ? `tab ${tab.number}` : `window ${bounds.id}` };
    });
    const placed = await Promise.all(asked);
    const own = [...Map.groupBy(placed, ({ key }) => key)].map(([key, same]) => ({
      key,
      bounds: same[0]?.bounds ?? {},
      titles: same.map(({ title }) => title),
    }));
    const possible = candidates(this.pairs, own, windows);
    for (const { tab, key } of placed) {
      const ids = possible.get(key) ?? [];
      tab.withheld = this.withholds && (ids.length === 0 || ids.some((id) => !allowed.includes(id)));
    }
  }
}
