import type { Controls } from "./controls.ts";
import type { Targets } from "./targets.ts";
import type { Tree } from "./tree.ts";

export type FieldKind = "line" | "lines" | "toggle" | "radio" | "menu" | "list" | "widget" | "set" | "steps";

/** Reads form fields, and sets those that no keys can set in every locale. */
export function pageFields(tree: Tree, controls: Controls, targets: Targets) {
  const SET_DIRECTLY = /^(date|time|month|week|datetime-local|color|range)$/;
  const typeOf = (element: Element) => controls.declaredType(element) ?? targets.seenAs(element)?.type ?? "text";

  function kindOf(element: Element): FieldKind | undefined {
    const type = typeOf(element);
    if (element instanceof HTMLInputElement && SET_DIRECTLY.test(element.type)) return "set";
    if (element instanceof HTMLSelectElement) return controls.isListBox(element) ? "list" : "menu";
    const opensList = element.role === "combobox" || element.ariaHasPopup === "listbox";
    if (element instanceof HTMLInputElement && element.readOnly && opensList) return "widget";
    if (type === "input") return element instanceof HTMLInputElement ? "line" : "lines";
    if (type === "slider") return element.ariaValueNow === null ? undefined : "steps";
    return ({ checkbox: "toggle", radio: "radio", select: "widget" } as const)[type as "checkbox"];
  }

  function field(number: number) {
    const element = tree.byNumber(number);
    if (!element) return undefined;
    const type = typeOf(element);
    const secret = type === "input" && controls.isSecret(element);
    const { label, naming } = controls.traitsOf(element, type);
    const kind = kindOf(element);
    return {
      kind,
      inputType: element instanceof HTMLInputElement ? element.type : type,
      label: naming ? undefined : label,
      suggesting: kind === "line" && element.ariaExpanded === "true",
      readOnly:
        (kind !== "widget" && (element as HTMLInputElement).readOnly === true) || element.ariaReadOnly === "true",
      focused: document.hasFocus() && tree.holds(element, tree.focused()),
      open:
        element instanceof HTMLSelectElement && CSS.supports("selector(:open)") ? element.matches(":open") : undefined,
      value: secret ? undefined : controls.rawValue(element, type)?.slice(0, 2000),
    };
  }

  /** Compares here, so that a password never leaves the page. */
  function holds(number: number, expected: string): boolean {
    const element = tree.byNumber(number);
    const value = element && controls.rawValue(element, typeOf(element));
    const lines = (text = "") => text.replace(/\n+/g, "\n").trim();
    // An editor's paragraphs read back with blank lines between them.
    return (
      value === expected ||
      (element instanceof HTMLElement && element.isContentEditable && lines(value) === lines(expected))
    );
  }

  /** The value as the field would hold it; undefined where the field would throw it away. */
  function accepted(number: number, value: string): string | undefined {
    const { type } = tree.byNumber(number) as HTMLInputElement;
    if (type === "range")
      return value.trim() !== "" && Number.isFinite(Number(value)) ? String(Number(value)) : undefined;
    if (type === "color") return /^#[\da-f]{6}$/i.test(value) ? value.toLowerCase() : undefined;
    const trial = Object.assign(document.createElement("input"), { type });
    trial.value = value.trim();
    return trial.value || value === "" ? trial.value : undefined;
  }

  function set(number: number, value: string): void {
    const input = tree.byNumber(number) as HTMLInputElement;
    input.value = value;
    for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }

  /** How many line breaks a field holds. */
  const breaks = (number: number) =>
    (controls.rawValue(tree.byNumber(number) ?? document.body, "input") ?? "").split("\n").length - 1;

  return {
    field,
    breaks,
    holds,
    accepted,
    set,
    focus: (number: number) => (tree.byNumber(number) as HTMLElement | undefined)?.focus({ preventScroll: true }),
  };
}
