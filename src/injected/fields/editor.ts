// Code and rich editors. They change what is typed, and may draw only the lines in view.
import { readOnly } from "../../base/element-errors.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import { focusedElement } from "../dom/tree.ts";
import { waitFor } from "../dom/wait.ts";
import { copied, isEditingHost, leavesLinesOut, linesOf, paste } from "./editor-text.ts";
import type { FieldKind, FillRequest, Setting, Steps } from "./kind.ts";
import { standInOf } from "./stand-in.ts";
import { byScript, focus, isTypable, keepingFocus, leave, requireKeyboard } from "./steps.ts";

const ROLES = ["textbox", "searchbox", "spinbutton"];
const UNREADABLE = "The editor does not give out its whole text, so that could not be checked.";

const textOf = (field: Element) => field.ariaValueNow ?? linesOf(field);

/** Reading turns no-break spaces into spaces, since browsers put them in for spaces that would collapse. */
const isSame = (text: string | undefined, wanted: string) =>
  text === wanted || text === wanted.replaceAll("\u00a0", " ");

/** Replaces all the text, by a paste if that is asked for and taken. Resolves to whether it was. */
async function* write(input: Element, value: string, pasteAs?: "text" | "paragraphs"): Steps<boolean> {
  // An editor keeps a selection of its own, and must have heard of the new one before any text comes.
  yield { do: "press", keys: ["SelectAll"] };
  let pasted = false;
  if (pasteAs && value) yield* byScript(() => (pasted = paste(input, value, pasteAs === "paragraphs")));
  if (!pasted)
    yield isTypable(value) ? { do: "type", selectAllFirst: false, sets: true } : { do: "insert", sets: true };
  return pasted;
}

/** Reads with all the text selected, and then puts the caret at the end, so that a later key replaces nothing. */
async function* withAllSelected<Text>(read: () => Text): Steps<Text> {
  yield { do: "press", keys: ["SelectAll"] };
  const text = read();
  yield { do: "press", keys: ["Right"] };
  return text;
}

/** A `contenteditable` editor. Its document has all its text, unless it is one for code that leaves lines out. */
async function* fillEditable(host: Element, { value, name }: FillRequest): Steps<Setting> {
  let whole: { text: string; drawn: string } | undefined;
  const read = () => (whole?.drawn === textOf(host) ? whole.text : textOf(host));
  const isCode = /mono|courier/i.test(getComputedStyle(host).fontFamily);
  // Keys come first where they can, since a page may listen for them. Whatever they spoil, a paste may still carry.
  for (const pasteAs of [isCode ? "text" : undefined, "paragraphs"] as const) {
    if (pasteAs === "paragraphs" && !(host instanceof HTMLElement && host.isContentEditable)) break;
    whole = undefined;
    yield* keepingFocus(name, () => write(host, value, pasteAs));
    const shows = () => isSame(textOf(host), value);
    if (await waitFor(shows, isCode ? 0 : PAGE_MS.readBack)) break;
    const copy = yield* withAllSelected(() => copied(host));
    if (copy && !copy.isRich) whole = { text: copy.text, drawn: textOf(host) };
    if (isSame(read(), value)) break;
  }
  // Which lines are drawn changes as it scrolls, so a text that was copied stands.
  const text = () => whole?.text ?? textOf(host);
  const isPartial = () => !whole && text() !== "" && host.scrollHeight > host.clientHeight && leavesLinesOut(host);
  return {
    holds: () => isSame(text(), value) || (isPartial() ? null : false),
    value: () => (isPartial() ? undefined : text()),
    warning: () => (isPartial() ? UNREADABLE : undefined),
  };
}

/** An editor that takes its keys in a hidden element, and draws its text elsewhere. */
async function* fillThroughInput(input: Element, editor: Element, request: FillRequest): Steps<Setting> {
  const { value, name, commit } = request;
  if (input.ariaReadOnly === "true" || input.hasAttribute("readonly")) throw readOnly(name);
  const before = editor.textContent;
  const pasted = yield* keepingFocus(name, () => write(input, value, "text"));
  // A paste may take a while, and a key would cancel it.
  await waitFor(() => editor.textContent !== before, pasted ? PAGE_MS.validation : PAGE_MS.readBack);
  // It can be read only while it has the focus, and may change its text on losing that.
  if (commit) {
    yield* leave();
    focus(input);
  }
  const text = yield* withAllSelected(() => {
    const copy = copied(input)?.text;
    // With nothing to select, an editor copies the caret's line.
    if (copy !== undefined) return value === "" && copy === "\n" ? "" : copy;
    if (!(input instanceof HTMLTextAreaElement)) return undefined;
    // Others put the selection into their text area, for the browser to copy. What was typed there proves nothing by
    // itself, and a piece of the text may be all that the editor keeps there.
    const held = input.value;
    // An empty one may keep some spaces there, to hear of arrow keys.
    if (value === "" && held.trim() === "") return "";
    if (pasted) return held !== value && value.includes(held) ? undefined : held;
    return linesOf(editor).includes(held.trimEnd()) ? held : undefined;
  });
  return {
    holds: () => (text === undefined ? null : text === value),
    value: () => text,
    warning: () => (text === undefined ? UNREADABLE : undefined),
    keyboard: () => input,
  };
}

/** A text field that the page draws itself: `contenteditable`, or an element with such a role. */
export const editor: FieldKind = {
  matches: ({ role }, element) => ROLES.includes(role) || isEditingHost(element),
  type: () => "input",
  value: textOf,
  onReturn: "mayBreakLine",
  async *fill(field, request) {
    yield { do: "click", element: field };
    await requireKeyboard(field, request.name);
    return yield* fillEditable(field, request);
  },
};

/** A hidden field with an editor in its place: the editor's own input, or a form's text area that it has replaced. */
export const hiddenEditor: FieldKind = {
  matches: ({ tag, role }, element) => (tag === "textarea" || role === "textbox") && standInOf(element) !== undefined,
  type: () => "input",
  value(field) {
    const drawn = standInOf(field);
    // The lines that other editors draw are listed as text.
    return drawn && isEditingHost(drawn) ? linesOf(drawn) : undefined;
  },
  hidesChildren: true,
  onReturn: "breaksLine",
  async *fill(field, request) {
    const drawn = standInOf(field) ?? field;
    yield { do: "click", element: field };
    await requireKeyboard(drawn, request.name);
    if (isEditingHost(drawn)) return yield* fillEditable(drawn, request);
    return yield* fillThroughInput(focusedElement() ?? field, drawn, request);
  },
};
