import { cannotUncheck } from "../../base/element-errors.ts";
import { wantedState } from "../../base/field-values.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import { isChecked, isMixed } from "../dom/states.ts";
import { waitFor } from "../dom/wait.ts";
import type { FieldKind } from "./kind.ts";

const ROLES = ["checkbox", "switch", "menuitemcheckbox", "radio", "menuitemradio"];

const isRadio = (field: Element) =>
  field instanceof HTMLInputElement ? field.type === "radio" : /^(menuitem)?radio( |$)/.test(field.role ?? "");

const stateOf = (field: Element) => (isMixed(field) ? "mixed" : String(isChecked(field)));

/** A checkbox, switch or radio button, native or drawn by the page. */
export const checkbox: FieldKind = {
  matches: ({ inputType, role }) => ROLES.includes(inputType || role),
  type: (field) => (isRadio(field) ? "radio" : "checkbox"),
  value: stateOf,
  async *fill(field, { value, name }) {
    const [wanted, before] = [String(wantedState(name, value)), stateOf(field)];
    if (before === wanted) return wanted;
    if (wanted === "false" && isRadio(field)) throw cannotUncheck(name);
    yield { do: "click", element: field, sets: true };
    await waitFor(() => stateOf(field) !== before, PAGE_MS.readBack);
    // With three states, the first click may lead to the other one.
    if (![before, wanted].includes(stateOf(field))) yield { do: "click", element: field, sets: true };
    return wanted;
  },
};
