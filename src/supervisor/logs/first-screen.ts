import { within } from "../../base/deadline.ts";
import { messageOf } from "../../base/errors.ts";
import { CALL_MS } from "../../base/timeouts.ts";
import { SETTLE } from "../../perception/settle.ts";
import type { Instance } from "../instance.ts";
import { awaitSettled, showScreen } from "../screen/observer.ts";
import { FIRST_SCREEN } from "./action-log.ts";

/** No front end is connected yet, so where a profile has secrets, all that no page or tree describes is covered. */
const noFrontEnd = () => Promise.reject(new Error("no front end reads pixels during a start"));

/** Keeps the screen that a traced instance has once its app is up. Resolves to warnings. */
export async function keepFirstScreen(instance: Instance, limit: number, signal: AbortSignal) {
  const keep = async () => {
    await awaitSettled(instance, SETTLE.beforeTrace, signal);
    const { png } = await showScreen(instance, noFrontEnd, signal);
    if (instance.control.holder() === "agent") instance.actions.keep(FIRST_SCREEN, png, limit);
    return [];
  };
  const late = () => Promise.reject(new Error("it took too long"));
  return within(CALL_MS.recordScreen / 3, keep(), late).catch((cause) => [
    `The trace has no screen for the start: ${messageOf(cause)}.`,
  ]);
}
