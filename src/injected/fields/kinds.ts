import { ariaSlider } from "./aria-slider.ts";
import { checkbox } from "./checkbox.ts";
import { combobox } from "./combobox.ts";
import { editor, isEditingHost } from "./editor.ts";
import { fileInput } from "./file-input.ts";
import type { FieldKind } from "./kind.ts";
import { listBox } from "./list-box.ts";
import { pickerInput } from "./picker-input.ts";
import { select } from "./select.ts";
import { textArea } from "./text-area.ts";
import { textInput } from "./text-input.ts";

/** An element is of the first kind that matches it, so a special kind goes before a general one. */
const KINDS: FieldKind[] = [
  checkbox,
  fileInput,
  pickerInput,
  combobox,
  textInput,
  textArea,
  listBox,
  select,
  editor,
  ariaSlider,
];

/** An element's ARIA role. It is empty for a native field, whose tag decides how it works whatever its role says. */
export function roleOf(element: Element): string {
  const role = element.getAttribute("role");
  if (!role || /^(input|select|textarea|option)$/.test(element.localName) || isEditingHost(element)) return "";
  return role.split(" ")[0] ?? "";
}

export const fieldKindOf = (element: Element, role = roleOf(element)): FieldKind | undefined =>
  KINDS.find((kind) => kind.matches(element, role));
