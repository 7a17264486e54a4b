import { bareCause } from "../../base/element-errors.ts";
import { Failure } from "../../base/errors.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import { shownText, tidy } from "../dom/text.ts";
import { closest, queryAll } from "../dom/tree.ts";
import { isRendered } from "../dom/visibility.ts";
import { waitFor } from "../dom/wait.ts";
import { isInputButton } from "../names/name.ts";
import type { FieldKind } from "./kind.ts";
import { clickOption, findOption, optionText, requireOption } from "./options.ts";

/** The options that are shown: those in the lists that the field names, or all where it names none. */
function openOptions(field: Element): Element[] {
  const all = queryAll("[role=option]").filter((option) => isRendered(option));
  const lists = `${field.getAttribute("aria-controls") ?? ""} ${field.getAttribute("aria-owns") ?? ""}`;
  const ids = lists.split(" ").filter(Boolean);
  return ids.length ? all.filter((option) => closest(option, ({ id }) => ids.includes(id))) : all;
}

const isReadOnlyDropDown = (input: Element) =>
  input.hasAttribute("readonly") &&
  (input.role === "combobox" || input.ariaHasPopup === "listbox") &&
  !isInputButton(input);

/** A drop-down list that the page draws itself, and that cannot be typed into. */
export const combobox: FieldKind = {
  matches: ({ tag, role }, element) => (tag === "input" ? isReadOnlyDropDown(element) : role === "combobox"),
  type: (field) => (field instanceof HTMLInputElement ? "input" : "select"),
  value: (field) => (field instanceof HTMLInputElement ? field.value : shownText(field)),
  fillsReadOnly: true,

  async *fill(field, request) {
    yield { do: "click", element: field };
    try {
      await waitFor(() => findOption(openOptions(field), request.value), PAGE_MS.listOpens);
      const option = requireOption(openOptions(field), request);
      const text = optionText(option);
      yield clickOption(option);
      return text;
    } catch (cause) {
      // With no list open, Escape could close the dialog that the field is in.
      if (openOptions(field).length > 0) yield { do: "press", keys: ["Escape"] };
      const { code, fix, details } = Failure.from(cause);
      throw new Failure(code, `${bareCause(cause)}: it was opened, and nothing was chosen`, fix, details);
    }
  },

  /** The choice must be one whole piece of its text: `Guinea` is not in `Equatorial Guinea`. */
  holds(field, expected) {
    const pieces = [field, ...queryAll("*", field)]
      .filter((one) => isRendered(one) && !closest(one, ({ role }) => role === "option"))
      .flatMap((one) => [...one.childNodes].map((node) => tidy(node.textContent)));
    const selected = openOptions(field).filter(({ ariaSelected }) => ariaSelected === "true");
    return [...pieces, ...selected.map(optionText)].some(
      (piece) => piece === expected || piece.endsWith(`: ${expected}`),
    );
  },
};
