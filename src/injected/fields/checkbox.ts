import { cannotUncheck } from "../../base/element-errors.ts";
import { wantedState } from "../../base/field-values.ts";
import { isChecked } from "../dom/states.ts";
import type { FieldKind } from "./kind.ts";

const ROLES = ["checkbox", "switch", "menuitemcheckbox", "radio", "menuitemradio"];

const isRadio = (field: Element) =>
  field instanceof HTMLInputElement ? field.type === "radio" : /^(menuitem)?radio( |$)/.test(field.role ?? "");

/** A checkbox, switch or radio button, native or drawn by the page. */
export const checkbox: FieldKind = {
  matches: ({ inputType, role }) => ROLES.includes(inputType || role),
  type: (field) => (isRadio(field) ? "radio" : "checkbox"),
  value: (field) => String(isChecked(field)),
  async *fill(field, { value, name }) {
    const wanted = wantedState(name, value);
    if (isChecked(field) !== wanted) {
      if (!wanted && isRadio(field)) throw cannotUncheck(name);
      yield { do: "click", element: field, sets: true };
    }
    return String(wanted);
  },
};
