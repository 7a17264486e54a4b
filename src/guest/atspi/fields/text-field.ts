import { until } from "../../../base/deadline.ts";
import { dropped } from "../../../base/debug.ts";
import { notFocused, readOnly } from "../../../base/element-errors.ts";
import { requireOneLine } from "../../../base/field-values.ts";
import { KEYS } from "../../input/keys.ts";
import { has, ROLE } from "../roles.ts";
import { isMasked, readText } from "../text.ts";
import type { Accessible } from "../tree.ts";
import type { NativeField, NativeFieldKind, Setting } from "./kind.ts";

const LISTED_MS = 400;

export async function focus(field: NativeField): Promise<void> {
  const { states } = field.element.node;
  // A second click on a field could hit a spin button's arrow, or start a rename.
  if (has(states, "focused") && (await field.isInActiveWindow())) await field.reveal();
  else await field.click();
  if (!(await field.takesFocus())) throw notFocused(field.name);
}

/** Focuses a field, and replaces all its text. */
export async function replaceText(field: NativeField, value: string): Promise<void> {
  if (!has(field.element.node.states, "multiLine")) requireOneLine(field.name, value);
  await focus(field);
  await field.press(KEYS.SelectAll);
  await field.type(value);
}

/** How a field that was typed into is read back. */
export async function typedSetting(field: NativeField, expected: string): Promise<Setting> {
  const { ref, role } = field.element.node;
  const read = () => readText(field.bus, ref);
  if (role === ROLE.password || (isMasked((await read()) ?? "") && !isMasked(expected))) return { expected };
  const hasValue = async () => (await field.reread()).value !== undefined;
  const listed = await until(hasValue, { ms: LISTED_MS }).catch(dropped("reading a filled field"));
  return { expected, read, secret: !listed };
}

/** Firefox's address bar, like any input with suggestions, is a combo box that has no entry in it. */
const isOwnEntry = ({ role, states, count }: Accessible) =>
  role === ROLE.comboBox && !count && has(states, "editable") && has(states, "singleLine");

/** An entry, password or text view. */
export const textField: NativeFieldKind = {
  matches(node) {
    const { role, states } = node;
    return role === ROLE.text
      ? // Labels and documents have this role too. A read-only entry can take the focus, and has one line.
        has(states, "editable") || (has(states, "focusable") && !has(states, "multiLine"))
      : role === ROLE.entry || role === ROLE.password || isOwnEntry(node);
  },
  type: () => "input",

  async content(node, { text, legible }) {
    const { role, states, visible } = node;
    if (role === ROLE.password) return {};
    const value = await text(node);
    const mayBeMasked = value && legible && role === ROLE.text && !has(states, "multiLine");
    return mayBeMasked && !(visible && (await legible(visible))) ? {} : { value };
  },

  async fill(field, value) {
    const { role, states } = field.element.node;
    if (!has(states, "editable") && role !== ROLE.password) throw readOnly(field.name);
    await replaceText(field, value);
    return typedSetting(field, value);
  },
};
