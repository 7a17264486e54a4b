// The page's part in typing a secret: whose document this is, and whether the next key would go to the right field.
import { PAGE_MS } from "../../base/timeouts.ts";
import { elementByNumber, numberOf } from "../dom/numbers.ts";
import { hasKeyboard } from "../dom/states.ts";
import { focusedElement } from "../dom/tree.ts";
import { waitFor } from "../dom/wait.ts";

/** The longest group of digits on a card. */
const LONGEST_BOX = 6;

/** It lasts as long as the document, through the back-forward cache too. */
let gotSecret = false;

/** Not `location.origin`: a blank frame has its parent's origin, and a sandboxed one has none. */
export const secretState = () => ({ origin: self.origin, gotSecret });

const isFull = (box: Element) =>
  box instanceof HTMLInputElement && box.maxLength > 0 && box.value.length >= box.maxLength;

/** The box of a code or a card's number to which a full one has passed the focus. */
function nextBox(full: Element): Element | undefined {
  const next = focusedElement();
  const isPart = full instanceof HTMLInputElement && next instanceof HTMLInputElement && next.form === full.form;
  return isPart && next !== full && next.maxLength > 0 && next.maxLength <= LONGEST_BOX ? next : undefined;
}

/** The field that takes a secret's next character, after the one that took the last. Null where the focus has left. */
export async function secretTarget(last: number, isFirst: boolean): Promise<number | null> {
  const field = elementByNumber(last);
  if (!field) return null;
  if (!isFirst && isFull(field)) await waitFor(() => !hasKeyboard(field), PAGE_MS.readBack);
  const target = (!isFirst && isFull(field) && nextBox(field)) || field;
  gotSecret ||= hasKeyboard(target);
  return hasKeyboard(target) ? numberOf(target) : null;
}
