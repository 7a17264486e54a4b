// How a result names an element that may be no control: by a selector for the author, and by a number for an id.
import type { Box } from "../../base/geometry.ts";
import { shorten } from "../../base/text.ts";
import type { ElementType } from "../../protocol/elements.ts";
import { boundingBox, boxesOf } from "../dom/boxes.ts";
import { numberOf } from "../dom/numbers.ts";
import { tidy } from "../dom/text.ts";
import { traitsOf } from "../listing/controls.ts";
import { controlType } from "../listing/listed.ts";

const MAX_STEPS = 3;
const MAX_SELECTOR = 120;
const MAX_LABEL = 40;

export interface PageNode {
  number: number;
  type: ElementType;
  label: string;
  selector: string;
  /** In its frame's CSS pixels, from the corner of that frame's viewport. */
  box: Box;
}

function stepOf(element: Element): string {
  const { localName, id, classList } = element;
  if (id) return `${localName}#${CSS.escape(id)}`;
  const name = element.getAttribute("name");
  if (name) return `${localName}[name=${JSON.stringify(name)}]`;
  return [localName, ...[...classList].slice(0, 2).map(CSS.escape)].join(".");
}

/** Enough to find it in the source. It need not be unique. */
function selectorOf(element: Element): string {
  const steps: string[] = [];
  for (let one: Element | null = element; one && steps.length < MAX_STEPS; one = one.parentElement) {
    const step = stepOf(one);
    steps.unshift(step);
    if (step !== one.localName || one === document.body) break;
  }
  return shorten(steps.join(" > "), MAX_SELECTOR);
}

export function nodeOf(element: Element): PageNode {
  const type = controlType(element);
  const text = element instanceof HTMLElement ? element.innerText : "";
  const traits = type
    ? traitsOf(element, type)
    : ({
        type: element.matches("img, svg, canvas, video") ? "image" : "text",
        label: shorten(tidy(text.slice(0, 500)), MAX_LABEL),
      } as const);
  const [x, y, width, height] = boundingBox(boxesOf(element));
  const round = (length: number) => Math.round(length * 10) / 10;
  const box: Box = [round(x), round(y), round(width), round(height)];
  return { number: numberOf(element), type: traits.type, label: traits.label, selector: selectorOf(element), box };
}
