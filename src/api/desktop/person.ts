import { CALL_MS } from "../../base/timeouts.ts";
import type { Call } from "../call.ts";

/** Asking the person for what only they can do. */
export class Person {
  constructor(private readonly call: Call) {}

  async ask({ reason, timeout_ms }: { reason: string; timeout_ms: number }) {
    const { call } = this;
    const waitMs = call.clamp("timeout_ms", timeout_ms, 0, CALL_MS.longestWait);
    const end = performance.now() + waitMs;
    const { instance } = (await call.begin(() => ({ awaitsPerson: true }))).hello;
    const { notice } = await call.ask("askPerson", { reason });
    const notified =
      notice !== undefined &&
      (await (await import("../../viewer/notify.ts")).notifyDesktop(instance, notice, call.settings));
    const { answer, holder, pageOpen, dropped } = await call.ask("awaitPerson", { waitMs: end - performance.now() });
    if (answer === "left")
      call.warnings.push(
        "Their page closed, or lost its connection, while they had control. They may not have finished.",
      );
    if (!answer && !pageOpen)
      call.warnings.push(
        `No live view is open. Tell the person to run \`glovebox view ${instance}\`, then call again.`,
      );
    const state: "done" | "declined" | "waiting" | "in-control" =
      answer === "left" ? "done" : (answer ?? (holder === "agent" ? "waiting" : "in-control"));
    return { state, timed_out: !answer, notified, dropped_files: dropped.length ? dropped : undefined };
  }
}
