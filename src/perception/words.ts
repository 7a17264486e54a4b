import { center, union } from "../base/geometry.ts";
import { placesIn } from "../base/partial-match.ts";
import { fold } from "../base/text.ts";
import type { FoundElement } from "../protocol/elements.ts";

/** A line of pixels with its point moved to these words. The line may be several controls, such as a menu bar's. */
export function aimedAt<Element extends FoundElement>(element: Element, text: string): Element {
  const { wordBoxes: words = [] } = element;
  const texts = words.map((word) => fold(word.text));
  const [line, wanted] = [texts.join(" "), fold(text)];
  const places = placesIn(line, wanted);
  // `View` is the word itself in `Viewer View`.
  const start = places.find((at) => !/^\p{L}/u.test(line.slice(at + wanted.length))) ?? places[0];
  if (start === undefined) return element;
  const wordAt = (at: number) => line.slice(0, at).split(" ").length - 1;
  const boxes = words.slice(wordAt(start), wordAt(start + wanted.length - 1) + 1).map(({ box }) => box);
  return boxes.length > 0 ? { ...element, center: center(boxes.reduce(union)) } : element;
}
