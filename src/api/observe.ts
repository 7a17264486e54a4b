import { sleep } from "../base/deadline.ts";
import { Failure } from "../base/errors.ts";
import { type Changes, compare, withChanges } from "../perception/changes.ts";
import type { Observe, Reply } from "../pipeline/tool.ts";
import type { DesktopEvent } from "../protocol/desktop.ts";
import type { Call } from "./call.ts";
import { takeScreenshot } from "./capture.ts";
import { parseScreen } from "./parse.ts";
import { surveyScreen, USUAL_READING } from "./survey.ts";
import { budgetBeside, fitItems } from "./tokens.ts";

export const QUIET_MS = 100;
/** Longer than the 300 ms for which suggestion lists usually wait. */
const QUIET_AFTER_KEYS_MS = 450;
/** For a frame that a calm page has drawn to reach the screen. */
const DRAWN_MS = 34;
const SETTLE_LIMIT_MS = 3000;
const MAX_SETTLE_MS = 5000;
const MAX_NAMED = 10;
const SHARES = { appeared: 0.55, changed: 0.17, disappeared: 0.08 };

/** Notes what the caller is taken to know before an action. Returns the time from which requests are the action's own. */
export async function beginWatching(call: Call, observe: Observe): Promise<number> {
  const told = await call.told();
  told.cursor ??= (await call.ask("happenings", {})).cursor;
  if (observe === "changes" && !told.screen) {
    // What keeps the screen from being read now is reported after the action.
    const before = await surveyScreen(call, USUAL_READING).catch(() => undefined);
    told.screen = before && { elements: before.elements, reading: USUAL_READING };
  }
  return Date.now();
}

/** The dialog that is open, and the windows, tabs, navigations and downloads that this caller has not heard of. */
export async function reportHappenings(call: Call, knownUrl?: unknown): Promise<Reply> {
  const told = await call.told();
  const report = await call.ask("happenings", { since: told.cursor }).catch(() => undefined);
  if (!report) return {};
  told.cursor = report.cursor;
  const named = (kind: DesktopEvent["kind"]) => {
    const found = report.happenings.filter((one) => one.kind === kind).map(({ kind: _, ...fields }) => fields);
    return found.length ? found.slice(-MAX_NAMED) : undefined;
  };
  const fields = {
    dialog: report.dialog,
    navigated: named("navigation")
      ?.slice(-1)
      .find((one) => "url" in one && one.url !== knownUrl),
    new_windows: named("window"),
    new_tabs: named("tab"),
    downloads: named("download"),
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
}

async function changesSinceLastLook(call: Call, budget: number, drawn?: Promise<unknown>): Promise<Reply> {
  const told = await call.told();
  const { elements: before = [], reading = USUAL_READING } = told.screen ?? {};
  const { elements } = await surveyScreen(call, reading, "", drawn);
  const all = compare(before, elements);
  const parts = ["appeared", "disappeared", "changed"] as const;
  const changes = Object.fromEntries(
    parts.map((part) => [part, fitItems(all[part], budget * SHARES[part])]),
  ) as unknown as Changes;
  const omitted = parts.filter((part) => changes[part].length < all[part].length);
  if (omitted.length === 0) {
    told.screen = { elements, reading };
    return { changes };
  }
  // What appeared or changed and did not fit comes with the next look. What has gone needs no more than its count.
  told.screen = { elements: withChanges(before, { ...changes, disappeared: all.disappeared }), reading };
  const counts = Object.fromEntries(omitted.map((part) => [part, all[part].length - changes[part].length]));
  if (omitted.some((part) => part !== "disappeared"))
    call.warnings.push("Not all changes fit: parse_screen lists the whole screen.");
  return { changes: { ...changes, truncated: true, omitted: counts } };
}

async function look(call: Call, observe: "screenshot" | "parse", budget: number): Promise<Reply> {
  if (observe === "screenshot") {
    const { picture, scale, image_size } = await takeScreenshot(call);
    return { picture, ...(scale !== 1 && { scale, image_size }) };
  }
  const { picture, ...parse } = await parseScreen(call, USUAL_READING, { budget });
  return { picture, parse };
}

/**
 * Waits as asked, then looks. With `since`, and no `settleMs`, it first waits for the screen and the requests begun
 * since then. The action has happened by now, so a failure here is reported with it. `beside` is the rest of the result.
 */
export async function observation(
  call: Call,
  observe: Observe,
  { settleMs, since, typed, beside = {} }: { settleMs?: number; since?: number; typed?: boolean; beside?: Reply } = {},
): Promise<Reply> {
  const fields: Reply = {};

  let calm = false;
  try {
    if (settleMs !== undefined) {
      const ms = Math.round(Math.min(MAX_SETTLE_MS, Math.max(0, settleMs)));
      await sleep(ms, call.signal);
      Object.assign(fields, { settled_ms: ms, settle_clamped: ms !== Math.round(settleMs) });
    } else if (observe !== "none" && since !== undefined) {
      calm = observe === "changes" && (await call.ask("calm", { since })).calm;
      const quietMs = typed ? QUIET_AFTER_KEYS_MS : QUIET_MS;
      fields.settled =
        calm || (await call.ask("still", { quietMs, timeoutMs: SETTLE_LIMIT_MS, threshold: 0, since })).stable;
    }
    if (observe === "none") return fields;
    const budget = budgetBeside({ ...beside, picture: undefined });
    const seen = await (observe === "changes"
      ? changesSinceLastLook(call, budget, calm ? sleep(DRAWN_MS) : undefined)
      : look(call, observe, budget));
    return { observed: observe, ...fields, ...seen };
  } catch (cause) {
    const { message, fix } = Failure.from(cause);
    return { ...fields, observed: false, observe_error: `${message}. ${fix}` };
  }
}
