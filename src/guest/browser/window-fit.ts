// Which X window a tab is in. A driver gives no window id, only bounds in pixels of a scale that it does not tell.
import type { WindowInfo } from "../../protocol/desktop.ts";
import type { WindowBounds } from "./driver.ts";

/** Frames and shadows count on one side and not on the other. */
const SLACK = 40;
/** A window's title may hold only the start of a long one. */
const COMPARED_TITLE = 100;

type Window = Pick<WindowInfo, "x" | "y" | "width" | "height">;

export const showsTitle = (windowTitle: string, pageTitle: string): boolean =>
  pageTitle !== "" && windowTitle.startsWith(pageTitle.slice(0, COMPARED_TITLE));

export function fits({ left = 0, top = 0, width = 0, height = 0 }: WindowBounds, window: Window, scale: number) {
  const near = (theirs: number, ours: number) => Math.abs(theirs * scale - ours) <= SLACK * scale;
  return near(left, window.x) && near(top, window.y) && near(width, window.width) && near(height, window.height);
}

/**
 * The scale at which most of a browser's tabs fit one of its windows, and of those the nearest to 1. One pair alone
 * cannot tell: a popup in the screen's corner is also its opener at a third of the size.
 */
export function commonScale(tabs: WindowBounds[], windows: Window[]): number {
  const scales = [1, ...tabs.flatMap(({ width }) => (width ? windows.map((window) => window.width / width) : []))];
  const fitting = (scale: number) => tabs.filter((tab) => windows.some((window) => fits(tab, window, scale))).length;
  return scales.sort((a, b) => fitting(b) - fitting(a) || Math.abs(Math.log(a)) - Math.abs(Math.log(b)))[0] ?? 1;
}
