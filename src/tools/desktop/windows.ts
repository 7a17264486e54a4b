import { z } from "zod";
import { fitItems } from "../../api/tokens.ts";
import { Failure, quote } from "../../base/errors.ts";
import { fold } from "../../perception/match.ts";
import { defineTool, instance, pixel } from "../../pipeline/tool.ts";
import { WINDOW_ACTIONS, type WindowInfo } from "../../protocol/desktop.ts";

const MAX_WINDOWS = 100;
const side = pixel.pipe(z.number().min(1).max(16_384)).optional();
const offset = pixel.pipe(z.number().min(-16_384).max(16_384)).optional();

export const windowInfo = defineTool({
  name: "window_info",
  description:
    "The active window, all windows (id, title, class, position, states, workspace) and the pointer, in screen pixels.",
  kind: "look",
  input: { instance },
  async run(_, call) {
    const { active, windows: all, pointer } = await call.ask("windows", {});
    const windows = fitItems(all.slice(0, MAX_WINDOWS));
    const truncated = windows.length < all.length;
    return {
      active: all.find(({ id }) => id === active) ?? null,
      windows,
      count: all.length,
      truncated,
      pointer,
      units: "screen pixels",
    };
  },
});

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

export const manageWindow = defineTool({
  name: "manage_window",
  description:
    "Act on a window, named by id, title or class (default: the active one). move takes x, y, width, height. close asks the app, kill does not. Workspaces are 0 to 3.",
  kind: "act",
  input: {
    action: z.enum(WINDOW_ACTIONS),
    window: z.string().trim().max(1000).default(""),
    x: offset,
    y: offset,
    width: side,
    height: side,
    workspace: z.int().min(0).optional(),
  },
  check({ action, x, y, width, height, workspace }) {
    const placed = [x, y, width, height].some((value) => value !== undefined);
    if (placed !== (action === "move")) {
      throw new Failure(
        "usage",
        '`x`, `y`, `width` and `height` go with action "move", which needs at least one',
        "Give both, or neither.",
      );
    }
    if ((workspace !== undefined) !== action.endsWith("workspace")) {
      throw new Failure(
        "usage",
        "`workspace` goes with the two workspace actions, which need it",
        "Give both, or neither.",
      );
    }
  },
  async run({ action, window: wanted, x, y, width, height, workspace }, call) {
    const { active, windows } = await call.ask("windows", {});
    const id = action === "show_workspace" ? 0 : wanted ? pickWindow(windows, wanted).id : active;
    if (id === null) throw new Failure("not-found", "no window is active", "Name one with `window`: see window_info.");
    const { window } = await call.ask("changeWindow", { action, id, x, y, width, height, workspace });
    return { window };
  },
});
