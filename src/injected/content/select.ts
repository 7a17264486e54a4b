// Finds words in the text that a page shows, scrolls to them, and selects them.

import { findWords, type Occurrence } from "../../base/content/words.ts";
import type { Point } from "../../base/geometry.ts";
import { elementByNumber, numberOf } from "../dom/numbers.ts";
import { isShown } from "../dom/page-text.ts";
import { isSecret } from "../dom/states.ts";
import { childrenOf, closest, focusedElement, parentOf } from "../dom/tree.ts";
import { isEditingHost } from "../fields/editor-text.ts";
import { standInOf } from "../fields/stand-in.ts";
import { painted } from "../input/paint.ts";
import { drawnEditorAround } from "./hidden-editors.ts";

const UNREAD = /^(script|style|select|noscript|template|title|desc|canvas|video|audio|object|iframe)$/;
const MAX_OCCURRENCES = 1000;

type TextField = HTMLInputElement | HTMLTextAreaElement;
/** A part of the running text, and the index there at which it starts. */
type Piece = { node: Text | TextField; at: number };

export type Selecting =
  /** What the browser now has selected. */
  | { selected: string }
  /** An editor with a selection of its own needs the pointer: a click at each end of the words. */
  | { ends: [Point, Point]; editor: number };

const isTextField = (node: Node): node is TextField =>
  (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) && node.selectionStart !== null;

/** The text below an element as one string, with a line break between blocks. */
function runningText(root: Element): { text: string; pieces: Piece[] } {
  const pieces: Piece[] = [];
  let text = "";
  const add = (node: Node) => {
    if (node instanceof Text) {
      pieces.push({ node, at: text.length });
      text += node.data;
    }
    if (!(node instanceof Element) || UNREAD.test(node.localName)) return;
    const style = getComputedStyle(node);
    if (style.display === "none" || isSecret(node, style)) return;
    if (isTextField(node)) {
      // No match runs from a field's value into the text around it.
      pieces.push({ node, at: text.length + 1 });
      text += `\u2502${standInOf(node) ? "" : node.value}\u2502`;
      return;
    }
    const gap = /^(inline|contents)/.test(style.display) && node.localName !== "br" ? "" : "\n";
    text += gap;
    for (const child of childrenOf(node)) add(child);
    text += gap;
  };
  add(root);
  return { text, pieces };
}

/** The words' places that a person could see, in the element with this number or in the whole document. */
function search(words: string, within: number | null) {
  const modal = document.querySelector("dialog:modal");
  const element = within === null ? (modal ?? document.body) : elementByNumber(within);
  if (!element) return [];
  const { text, pieces } = runningText(standInOf(element) ?? element);
  const pieceAt = (index: number) => pieces.findLast(({ at }) => at <= index);
  return findWords(text, words)
    .values()
    .flatMap((occurrence) => {
      const [first, last] = [pieceAt(occurrence.start), pieceAt(occurrence.end - 1)];
      const holder = closest(first?.node ?? null, (one) => getComputedStyle(one).display !== "contents");
      return first && last && holder && isShown(holder) ? [{ occurrence, first, last }] : [];
    })
    .take(MAX_OCCURRENCES)
    .toArray();
}

export const findOccurrences = (words: string, within: number | null): Occurrence[] =>
  search(words, within).map(({ occurrence }) => occurrence);

/** Scrolls each pane around a range, from the inside out, where the range's start lies outside it. */
function scrollToRange(range: Range): void {
  const panes: Element[] = [];
  for (let one = parentOf(range.startContainer); one; one = parentOf(one)) panes.push(one);
  panes[0]?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  for (const pane of panes) {
    const isRoot = pane === document.scrollingElement;
    const { x, y, width, height } = range.getClientRects()[0] ?? range.getBoundingClientRect();
    const view = isRoot ? new DOMRect(0, 0, innerWidth, innerHeight) : pane.getBoundingClientRect();
    // Fixed bars lie along the edges, so the middle half of the height counts as in view.
    const down = y + height / 2 - (view.y + view.height / 2);
    const across = x < view.x || x + width > view.right ? x - view.x - Math.max(0, view.width - width) / 2 : 0;
    if (isRoot || /auto|scroll/.test(getComputedStyle(pane).overflow))
      pane.scrollBy({ top: Math.abs(down) > view.height / 4 ? down : 0, left: across, behavior: "instant" });
  }
}

function selectInField(field: TextField, start: number, end: number): string {
  field.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  // A field scrolls to its caret only as it takes the focus.
  if (field.scrollHeight > field.clientHeight || field.scrollWidth > field.clientWidth) field.blur();
  field.setSelectionRange(start, start);
  field.focus();
  field.setSelectionRange(start, end);
  return focusedElement() === field ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0) : "";
}

function selectRange(range: Range): string {
  const host = closest(range.startContainer, isEditingHost);
  // Keys must go to the selection, and not to a field that had the focus.
  const focused = focusedElement();
  if (host instanceof HTMLElement) host.focus({ preventScroll: true });
  else if (focused instanceof HTMLElement) focused.blur();
  getSelection()?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  return String(getSelection());
}

function endsOf(range: Range): [Point, Point] {
  const boxes = [...range.getClientRects()];
  const [first, last] = [boxes[0] ?? new DOMRect(), boxes.at(-1) ?? new DOMRect()];
  return [
    [first.left + 1, first.y + first.height / 2],
    [last.right - 1, last.y + last.height / 2],
  ];
}

/** Selects the occurrence that `findOccurrences` gave at `start`. Null where the text has changed since. */
export async function selectOccurrence(words: string, within: number | null, start: number): Promise<Selecting | null> {
  const { occurrence, first, last } = search(words, within).find((one) => one.occurrence.start === start) ?? {};
  if (!occurrence || !first || !last) return null;
  const [from, to] = [start - first.at, occurrence.end - last.at];
  if (isTextField(first.node)) return { selected: selectInField(first.node, from, to) };
  const range = new Range();
  range.setStart(first.node, from);
  range.setEnd(last.node, to);
  const editor = drawnEditorAround(first.node);
  scrollToRange(range);
  const selecting = editor ? { ends: endsOf(range), editor: numberOf(editor) } : { selected: selectRange(range) };
  await painted();
  return selecting;
}
