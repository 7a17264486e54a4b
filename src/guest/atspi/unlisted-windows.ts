// Chromium's file chooser is a GTK dialog, which is no child of Chromium's root object. Its tree is there all the same,
// and is found as a screen reader finds it: by the event that it sends when it gets the focus.
import { until } from "../../base/deadline.ts";
import type { Layer, Windows } from "../display/windows.ts";
import type { AccessibilityBus, Ref } from "./bus.ts";

const ANNOUNCE_MS = 1000;
const KEPT = 8;

export class UnlistedWindows {
  /** The windows that got the focus last, newest last. */
  private activated: Ref[] = [];
  /** The X window that was last asked to announce itself. None is asked twice. */
  private asked: number | undefined;
  private listening: Promise<void> | undefined;

  constructor(
    private readonly bus: AccessibilityBus,
    private readonly windows: Windows,
  ) {}

  /** The windows that an app has announced, and that are not among `listed`. Some may have closed since. */
  of([app]: Ref, listed: Ref[]): Ref[] {
    return this.activated.filter(([owner, path]) => owner === app && !listed.some((one) => one[1] === path));
  }

  /**
   * Has the active dialog among these layers announce itself. False where there is none, or it did not. Events are asked
   * for only now, since apps that send them are slower.
   */
  async discover(root: Ref, layers: Layer[]): Promise<boolean> {
    const { bus, windows } = this;
    if (layers.length === 0) return false;
    const id = await windows.activeId();
    if (!id || id === this.asked || !layers.some(({ window }) => window?.id === id)) return false;
    if (!(await windows.types(id)).includes("dialog")) return false;
    this.asked = id;
    this.listening ??= bus.onWindowActivated((ref) => {
      this.activated = [...this.activated.filter((one) => String(one) !== String(ref)), ref].slice(-KEPT);
    });
    await this.listening;
    // Its answer shows that the app has heard of the listener.
    await bus.call(root, "Accessible.GetRole");
    const before = this.activated;
    await windows.refocus();
    return (await until(() => this.activated !== before, { ms: ANNOUNCE_MS, every: 5 })) ?? false;
  }
}
