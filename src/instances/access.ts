import { logDropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import { find } from "./connect.ts";

/** Refuses an instance that a person has control of. One that has ended, is frozen or is of another release passes. */
export async function requireUntaken(settings: Settings, number: number): Promise<void> {
  const greeted = await find(settings, number);
  try {
    if (greeted?.hello) await greeted.link.call("checkAccess", {});
  } catch (cause) {
    if (Failure.from(cause).code === "refused") throw cause;
    logDropped("asking whether a person has control", cause);
  } finally {
    greeted?.link.close();
  }
}
