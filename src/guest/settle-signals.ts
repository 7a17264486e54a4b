import type { GuestReply } from "../protocol/methods.ts";
import type { Browsers } from "./browser/browsers.ts";
import type { Barrier } from "./display/barrier.ts";
import type { Windows } from "./display/windows.ts";

const APP_MS = 300;
const IDLE_MS = 100;
/** More than a batch has steps. */
const KEPT_ACTIONS = 200;

/** What the guest knows of whether the screen has settled. The rule that weighs it is in perception/settle.ts. */
export class SettleSignals {
  /** When each of the last actions began, by this machine's clock, which its pages share. */
  private readonly starts: number[] = [];

  constructor(
    private readonly windows: Windows,
    private readonly barrier: Barrier,
    private readonly browsers: Browsers,
  ) {}

  actionBegins(): void {
    if (this.starts.push(Date.now()) > KEPT_ACTIONS) this.starts.shift();
  }

  async activity(actions: number): Promise<GuestReply<"activity">> {
    const { windows, barrier, browsers } = this;
    const since = this.startOf(actions);
    if (browsers.busySince(since)) return { requesting: true, appBehind: false };
    const active = await windows.activeId();
    const [caughtUp, tab] = await Promise.all([
      barrier.app(active, APP_MS),
      active ? browsers.shownIn(active) : undefined,
    ]);
    const appBehind = !caughtUp || (await tab?.painted()) === false;
    return { requesting: browsers.busySince(since), appBehind };
  }

  async pageIdle(actions: number): Promise<boolean> {
    const { windows, browsers } = this;
    const since = this.startOf(actions);
    const tab = await browsers.shownIn((await windows.activeId()) ?? 0);
    const quiet = () => tab !== undefined && tab.traffic.lastAt < since && !browsers.busySince(since);
    if (!tab || !quiet()) return false;
    return (await tab.idle(since, IDLE_MS)) && quiet();
  }

  /** When the first of the last `actions` began. */
  startOf(actions: number): number {
    return this.starts[Math.max(0, this.starts.length - actions)] ?? Date.now();
  }
}
