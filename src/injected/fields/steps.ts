// Steps that several kinds of field share.
import { gone, notFocused } from "../../base/element-errors.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import { hasKeyboard } from "../dom/states.ts";
import { waitFor } from "../dom/wait.ts";
import type { FillRequest, KeyName, Steps } from "./kind.ts";

export const MAX_KEYS = 2000;

export const repeat = (key: KeyName, count: number): KeyName[] => Array.from({ length: count }, () => key);

/** Refuses to go on unless keys would get to the field. */
export async function requireKeyboard(field: Element, name: string): Promise<void> {
  if (await waitFor(() => hasKeyboard(field), PAGE_MS.readBack)) return;
  throw field.isConnected ? notFocused(name) : gone(name);
}

/** Focuses a field on which a click would do more than that. */
export async function* focusWithoutClick(field: Element): Steps {
  yield { do: "activate" };
  if (field instanceof HTMLElement || field instanceof SVGElement) field.focus({ preventScroll: true });
}

/** Clicks a field, and replaces all its text. */
export async function* replaceText(field: Element, { value, name }: FillRequest): Steps<string> {
  yield { do: "click", element: field };
  await requireKeyboard(field, name);
  // As keys, a tab would leave the field and a line break could send a message.
  const byKeys = !/[\n\t]/.test(value) && value.length <= MAX_KEYS;
  // An editor keeps a selection of its own, and must have heard of the new one before any text comes.
  const atOnce = byKeys && field.matches("input, textarea");
  if (!atOnce) yield { do: "press", keys: ["SelectAll"] };
  yield byKeys ? { do: "type", selectAllFirst: atOnce, sets: true } : { do: "insert", sets: true };
  return value;
}
