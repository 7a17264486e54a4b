import { sleep } from "../../base/deadline.ts";
import { placesIn } from "../../base/partial-match.ts";
import { fold } from "../../base/text.ts";
import { CALL_MS } from "../../base/timeouts.ts";
import { findText } from "../../perception/match.ts";
import { hidingAreas, isPassing, whyUnknown } from "../../perception/unknown.ts";
import type { WindowInfo } from "../../protocol/desktop.ts";
import type { Call } from "../call.ts";
import { type Observe, Observer } from "./observation.ts";
import { surveyRequest, toScreenElement, USUAL_READING } from "./survey.ts";

const LOOK_EVERY_MS = 100;
const LONGEST_PAUSE_MS = 1000;

interface Timed {
  timeout_ms: number;
  observe: Observe;
}

/** Waiting for time to pass, for the screen to settle, or for a text. A time-out is a result, not a failure. */
export class Waits {
  constructor(private readonly call: Call) {}

  async sleep({ ms }: { ms: number }) {
    const waited = this.call.clamp("ms", ms, 0, 10_000);
    await sleep(waited, this.call.signal);
    return { requested_ms: ms, waited_ms: waited, clamped: waited !== ms };
  }

  forStable({ timeout_ms, interval_ms, threshold, observe }: Timed & { interval_ms: number; threshold: number }) {
    const { call } = this;
    const quietMs = call.clamp("interval_ms", interval_ms, 20, 10_000);
    // Less than one interval could never be found stable.
    const timeoutMs = call.clamp("timeout_ms", timeout_ms, quietMs, 30_000);
    return this.observing(observe, async () => {
      const begun = performance.now();
      const { stable, change, frames } = await call.ask("settle", { quietMs, timeoutMs, threshold });
      const elapsed_ms = Math.round(performance.now() - begun);
      return { stable, timed_out: !stable, elapsed_ms, change: Number(change.toFixed(6)), frames };
    });
  }

  forText({ text, appear, timeout_ms, observe }: Timed & { text: string; appear: boolean }) {
    const { call } = this;
    const timeoutMs = call.clamp("timeout_ms", timeout_ms, 0, CALL_MS.longestWait);
    return this.observing(observe, async () => {
      const begun = performance.now();
      const earlier = call.warnings.length;
      for (;;) {
        const looked = performance.now();
        // Only the last look's warnings describe the answer.
        call.warnings.length = earlier;
        const { element, window, unknown } = await this.lookFor(text, appear);
        const found = Boolean(element ?? window);
        const met = appear ? found : !found && !unknown;
        const elapsed = performance.now() - begun;
        if (met || elapsed >= timeoutMs)
          return { found, timed_out: !met, elapsed_ms: Math.round(elapsed), element, window, unknown };
        // A slow screen is left half of the time for its own work.
        await sleep(
          Math.min(timeoutMs - elapsed, Math.max(LOOK_EVERY_MS, performance.now() - looked), LONGEST_PAUSE_MS),
          call.signal,
        );
      }
    });
  }

  private async observing<Reply extends object>(observe: Observe, wait: () => Promise<Reply>) {
    const observer = new Observer(this.call, { observe });
    await observer.begin();
    const reply = await wait();
    return { ...reply, ...(await observer.report(await observer.look(), {})) };
  }

  private async lookFor(text: string, appear: boolean) {
    const survey = await this.call.ask("survey", {
      ...surveyRequest(this.call.settings, USUAL_READING, text),
      seeks: "text",
    });
    // A word in the address or the tab's title is there before its page is.
    const counted = survey.elements
      .filter((one) => !isPassing(survey, one))
      .filter(({ toolbar, label }) => !toolbar || fold(label) === fold(text))
      // What a page has only covered has not appeared yet, and has not gone either.
      .filter(({ covered, source }) => !covered || (!appear && source === "dom"));
    // Every address is a cell's, so an address is no text that is shown.
    const said = counted.map((one) => ({
      ...toScreenElement(one),
      label: one.isCell ? (one.hints?.at(-1) ?? one.value ?? "") : one.label,
    }));
    const found = findText(said, text);
    const element = counted.filter(({ id }) => id === found?.id).map(toScreenElement)[0] ?? null;
    if (counted.some(({ id, covered }) => covered && id === found?.id))
      this.call.warnings.push("The page still has the text, under something that covers it.");
    const window = element ? undefined : await this.windowTitled(text);
    const unknown = (!element && !window && hidingAreas(survey).length > 0) || undefined;
    // The survey's own warnings have been noted already.
    if (unknown) this.call.warnings.push(...whyUnknown({ ...survey, warnings: [] }));
    return { element, window, unknown };
  }

  /** A window's name often stands only in its title bar, which is no element. */
  private async windowTitled(text: string): Promise<string | undefined> {
    const { windows, driven } = await this.call.ask("windows", {});
    const shown = windows.filter(({ states }) => !states.includes("minimized"));
    // A browser's title is there before its page is, and stays while the page changes.
    const isBrowser = ({ id, states }: WindowInfo) => driven.includes(id) && !states.includes("modal");
    return shown.findLast((one) => !isBrowser(one) && placesIn(fold(one.title), fold(text)).length > 0)?.title;
  }
}
