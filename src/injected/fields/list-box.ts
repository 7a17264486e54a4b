import type { FieldKind } from "./kind.ts";
import { clickOption, optionText, requireOption, selectedText, shownOptions } from "./options.ts";

export const isListBox = (element: Element): boolean =>
  element instanceof HTMLSelectElement && (element.multiple || element.size > 1);

/** A `<select>` that shows its options all the time. They are listed as items of their own. */
export const listBox: FieldKind<HTMLSelectElement> = {
  matches: ({ tag }, element) => tag === "select" && isListBox(element),
  type: () => "select",
  value: selectedText,
  async *fill(field, request) {
    const option = requireOption(shownOptions(field), request);
    const text = optionText(option);
    yield clickOption(option);
    return text;
  },
};
