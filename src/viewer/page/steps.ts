// How the live view and the replay show a step.
import type { Point } from "../../base/geometry.ts";
import type { Size } from "../../protocol/desktop.ts";
import type { Step } from "../../protocol/steps.ts";
import { byId, make, plain } from "./dom.ts";

const nameOf = ({ action, by }: Step) => (by === "agent" ? action : action.replace("_", " "));
const oneLine = (text: string) => plain(text.replace(/\s/g, " "));

/** The content of a step's row in the list. */
export function describe(step: Step): Node[] {
  const time = new Date(step.at).toLocaleTimeString([], { hourCycle: "h23" });
  return [
    make("b", step.ok ? step.by : "failed", nameOf(step)),
    make("time", "", time),
    make("span", "detail", oneLine(step.detail)),
    ...(step.ok ? [] : [make("span", "detail failed", oneLine(step.error ?? ""))]),
  ];
}

/** Sizes the frame, and draws the pointer and a step over the screen in it. */
export function annotate({ width, height }: Size, pointer?: Point, step?: Step) {
  const place = (element: HTMLElement, [x, y]: Point) => {
    Object.assign(element.style, { left: `${(x / width) * 100}%`, top: `${(y / height) * 100}%` });
    return element;
  };
  if (width > 1) {
    document.body.style.setProperty("--width", String(width));
    document.body.style.setProperty("--height", String(height));
  }
  place(byId("pointer"), pointer ?? [0, 0]).hidden = !pointer;
  const [marks, key] = [byId("marks"), step ? `${step.at} ${step.step}` : ""];
  // Building them again would restart their animation.
  if (marks.dataset.step === key) return;
  marks.dataset.step = key;
  marks.replaceChildren(...(step?.points ?? []).map((point) => place(make("i", "ring"), point)));
  if (step) marks.append(make("p", "caption", make("b", "", nameOf(step)), ` ${oneLine(step.error ?? step.detail)}`));
}
