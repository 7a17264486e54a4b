import { Failure, quote } from "../../base/errors.ts";
import { fold } from "../../base/text.ts";
import type { WindowChange, WindowInfo } from "../../protocol/desktop.ts";
import { Action } from "../action.ts";
import type { Call } from "../call.ts";
import type { ObserveOptions } from "../screen/observation.ts";
import { fitItems } from "../tokens.ts";

const MAX_WINDOWS = 100;

/** By id, else by whole title or class, else by a part of one. */
function pickWindow(windows: WindowInfo[], wanted: string): WindowInfo {
  const text = fold(wanted);
  const tests = [
    ({ id }: WindowInfo) => id === Number(wanted),
    (window: WindowInfo) => fold(window.title) === text,
    (window: WindowInfo) => fold(window.class) === text,
    (window: WindowInfo) => fold(window.title).includes(text) || fold(window.class).includes(text),
  ];
  const [first, ...others] = tests.map((test) => windows.filter(test)).find((found) => found.length) ?? [];
  if (!first)
    throw new Failure("not-found", `no window matches ${quote(wanted)}`, "Call window_info to see the windows.");
  if (others.length === 0) return first;
  const candidates = [first, ...others].slice(0, 20).map((one) => ({ id: one.id, title: one.title, class: one.class }));
  throw new Failure(
    "usage",
    `${quote(wanted)} matches ${others.length + 1} windows`,
    "Pass the id of one as `window`.",
    { candidates },
  );
}

export class Windows {
  constructor(private readonly call: Call) {}

  async list() {
    const { active, windows: all, pointer } = await this.call.ask("windows", {});
    const windows = fitItems(all.slice(0, MAX_WINDOWS));
    return {
      active: all.find(({ id }) => id === active) ?? null,
      windows,
      count: all.length,
      truncated: windows.length < all.length,
      pointer,
      units: "screen pixels",
    };
  }

  /** `window` is an id, a title or a class. Empty means the active one. */
  change(options: Omit<WindowChange, "id"> & { window: string } & ObserveOptions) {
    const { action: kind, window: wanted, x, y, width, height, workspace } = options;
    return Action.run(this.call, options, async (action) => {
      await action.begin();
      const { active, windows } = await this.call.ask("windows", {});
      const id = kind === "show_workspace" ? 0 : wanted ? pickWindow(windows, wanted).id : active;
      if (id === null)
        throw new Failure("not-found", "no window is active", "Name one with `window`: see window_info.");
      const { window } = await action.perform("changeWindow", { action: kind, id, x, y, width, height, workspace });
      return { window };
    });
  }
}
