// Asks apps to close their windows before an instance ends, so that they save their settings and remove their locks.
import { until } from "../../base/deadline.ts";
import { environmentOf, processState, RUN_VARIABLE } from "../../base/system/processes.ts";
import { SHUTDOWN_MS } from "../../base/timeouts.ts";
import type { WindowInfo } from "../../protocol/desktop.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import type { Browsers } from "../browser/browsers.ts";
import type { Arranger } from "../display/arrange.ts";
import type { Windows } from "../display/windows.ts";

/** An app that has used no CPU for this long has done what it will. */
const IDLE_MS = 400;

interface Parts {
  spec: DesktopSpec;
  windows: Windows;
  arranger: Arranger;
  browsers: Browsers;
}

/** Returns a test of whether a process has ended, or has been idle since the test was made or last saw it work. */
function idleTest(pid: number): () => boolean {
  let [ticks, busyAt] = [-1, 0];
  return () => {
    const now = processState(pid);
    if (!now) return true;
    if (now.cpuTicks !== ticks || "RD".includes(now.state)) [ticks, busyAt] = [now.cpuTicks, performance.now()];
    return performance.now() - busyAt > IDLE_MS;
  };
}

/** Asks for one app's windows, the newest first: a dialog keeps the window below it from closing. */
async function closeApp({ windows, arranger }: Parts, pid: number, own: WindowInfo[], end: number): Promise<void> {
  const wait = (isDone: () => boolean | Promise<boolean>) => until(isDone, { ms: end - performance.now(), every: 10 });
  for (const { id } of own.toReversed()) {
    const rests = idleTest(pid);
    const isGone = async () => !(await windows.everyId()).includes(id);
    const asksBack = async () =>
      (await windows.everyWindow()).some(
        (window) => window.pid === pid && !own.some((known) => known.id === window.id),
      );
    await arranger.askToClose(id);
    await wait(async () => (await isGone()) || (await asksBack()) || rests());
  }
  // An app tidies up after its last window has gone.
  if (!(await windows.everyWindow()).some((window) => window.pid === pid)) await wait(idleTest(pid));
}

/** Resolves to the titles of the windows that were asked, and are still open. */
export async function closeWindows(parts: Parts): Promise<string[]> {
  const { spec, windows, arranger, browsers } = parts;
  const end = performance.now() + SHUTDOWN_MS.closeWindows;
  // A browser is closed as a whole, which keeps its session. A display that was attached to has others' windows too.
  const isOurs = (pid: number) =>
    !browsers.ownerOf(pid) && (!spec.attach || environmentOf(pid).includes(`${RUN_VARIABLE}=${spec.run}`));
  const asked: WindowInfo[] = [];
  for (const window of await windows.everyWindow())
    if (window.pid && isOurs(window.pid) && (await arranger.canBeAsked(window.id))) asked.push(window);
  await Promise.all([...Map.groupBy(asked, ({ pid }) => pid ?? 0)].map(([pid, own]) => closeApp(parts, pid, own, end)));
  const [left, listed] = await Promise.all([windows.everyId(), windows.ids()]);
  return asked
    .filter(({ id }) => left.includes(id))
    .map(({ id, title }) => (listed.includes(id) ? title : "(on a workspace that is not for agents)"));
}
