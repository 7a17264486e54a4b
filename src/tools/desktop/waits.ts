import { z } from "zod";
import type { Call } from "../../api/call.ts";
import { beginWatching, observation, reportHappenings } from "../../api/observe.ts";
import { surveyScreen, USUAL_READING } from "../../api/survey.ts";
import { sleep } from "../../base/deadline.ts";
import { findText, fold } from "../../perception/match.ts";
import { defineTool, instance, observe } from "../../pipeline/tool.ts";
import type { ScreenElement } from "../../protocol/elements.ts";

const LOOK_EVERY_MS = 100;

export const waitMs = defineTool({
  name: "wait_ms",
  description: "Sleep for up to 10000 ms. Prefer wait_for_text, or observe on the action.",
  kind: "look",
  input: { ms: z.number() },
  async run({ ms }, call) {
    const waited = call.clamp("ms", ms, 0, 10_000);
    await sleep(waited, call.signal);
    return { requested_ms: ms, waited_ms: waited, clamped: waited !== ms };
  },
});

export const waitForStable = defineTool({
  name: "wait_for_stable",
  description:
    "Wait until at most threshold of the pixels change over interval_ms. A time-out (30000 at most) is not an error.",
  kind: "look",
  input: {
    timeout_ms: z.number().default(5000),
    interval_ms: z.number().default(300),
    threshold: z.number().min(0).max(1).default(0.002),
    instance,
    observe,
  },
  async run({ timeout_ms, interval_ms, threshold, observe }, call) {
    const quietMs = call.clamp("interval_ms", interval_ms, 20, 10_000);
    // Less than one interval could never be found stable.
    const timeoutMs = call.clamp("timeout_ms", timeout_ms, quietMs, 30_000);
    await beginWatching(call, observe);
    const begun = performance.now();
    const { stable, change, frames } = await call.ask("still", { quietMs, timeoutMs, threshold });
    const elapsed_ms = Math.round(performance.now() - begun);
    const fields = { stable, timed_out: !stable, elapsed_ms, change: Number(change.toFixed(6)), frames };
    return { ...fields, ...(await reportHappenings(call)), ...(await observation(call, observe)) };
  },
});

/** A dialog's name often stands only in its title bar, which is no element. */
async function titledWith(call: Call, text: string): Promise<string | undefined> {
  const { active, windows } = await call.ask("windows", {});
  const { title = "", states = [] } = windows.find(({ id }) => id === active) ?? {};
  return states.includes("modal") && fold(title).startsWith(fold(text)) ? title : undefined;
}

export const waitForText = defineTool({
  name: "wait_for_text",
  description:
    "Wait until text is on the screen, ignoring case, or with appear=false until it has gone. A time-out (50000 at most) is not an error.",
  kind: "look",
  input: {
    text: z.string().trim().min(1).max(1000),
    appear: z.boolean().default(true),
    timeout_ms: z.number().default(10_000),
    instance,
    observe,
  },
  async run({ text, appear, timeout_ms, observe }, call) {
    const timeoutMs = call.clamp("timeout_ms", timeout_ms, 0, 50_000);
    await beginWatching(call, observe);
    const begun = performance.now();
    const earlier = call.warnings.length;
    for (;;) {
      const looked = performance.now();
      // Only the last look's warnings describe the answer.
      call.warnings.length = earlier;
      const { elements, sightings, partial } = await surveyScreen(call, USUAL_READING, text);
      // A word in the address or the tab's title is there before its page is.
      const counts = ({ id, label }: ScreenElement) => !sightings.get(id)?.toolbar || fold(label) === fold(text);
      const element = findText(elements.filter(counts), text) ?? null;
      const window = element ? undefined : await titledWith(call, text);
      const found = Boolean(element ?? window);
      const met = appear ? found : !found && !partial;
      const elapsed = performance.now() - begun;
      if (met || elapsed >= timeoutMs) {
        const fields = { found, timed_out: !met, elapsed_ms: Math.round(elapsed), element, window };
        return { ...fields, ...(await reportHappenings(call)), ...(await observation(call, observe)) };
      }
      // A slow screen is left half of the time for its own work.
      await sleep(Math.min(timeoutMs - elapsed, Math.max(LOOK_EVERY_MS, performance.now() - looked)), call.signal);
    }
  },
});
