import { sleep } from "../../base/deadline.ts";
import { SETTLE } from "../../perception/settle.ts";
import { hidingAreas } from "../../perception/unknown.ts";
import type { Call } from "../call.ts";
import { surveyRequest, USUAL_READING } from "./survey.ts";

const LOOK_EVERY_MS = 30;

/** The looks with which a flow checks its steps. */
export class Shown {
  constructor(private readonly call: Call) {}

  /**
   * The texts of pages and apps, with those out of view that hold `query`. `whole` is false where some may be missing.
   * With `controlsFirst`, tables and documents are searched only if no control has the text.
   */
  async texts(
    query: string,
    withPixels: boolean,
    controlsFirst: boolean,
  ): Promise<{ texts: string[]; whole: boolean }> {
    const reading = withPixels ? USUAL_READING : { ...USUAL_READING, source: "a11y" as const };
    const request = surveyRequest(this.call.settings, reading, query);
    const survey = await this.call.ask("survey", { ...request, seeks: controlsFirst ? "text" : undefined });
    // A page that is being left says nothing of the step that left it.
    const isLeaving = survey.unknown.some(({ state }) => state === "changing");
    const elements = isLeaving ? [] : survey.elements.filter(({ toolbar, covered }) => !toolbar && !covered);
    return { texts: elements.map(({ label }) => label), whole: hidingAreas(survey).length === 0 };
  }

  async activeTitle(): Promise<string> {
    const { active, windows } = await this.call.ask("windows", {});
    return windows.find(({ id }) => id === active)?.title ?? "";
  }

  /** Waits for what the last action has set off: its requests, and the drawing that follows. */
  async settle(typed: boolean): Promise<void> {
    await this.call.ask("settle", SETTLE.afterActions(1, { typed, onlyElements: true, lists: false }));
  }

  /** Asks until there is an answer, and leaves a slow screen half of the time for its own work. */
  async poll<Answer>(timeoutMs: number, ask: (round: number) => Promise<Answer | undefined>) {
    for (let [round, end] = [0, performance.now() + timeoutMs]; ; round++) {
      const begun = performance.now();
      const answer = await ask(round);
      if (answer !== undefined || performance.now() >= end) return answer;
      await sleep(round === 0 ? LOOK_EVERY_MS : Math.max(LOOK_EVERY_MS, performance.now() - begun), this.call.signal);
    }
  }
}
