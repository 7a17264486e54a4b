import type { FieldKind } from "../kind.ts";
import { focusWithoutClick } from "../steps.ts";
import {
  clickOption,
  listIn,
  onlyValue,
  requireOption,
  selectByScript,
  selectedText,
  selectSetting,
  shownOptions,
} from "./options.ts";

export const isListBox = (element: Element): boolean =>
  element instanceof HTMLSelectElement && (element.multiple || element.size > 1);

/** A `<select>` that shows its options all the time. They are listed as items of their own. */
export const listBox: FieldKind<HTMLSelectElement> = {
  matches: ({ tag }, element) => tag === "select" && isListBox(element),
  type: () => "select",
  value: selectedText,
  async *fill(field, request) {
    const options = shownOptions(field);
    const values = field.multiple ? listIn(request.value, options) : undefined;
    if (!values) {
      const chosen = requireOption(options, onlyValue(request, options));
      yield clickOption(chosen.option);
      return selectSetting(field, [chosen]);
    }
    const chosen = values.map((value) => requireOption(options, { ...request, value }));
    yield* focusWithoutClick(field);
    yield* selectByScript(
      field,
      chosen.map(({ option }) => option),
    );
    return selectSetting(field, chosen);
  },
};
