import { until } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import type { GuestReply } from "../protocol/methods.ts";
import type { Browsers } from "./browser/browsers.ts";
import type { Barrier } from "./display/barrier.ts";
import type { Windows } from "./display/windows.ts";
import type { Scene } from "./elements/scene.ts";

const APP_MS = 300;
const IDLE_MS = 100;
/** After longer requests, the quiet period is little more to wait. */
const REQUESTS_MS = 1000;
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
    private readonly scene: Scene,
  ) {}

  actionBegins(): void {
    if (this.starts.push(Date.now()) > KEPT_ACTIONS) this.starts.shift();
  }

  async activity(actions: number, readAhead = false): Promise<GuestReply<"activity">> {
    const { windows, barrier, browsers } = this;
    const since = this.startOf(actions);
    if (browsers.busySince(since)) return { requesting: true, appBehind: false };
    const active = await windows.activeId();
    const [caughtUp, tab] = await Promise.all([
      barrier.app(active, APP_MS),
      active ? browsers.shownIn(active) : undefined,
    ]);
    const delayMs = readAhead && tab ? await this.scene.readAhead(tab).catch(dropped("reading ahead")) : undefined;
    const appBehind = !caughtUp || (await tab?.painted()) === false;
    return { requesting: browsers.busySince(since), appBehind, delayMs };
  }

  async pageIdle(actions: number, signal: AbortSignal): Promise<boolean> {
    const { windows, browsers } = this;
    const since = this.startOf(actions);
    const tab = await browsers.shownIn((await windows.activeId()) ?? 0);
    if (!tab) return false;
    const { traffic } = tab;
    const isBusy = () => browsers.busySince(since);
    await until(() => !isBusy() || traffic.navigatingSince(since), { ms: REQUESTS_MS, every: 3, signal });
    const sent = traffic.sentSince(since);
    // The effect of a request may come just after its response: a chat's server pushes it, or a worker works it out.
    if (sent > 0 && traffic.mayGetPush) return false;
    return !isBusy() && (await tab.idle(since, sent, IDLE_MS)) && !isBusy() && traffic.sentSince(since) === sent;
  }

  /** When the first of the last `actions` began. */
  startOf(actions: number): number {
    return this.starts[Math.max(0, this.starts.length - actions)] ?? Date.now();
  }
}
