import type { Box } from "../../src/base/geometry.ts";
import type { Truth } from "./screens.ts";

/** Runs in the page, so it uses nothing from outside itself. */
export function domTruth(): Truth {
  const truth: Truth = { words: [], icons: [], cut: [] };
  const boxOf = (rect: DOMRect): Box => [rect.x, rect.y, rect.width, rect.height].map(Math.round) as Box;
  const drawn = (element: Element) =>
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && !element.closest(".sr-only");
  /** How many of four points near the corners show this element. */
  const seen = (element: HTMLElement, { left, right, y, height }: DOMRect) => {
    element.style.pointerEvents = "auto";
    const inset = Math.min(3, (right - left) / 2);
    return [left + inset, right - inset]
      .flatMap((x) => [0.25, 0.8].map((down) => document.elementsFromPoint(x, y + height * down).find(drawn)))
      .filter((top) => top && element.contains(top)).length;
  };
  const add = (raw: string, element: HTMLElement, rect: DOMRect, mayContinue = false) => {
    const corners = rect.width > 1 ? seen(element, rect) : 0;
    const text = getComputedStyle(element).textTransform === "uppercase" ? raw.toUpperCase() : raw;
    const [box, last] = [boxOf(rect), truth.words.at(-1)];
    if (corners < 4) truth.cut.push(...(corners ? [box] : []));
    else if (
      mayContinue &&
      last &&
      Math.abs(last.box[0] + last.box[2] - box[0]) <= 1 &&
      Math.abs(last.box[1] - box[1]) < 9
    ) {
      // One word in two styles.
      last.text += text;
      last.box[2] += box[2];
    } else truth.words.push({ text, box });
  };

  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const parent = node.parentElement;
    if (!parent || !drawn(parent) || parent.closest("select, textarea")) continue;
    for (const { 0: text, index } of (node.textContent ?? "").matchAll(/\S+/g)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + text.length);
      const rects = [...range.getClientRects()].filter(({ width }) => width > 1);
      if (rects.length > 1) truth.cut.push(...rects.map(boxOf));
      else if (rects[0]) add(text, parent, rects[0], index === 0);
    }
  }
  // The text of a field has no range, so its words get the whole field as their box.
  for (const field of document.querySelectorAll<HTMLInputElement>("input, textarea, select")) {
    if (!drawn(field) || /checkbox|radio|range|file|hidden/.test(field.type)) continue;
    const options = field instanceof HTMLSelectElement && (field.multiple ? field.options : field.selectedOptions);
    const value = field.type === "password" ? field.placeholder : field.value || field.placeholder;
    const shown = options ? [...options].slice(0, 4).map(({ text }) => text) : [value];
    for (const text of shown.join(" ").match(/\S+/g) ?? []) add(text, field, field.getBoundingClientRect());
  }
  for (const label of document.querySelectorAll("label")) {
    const text = /^"(\w+)"$/.exec(getComputedStyle(label, "::after").content)?.[1];
    if (text) add(text, label, label.getBoundingClientRect());
  }

  for (const control of document.querySelectorAll<HTMLElement>("a[href], button, [role=button]")) {
    const rect = control.getBoundingClientRect();
    if (!drawn(control) || rect.width < 6 || rect.height < 6 || seen(control, rect) < 4) continue;
    const worded = truth.words.some(({ text, box: [x, y, w, h] }) => {
      return /[\p{L}\p{N}]/u.test(text) && control.contains(document.elementFromPoint(x + w / 2, y + h / 2));
    });
    const pictured = [...control.querySelectorAll("i, svg :is(path, circle, rect), img, .fas, .fa, .far")].some(drawn);
    if (pictured && !worded) truth.icons.push(boxOf(rect));
  }
  return truth;
}
