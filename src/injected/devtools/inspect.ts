import { shorten } from "../../base/text.ts";
import { elementByNumber } from "../dom/numbers.ts";
import { isSecret } from "../dom/states.ts";
import { closest, encloses, queryAll } from "../dom/tree.ts";
import { listingOf } from "../listing/listed.ts";
import { nodeOf } from "./naming.ts";

/** Frameworks copy what is typed into the `value` attribute, a password too. */
function htmlOf(element: Element, maxLength: number): string {
  // In a document of its own, a copy loads no image and runs no constructor of the page's.
  const copy = document.implementation.createHTMLDocument().importNode(element, true);
  const fieldsIn = (root: Element) => [root, ...root.querySelectorAll("input, textarea")];
  const copies = fieldsIn(copy);
  for (const [at, field] of fieldsIn(element).entries()) {
    if (!isSecret(field)) continue;
    if (field.getAttribute("value")) copies[at]?.setAttribute("value", "***");
    if (field.textContent) copies[at]?.replaceChildren("***");
  }
  return shorten(copy.outerHTML.replace(/\n\s+/g, "\n"), maxLength);
}

/** A property that the browser does not know is null. */
function describe(element: Element, properties: string[], maxHtml: number) {
  const computed = getComputedStyle(element);
  const read = (name: string) => (CSS.supports(name, "initial") ? computed.getPropertyValue(name) : null);
  const styles = properties.length ? Object.fromEntries(properties.map((name) => [name, read(name)])) : undefined;
  return { ...nodeOf(element), html: htmlOf(element, maxHtml), styles };
}

/** `ref` is a listed element's. For a run of text, it is the innermost element around that. */
export function inspect(ref: string, properties: string[], maxHtml: number) {
  const [number = 0, ordinal = -1] = ref.split("/").map(Number);
  const element = elementByNumber(number);
  if (!element) return undefined;
  const texts =
    listingOf(element)
      .runs.get(ordinal)
      ?.filter((text) => text.isConnected && text.data.trim()) ?? [];
  const around = closest(texts[0] ?? null, (one) => texts.every((text) => encloses(one, text)));
  return describe(around ?? element, properties, maxHtml);
}

/** The first matches, which share `maxHtml`. Undefined where it is no selector. */
export function inspectAll(selector: string, properties: string[], maxHtml: number, most: number) {
  let found: Element[];
  try {
    found = queryAll(selector);
  } catch (cause) {
    if (cause instanceof DOMException && cause.name === "SyntaxError") return undefined;
    throw cause;
  }
  const first = found.slice(0, most);
  return {
    total: found.length,
    nodes: first.map((one) => describe(one, properties, Math.floor(maxHtml / first.length))),
  };
}
