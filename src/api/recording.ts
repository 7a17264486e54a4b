// What a step must know of the screen, to be saved in a flow.
import { area, contains, type Point } from "../base/geometry.ts";
import { describeTarget } from "../perception/describe-target.ts";
import { namesSecret } from "../perception/labels.ts";
import type { RecordedTarget } from "../protocol/flows/memory.ts";
import type { Survey } from "../protocol/survey.ts";
import type { Call } from "./call.ts";
import { surveyRequest, USUAL_READING, uncovered } from "./screen/survey.ts";

/** Where a click lands within these makes no difference. */
const WHOLE_CONTROLS = ["button", "link", "tab", "checkbox", "radio", "item", "icon"];

export { namesSecret };

export class Recording {
  constructor(private readonly call: Call) {}

  /** The targets that the current step has found by label, in order. */
  found(): RecordedTarget[] {
    return this.call.found.map(({ survey, element, lookup, path }) => {
      const target = describeTarget(survey, element, lookup);
      const { contexts, columns, needsContext } = target;
      return path ? { label: path, contexts, columns, needsContext, nth: lookup.nth } : target;
    });
  }

  /** An element that the current step has recalled by its id. */
  byId(id: number): RecordedTarget | undefined {
    const survey = this.call.contexts.get(id);
    const element = survey?.elements.find((one) => one.id === id);
    return survey && element && describeTarget(survey, element);
  }

  /** The control at a point, if a click anywhere on it does the same. */
  async atPoint(point: Point): Promise<RecordedTarget | undefined> {
    const [smallest] = uncovered(await this.look())
      .filter(({ box, interactive }) => interactive && contains(box, point))
      .sort((a, b) => area(a.box) - area(b.box));
    if (!smallest?.label || !WHOLE_CONTROLS.includes(smallest.type)) return undefined;
    await this.call.begin(() => ({ find: { id: smallest.id } }));
    return this.byId(smallest.id);
  }

  /** Just after typing, a field that shows no value is a masked one. */
  async isOnPassword(hasTyped: boolean): Promise<boolean> {
    const focused = (await this.look()).elements.filter(
      ({ type, states }) => type === "input" && states?.includes("focused"),
    );
    return focused.some(({ label, value }) => namesSecret(label) || (hasTyped && value === undefined));
  }

  /**
   * The supervisor keeps each look, and draws from them what a step has changed. Its warnings stay in the survey: in a
   * step's result they would put the step itself in doubt.
   */
  async look(): Promise<Survey> {
    const { call } = this;
    await call.begin();
    const earlier = call.warnings.length;
    const survey = await call.ask("survey", surveyRequest(call.settings, { ...USUAL_READING, source: "a11y" }));
    call.warnings.splice(earlier);
    return survey;
  }
}
