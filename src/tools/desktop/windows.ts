import { z } from "zod";
import { Failure } from "../../base/errors.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { WINDOW_ACTIONS } from "../../protocol/desktop.ts";
import { acting, instance, pixel } from "../parameters.ts";

const side = pixel.pipe(z.number().min(1).max(16_384)).optional();
const offset = pixel.pipe(z.number().min(-16_384).max(16_384)).optional();

export const windowInfo = defineTool({
  name: "window_info",
  description:
    "The active window, all windows (id, title, class, position, states, workspace) and the pointer, in screen pixels.",
  readOnly: true,
  input: { instance },
  run: (_, api) => api.windows.list(),
});

export const manageWindow = defineTool({
  name: "manage_window",
  description:
    "Act on a window, named by id, title or class (default: the active one). move takes x, y, width, height. close asks the app, kill does not. Workspaces count from 0.",
  input: {
    action: z.enum(WINDOW_ACTIONS),
    window: z.string().trim().max(1000).default(""),
    x: offset,
    y: offset,
    width: side,
    height: side,
    workspace: z.int().min(0).optional(),
    ...acting,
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
  run: (args, api) => api.windows.change(args),
});
