import { until } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";
import type { WindowChange, WindowInfo } from "../../protocol/desktop.ts";
import type { Barrier } from "./barrier.ts";
import type { Windows } from "./windows.ts";
import type { Connection } from "./x11/connection.ts";

const FROM_PAGER = 2;
const ICONIC = 3;
const STATIC_GRAVITY = 10;
const MAXIMIZED = ["MAXIMIZED_VERT", "MAXIMIZED_HORZ"];
const RESULTING_STATE: Partial<Record<WindowChange["action"], string>> = {
  maximize: "maximized",
  fullscreen: "fullscreen",
  minimize: "minimized",
};
const MAX_BORDER = 4;
const CLOSE_MS = 2000;

/** Changes windows by asking the window manager, and checks that it did so. */
export class Arranger {
  constructor(
    private readonly x: Connection,
    private readonly windows: Windows,
    private readonly barrier: Barrier,
  ) {}

  /** Focuses and maximizes a new window, as far as it lets itself be. */
  async present(id: number): Promise<WindowInfo | undefined> {
    await this.setStates(id, true, MAXIMIZED);
    await this.focus(id);
    await this.barrier.app(id, 3000);
    return this.windows.info(id);
  }

  async focus(id: number): Promise<boolean> {
    if ((await this.windows.activeId()) === id) return true;
    const workspace = (await this.windows.info(id))?.workspace ?? -1;
    if (workspace >= 0) await this.show(workspace);
    await this.tell(id, "_NET_ACTIVE_WINDOW", FROM_PAGER);
    return (await until(async () => (await this.windows.activeId()) === id, { ms: 1000, every: 5 })) ?? false;
  }

  show(workspace: number): Promise<void> {
    return this.tell(this.x.root, "_NET_CURRENT_DESKTOP", workspace);
  }

  /** As `show`, for a number that an agent has given. */
  async showExisting(workspace: number): Promise<void> {
    await this.requireExisting(workspace);
    await this.show(workspace);
  }

  send(id: number, workspace: number): Promise<void> {
    return this.tell(id, "_NET_WM_DESKTOP", workspace, FROM_PAGER);
  }

  setWorkspaceCount(count: number): Promise<void> {
    return this.tell(this.x.root, "_NET_NUMBER_OF_DESKTOPS", count);
  }

  /** Whether its app takes requests to close. The window manager answers one for any other by cutting the app off. */
  async canBeAsked(id: number): Promise<boolean> {
    return (await this.x.numbers(id, "WM_PROTOCOLS")).includes(await this.x.atom("WM_DELETE_WINDOW"));
  }

  askToClose(id: number): Promise<void> {
    return this.tell(id, "_NET_CLOSE_WINDOW", 0, FROM_PAGER);
  }

  async change(change: WindowChange): Promise<{ window: WindowInfo | null; warnings: string[] }> {
    const { action, id } = change;
    const before = await this.windows.ids();
    await this.request(change);
    if (action === "show_workspace") return { window: (await this.windows.active()) ?? null, warnings: [] };
    if (action === "close" || action === "kill") {
      const answered = async () => String(await this.windows.ids()) !== String(before);
      await until(answered, { ms: CLOSE_MS });
      const window = (await this.windows.ids()).includes(id) ? await this.windows.info(id) : undefined;
      const warnings = window ? ["The window is still open: its app may be asking something, or be frozen."] : [];
      return { window: window ?? null, warnings };
    }
    const window = await this.windows.info(id);
    const wanted = RESULTING_STATE[action];
    if (window && wanted && !window.states.includes(wanted)) {
      throw new Failure("refused", `this window cannot be made ${wanted}`, 'Use action "move" to place it.', {
        window,
      });
    }
    const off = (["x", "y", "width", "height"] as const).filter(
      (key) => (change[key] ?? window?.[key]) !== window?.[key],
    );
    const warnings = action === "move" && off.length ? [`The window's own limits changed its ${off.join(", ")}.`] : [];
    return { window: window ?? null, warnings };
  }

  private async request({ action, id, x, y, width, height, workspace = 0 }: WindowChange): Promise<void> {
    if (action.endsWith("workspace")) await this.requireExisting(workspace);
    const minimized = (await this.windows.info(id))?.states.includes("minimized");
    if (minimized && ["move", "maximize", "fullscreen"].includes(action)) await this.focus(id);
    switch (action) {
      case "focus":
        if (await this.focus(id)) return;
        throw new Failure("refused", "the window did not take the focus", "Answer its open dialog: see window_info.");
      case "move": {
        await this.unmaximize(id);
        const given = [x, y, width, height].reduce<number>(
          (bits, one, at) => (one === undefined ? bits : bits | (256 << at)),
          0,
        );
        const flags = STATIC_GRAVITY | given | (FROM_PAGER << 12);
        const place = (less: number) =>
          this.tell(id, "_NET_MOVERESIZE_WINDOW", flags, (x ?? 0) - less, (y ?? 0) - less, width ?? 0, height ?? 0);
        await place(0);
        // The manager counts in the border that the window had before it was framed, as xterm's.
        const placed = await this.windows.info(id);
        const [border = 0] = [(placed?.x ?? 0) - (x ?? Number.NaN), (placed?.y ?? 0) - (y ?? Number.NaN)].filter(
          Boolean,
        );
        return border > 0 && border <= MAX_BORDER ? place(border) : undefined;
      }
      case "maximize":
        await this.setStates(id, false, ["FULLSCREEN"]);
        return this.setStates(id, true, MAXIMIZED);
      case "fullscreen":
        return this.setStates(id, true, ["FULLSCREEN"]);
      case "minimize":
        return this.tell(id, "WM_CHANGE_STATE", ICONIC);
      case "restore":
        if (!minimized) await this.unmaximize(id);
        return void (await this.focus(id));
      case "close":
        return this.askToClose(id);
      case "kill":
        return this.x.client.KillClient(id);
      case "to_workspace":
        return this.send(id, workspace);
      case "show_workspace":
        return this.show(workspace);
    }
  }

  private async requireExisting(workspace: number): Promise<void> {
    const [count = 1] = await this.x.numbers(this.x.root, "_NET_NUMBER_OF_DESKTOPS");
    if (workspace >= count) throw new Failure("usage", `there is no workspace ${workspace}`, `Use 0 to ${count - 1}.`);
  }

  private async unmaximize(id: number): Promise<void> {
    await this.setStates(id, false, ["FULLSCREEN"]);
    await this.setStates(id, false, MAXIMIZED);
    // Chromium answers with a size of its own, which must not land after the one that was asked for.
    await this.barrier.app(id, 1000);
  }

  private async setStates(id: number, on: boolean, states: string[]): Promise<void> {
    const [first = 0, second = 0] = await Promise.all(states.map((state) => this.x.atom(`_NET_WM_STATE_${state}`)));
    await this.tell(id, "_NET_WM_STATE", on ? 1 : 0, first, second, FROM_PAGER);
  }

  private async tell(window: number, message: string, ...data: number[]): Promise<void> {
    const words = data.map((word) => word >>> 0);
    this.x.client.SendClientMessage(this.x.root, window, await this.x.atom(message), 32, words);
    await this.barrier.windowManager();
  }
}
