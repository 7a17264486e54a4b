import { Failure } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { listedLabel } from "../../perception/icons.ts";
import { PAGE } from "../../perception/lookup.ts";
import type { ScreenElement } from "../../protocol/elements.ts";
import type { Identified, Reading, Survey, SurveyRequest } from "../../protocol/survey.ts";
import { chooseMode } from "../../vision/status.ts";

export const USUAL_READING: Reading = { source: "auto", granularity: "line", boxThreshold: 0.05 };

/** A request to list the screen's elements, or the reason why these settings cannot read it in that way. */
export function planSurvey(settings: Settings, reading: Reading, query = ""): SurveyRequest | Failure {
  const mode = chooseMode(settings);
  if (reading.source !== "a11y" && !mode.ready)
    return new Failure("backend", mode.reason, mode.fix ?? "Run `glovebox check`.");
  return { reading, query, readsPixels: mode.effective !== "none" };
}

export function surveyRequest(settings: Settings, reading: Reading, query = ""): SurveyRequest {
  const request = planSurvey(settings, reading, query);
  if (request instanceof Failure) throw request;
  return request;
}

/** The containers that a survey needs for a `within`. */
export function containersFor(within: string | number | undefined): SurveyRequest["containers"] {
  if (typeof within === "number") return { id: within };
  return within === PAGE ? {} : { text: within };
}

/** An element with only the fields that agents get. */
export function toScreenElement(element: Identified): ScreenElement {
  const { id, type, interactive, center, box, source, value, states, options, confidence } = element;
  return { id, type, ...listedLabel(element), interactive, center, box, source, value, states, options, confidence };
}

/** The elements that a parse may list. */
export const uncovered = ({ elements }: Survey): Identified[] => elements.filter(({ covered }) => !covered);
