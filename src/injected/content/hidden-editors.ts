// Editors that draw only the lines in view, or keep a selection of their own. Only their input element knows either.
import { elementByNumber } from "../dom/numbers.ts";
import { encloses, focusedElement, queryAll } from "../dom/tree.ts";
import { copied, isEditingHost } from "../fields/editor-text.ts";
import { standInOf } from "../fields/stand-in.ts";

/** What is drawn for the editor that a node lies in, where that takes its keys in a hidden element. */
export function drawnEditorAround(node: Node): Element | undefined {
  return queryAll("textarea, [role=textbox]")
    .map(standInOf)
    .find((drawn) => drawn && !isEditingHost(drawn) && encloses(drawn, node));
}

/** What is selected in an editor that has the keyboard; null where it does not say. */
export function editorSelection(number: number): string | null {
  const [editor, input] = [elementByNumber(number), focusedElement()];
  if (!editor || !input || !encloses(standInOf(editor) ?? editor, input)) return null;
  const copy = copied(input)?.text;
  if (copy !== undefined || !(input instanceof HTMLTextAreaElement)) return copy ?? null;
  // Others put the selection into their text area, for the browser to copy.
  return input.value.slice(input.selectionStart, input.selectionEnd);
}
