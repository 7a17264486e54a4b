import type { Controls } from "./controls.ts";
import type { Names } from "./names.ts";
import type { Scanner } from "./scan.ts";
import type { Sight } from "./sight.ts";
import type { Tree } from "./tree.ts";

export type FieldKind = "line" | "lines" | "toggle" | "radio" | "menu" | "list" | "widget" | "set" | "steps";

/** Reads form fields, and sets those that no keys can set in every locale. */
export function pageFields(tree: Tree, sight: Sight, names: Names, controls: Controls, scanner: Scanner) {
  const SET_DIRECTLY = /^(date|time|month|week|datetime-local|color|range)$/;
  const typeOf = (element: Element) => controls.declaredType(element) ?? scanner.seenAs(element)?.type ?? "text";

  function kindOf(element: Element): FieldKind | undefined {
    const type = typeOf(element);
    if (element instanceof HTMLInputElement && SET_DIRECTLY.test(element.type)) return "set";
    if (element instanceof HTMLSelectElement) return controls.isListBox(element) ? "list" : "menu";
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
    return {
      kind: kindOf(element),
      inputType: element instanceof HTMLInputElement ? element.type : type,
      label: naming ? undefined : label,
      readOnly: (element as HTMLInputElement).readOnly === true || element.ariaReadOnly === "true",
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

  /** The option with this text: exactly, else whatever the case, else by value, else the only one that contains it. */
  function option(number: number, wanted: string) {
    const element = tree.byNumber(number);
    const native = element instanceof HTMLSelectElement;
    const all = native
      ? [...element.options].filter((one) => getComputedStyle(one).display !== "none")
      : tree.select("[role=option]").filter((one) => sight.rendered(one));
    const textOf = (one: Element) => (one instanceof HTMLOptionElement ? names.tidy(one.label) : names.textIn(one));
    const folded = scanner.fold(wanted);
    const partial = folded ? all.filter((one) => scanner.fold(textOf(one)).includes(folded)) : [];
    const match =
      all.find((one) => textOf(one) === wanted) ??
      all.find((one) => scanner.fold(textOf(one)) === folded) ??
      all.find((one) => (one as HTMLOptionElement).value === wanted) ??
      (partial.length === 1 ? partial[0] : undefined);
    if (!match)
      return { options: (partial.length ? partial : all).slice(0, 40).map((one) => names.shorten(textOf(one), 80)) };
    const position = all.filter((one) => !controls.isDisabled(one)).indexOf(match);
    return { number: tree.numberOf(match), text: textOf(match), position };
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

  return {
    field,
    holds,
    option,
    accepted,
    set,
    focus: (number: number) => (tree.byNumber(number) as HTMLElement | undefined)?.focus({ preventScroll: true }),
    submitForm(number: number): boolean {
      const { form } = tree.byNumber(number) as HTMLInputElement;
      form?.requestSubmit();
      return Boolean(form);
    },
  };
}
