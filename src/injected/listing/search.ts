// Tests that spare a query the listing of all that is out of view. Each takes the query folded.
import { fold } from "../../base/text.ts";
import { memoized } from "../dom/memo.ts";
import { labelsOf, parentOf, shadowOf } from "../dom/tree.ts";

/** How far above its pieces the element lies that holds a whole sentence, and how long that one's text may be. */
const [SENTENCE_DEPTH, MAX_SENTENCES] = [3, 5000];

/** A quick test of whether anything in an element could match a query. */
export function markupTest(query: string): (element: Element) => boolean {
  const words = query.split(" ");
  // A label can come from attributes, and a field's from what stands before it, so those are searched too.
  return (element) => {
    const own = `${element.textContent} ${element.outerHTML} ${shadowOf(element)?.innerHTML ?? ""}`;
    const hasFields = /<(input|select|textarea)/.test(own);
    const before = hasFields ? [element.previousSibling, element.previousElementSibling] : [];
    const fields = hasFields ? [element, ...element.querySelectorAll("input, textarea")] : [];
    const values = fields.map((field) => ("value" in field ? field.value : ""));
    const labels = [...before, ...labelsOf(element)].map((node) => node?.textContent ?? "");
    const markup = fold(`${own} ${labels.join(" ")} ${values.join(" ")}`);
    return words.every((word) => markup.includes(word));
  };
}

const squeeze = (folded: string) => folded.replaceAll(" ", "");

/** A test of whether an element's text is a piece of the query, whose other pieces its neighbours show. */
export function splitTest(query: string): (element: Element, text: string) => boolean {
  if (!query.includes(" ")) return () => false;
  const [whole, words] = [squeeze(query), query.split(" ")];
  const holdsWhole = memoized(
    ({ textContent }) => textContent.length < MAX_SENTENCES && squeeze(fold(textContent)).includes(whole),
  );
  return (element, text) => {
    const piece = fold(text);
    if (!piece || !(query.includes(piece) || words.some((word) => piece.includes(word)))) return false;
    for (let outer: Element | null = element, depth = 0; outer && depth < SENTENCE_DEPTH; depth++) {
      if (holdsWhole(outer)) return true;
      outer = parentOf(outer);
    }
    return false;
  };
}
