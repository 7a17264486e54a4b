// A document's text as it is shown. `innerText` leaves out shadow roots and text areas, and keeps what is hidden by
// any means but `display` and `visibility`.
import { isSecret } from "./states.ts";
import { childrenOf, closest, shadowOf } from "./tree.ts";

/** Their children are not shown. */
const REPLACED = /^(canvas|video|audio|iframe|frame|object|img|input|script|style|title|desc|defs|noscript|template)$/;
const CASES: Record<string, (text: string) => string> = {
  uppercase: (text) => text.toUpperCase(),
  lowercase: (text) => text.toLowerCase(),
  capitalize: (text) => text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase()),
};

/** Whether it and all in it are out of sight, however the page is scrolled. */
function isPutAway(element: Element, style: CSSStyleDeclaration, display = style.display): boolean {
  if (display === "none") return true;
  // Each read of a style costs a call into the browser, and most elements of a long page are of these kinds.
  if (/^(contents|table-cell|table-row)$/.test(display) || (display === "inline" && element.localName !== "iframe"))
    return false;
  if (element === document.body || element === document.documentElement) return false;
  if (style.contentVisibility === "hidden") return true;
  const { position } = style;
  const isLayer = position === "absolute" || position === "fixed";
  // What is transparent within the flow is often waiting to fade in as it is scrolled to.
  if (style.opacity === "0" && (isLayer || style.pointerEvents === "none")) return true;
  const clips = display !== "inline" && style.overflow !== "visible";
  if (!isLayer && !clips && style.transform === "none") return false;
  const { width, height, right, bottom } = element.getBoundingClientRect();
  if (isLayer && width > 0 && element instanceof HTMLElement && Math.min(element.offsetLeft, element.offsetTop) < -2000)
    return Math.min(right + scrollX, bottom + scrollY) < 0;
  if (style.transform.startsWith("matrix(0, 0, 0,")) return true;
  // What is positioned can lie outside a box that clips.
  return clips && Math.min(width, height) <= 1 && (position !== "static" || !hasLayer(element));
}

const hasLayer = (element: Element) =>
  [...element.children].some((child) => /absolute|fixed/.test(getComputedStyle(child).position));

/** Whether an element, such as a frame, can be seen at all. */
export const isShown = (element: Element): boolean =>
  element.checkVisibility({ visibilityProperty: true }) &&
  !closest(element, (one) => isPutAway(one, getComputedStyle(one)));

/** Joins pieces of text. A space or line break between them is written only once something follows it. */
class Lines {
  text = "";
  private breaks = 0;
  private gap = "";
  private atStart = true;

  endLine(count: number): void {
    this.breaks = Math.max(this.breaks, count);
  }

  separate(gap: string): void {
    this.gap = gap === " " ? this.gap || gap : this.gap.replace(" ", "") + gap;
  }

  write(piece: string): void {
    if (!piece) return;
    if (this.breaks && this.text) this.text += "\n".repeat(this.breaks - Number(this.atStart));
    else if (!this.atStart && piece !== "\n") this.text += this.gap;
    this.text += piece;
    this.breaks = 0;
    this.gap = "";
    this.atStart = piece.endsWith("\n");
  }
}

function addText(lines: Lines, data: string, style: CSSStyleDeclaration): void {
  const text = CASES[style.textTransform]?.(data) ?? data;
  // Single spaces between words are shown alike in every mode.
  const collapse = /^ | $| {2}|[^\S ]/.test(text) ? style.getPropertyValue("white-space-collapse") : "preserve";
  if (collapse === "preserve" || collapse === "break-spaces") {
    lines.write(text);
    return;
  }
  for (const [at, line] of (collapse === "preserve-breaks" ? text.split("\n") : [text]).entries()) {
    if (at > 0) lines.write("\n");
    const words = line.replace(/[ \t\n\r\f]+/g, " ");
    if (words.startsWith(" ")) lines.separate(" ");
    // Editors indent with no-break spaces.
    lines.write(words.replace(/^ | $/g, "").replaceAll("\u00a0", " "));
    if (words.endsWith(" ")) lines.separate(" ");
  }
}

/** It shows only its own text, which is quicker to get whole than as nodes. */
const isLeaf = (element: Element) =>
  element.childElementCount === 0 && !/^(slot|details)$/.test(element.localName) && !shadowOf(element);

/** The text of an element or of the whole document, in view or not. It stops once it has `maxLength` characters. */
export function pageText(maxLength: number, root: Element | null = document.body ?? document.documentElement): string {
  const lines = new Lines();
  function add(element: Element): void {
    const { localName } = element;
    if (lines.text.length >= maxLength || REPLACED.test(localName)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    if (isPutAway(element, style, display)) return;
    const isLegible = () => style.visibility === "visible" && !isSecret(element, style);
    const isBlock =
      localName === "textarea" || localName === "select" || !/^(inline|contents|ruby|table-cell|math)/.test(display);
    const breaks = isBlock ? (localName === "p" ? 2 : 1) : 0;
    lines.endLine(breaks);
    if (localName === "br") lines.write("\n");
    else if (element instanceof HTMLTextAreaElement) lines.write(isLegible() ? element.value : "");
    else if (element instanceof HTMLSelectElement && !element.multiple && element.size <= 1)
      lines.write(isLegible() ? (element.selectedOptions[0]?.label ?? "") : "");
    else if (isLeaf(element)) {
      const { textContent } = element;
      if (textContent && isLegible()) addText(lines, textContent, style);
    } else {
      const closed = element instanceof HTMLDetailsElement && !element.open;
      for (const child of childrenOf(element)) {
        if (child instanceof Element && (!closed || child.localName === "summary")) add(child);
        else if (child instanceof Text && !closed && isLegible()) addText(lines, child.data, style);
      }
    }
    lines.endLine(breaks);
    if (display === "table-cell" && element.nextElementSibling) lines.separate("\t");
  }
  if (root) add(root);
  return lines.text.slice(0, maxLength);
}
