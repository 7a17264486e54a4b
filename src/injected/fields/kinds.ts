import { checkbox } from "./checkbox.ts";
import { combobox } from "./choices/combobox.ts";
import { listBox } from "./choices/list-box.ts";
import { replacedSelect } from "./choices/replaced-select.ts";
import { select } from "./choices/select.ts";
import { typedCombobox } from "./choices/typed-combobox.ts";
import { editor, hiddenEditor } from "./editor.ts";
import { isEditingHost } from "./editor-text.ts";
import { fileInput } from "./file-input.ts";
import type { FieldKind, Markup } from "./kind.ts";
import { pickerInput } from "./picker-input.ts";
import { ariaSlider, drawnRange } from "./slider.ts";
import { textArea } from "./text-area.ts";
import { textInput } from "./text-input.ts";

/** An element is of the first kind that matches it, so a special kind goes before a general one. */
const KINDS: FieldKind[] = [
  checkbox,
  fileInput,
  drawnRange,
  pickerInput,
  combobox,
  typedCombobox,
  textInput,
  hiddenEditor,
  textArea,
  replacedSelect,
  listBox,
  select,
  editor,
  ariaSlider,
];

export function markupOf(element: Element): Markup {
  const tag = element instanceof HTMLElement ? element.localName : "";
  const inputType = tag === "input" && element instanceof HTMLInputElement ? element.type : "";
  const role = element.getAttribute("role")?.split(" ")[0] ?? "";
  const isNative = role !== "" && (/^(input|select|textarea|option)$/.test(tag) || isEditingHost(element));
  return { tag, inputType, role: isNative ? "" : role };
}

export const fieldKindOf = (element: Element, markup = markupOf(element)): FieldKind | undefined =>
  KINDS.find((kind) => kind.matches(markup, element));
