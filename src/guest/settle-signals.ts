import type { Desktop } from "./desktop.ts";

const APP_MS = 300;
const CALM_MS = 100;

/**
 * Whether work that began after `since` is still under way. It also waits for the active app to catch up and draw, so
 * that a screen which is still because the machine is busy does not pass for a settled one.
 */
export async function isBusy({ windows, barrier, browsers }: Desktop, since: number): Promise<boolean> {
  if (browsers.busySince(since)) return true;
  const active = await windows.activeId();
  const [caughtUp, tab] = await Promise.all([
    barrier.app(active, APP_MS),
    active ? browsers.shownIn(active) : undefined,
  ]);
  return !caughtUp || (await tab?.painted()) === false || browsers.busySince(since);
}

/** Whether the active page has answered a click since that time, and is known to have nothing of it pending. */
export async function isCalm({ windows, browsers }: Desktop, since: number): Promise<boolean> {
  const tab = await browsers.shownIn((await windows.activeId()) ?? 0);
  const quiet = () => tab !== undefined && tab.traffic.lastAt < since && !browsers.busySince(since);
  if (!tab || !quiet()) return false;
  return (await tab.idle(since, CALM_MS)) && quiet();
}
