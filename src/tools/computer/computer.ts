import { z } from "zod";
import { beginWatching, reportHappenings } from "../../api/observe.ts";
import { Failure } from "../../base/errors.ts";
import { defineTool, instance } from "../../pipeline/tool.ts";
import { ACTIONS, type Given, MAX_DURATION_S, PARAMETERS } from "./actions.ts";
import { LONGEST_SIDE } from "./space.ts";

type ActionName = keyof typeof ACTIONS;

/** The parameters that were given, but mean nothing to this action. */
function unusedIn(given: Given & { action: ActionName }): (keyof Given)[] {
  const { needs, takes } = ACTIONS[given.action];
  const names = Object.keys(PARAMETERS) as (keyof Given)[];
  return names.filter((name) => given[name] !== undefined && ![...needs, ...takes].includes(name));
}

export const computer = defineTool({
  name: "computer",
  description: `Use the mouse and keyboard of a private display, and see it. Start an app with launch_app first. Screenshots are scaled to a longest side of ${LONGEST_SIDE}, and coordinates are in their pixels, also after a zoom; window_info is in screen pixels. Without a coordinate, clicks and scrolls happen at the pointer. Keys are as in "Return" or "ctrl+s".`,
  kind: "manage",
  input: { action: z.enum(Object.keys(ACTIONS) as ActionName[]), ...PARAMETERS, instance },
  check(given) {
    const { needs, plan } = ACTIONS[given.action];
    const missing = needs.filter((name) => given[name] === undefined).map((name) => `\`${name}\``);
    if (missing.length) throw new Failure("usage", `${given.action} needs ${missing.join(" and ")}`, "Add it.");
    // Ignoring it would send the text to whatever else has the focus.
    if (given.coordinate && ["type", "key", "hold_key"].includes(given.action)) {
      throw new Failure("usage", `${given.action} takes no \`coordinate\``, "Click there first, with left_click.");
    }
    plan(given);
  },
  waitsMs: ({ action, duration = 0 }) =>
    ACTIONS[action].needs.includes("duration") ? Math.min(duration, MAX_DURATION_S) * 1000 : 0,
  async run(given, call) {
    const { acts, plan } = ACTIONS[given.action];
    for (const name of unusedIn(given))
      call.warnings.push(`\`${name}\` means nothing to ${given.action}, and was ignored.`);
    if (!acts) return plan(given)(call);
    await call.ask("hold", {});
    await beginWatching(call, "none");
    return { ...(await plan(given)(call)), ...(await reportHappenings(call)) };
  },
});
