import type { ElementState, ElementType, Traits } from "../protocol/elements.ts";
import type { Names } from "./names.ts";
import type { Tree } from "./tree.ts";

export type Controls = ReturnType<typeof pageControls>;

/** Which elements are controls, and what state they are in. */
export function pageControls(tree: Tree, names: Names, probeEvent: string) {
  const MAX_VALUE = 300;
  const MAX_OPTIONS = 40;
  const ROLES: Record<string, ElementType> = {
    button: "button",
    link: "link",
    textbox: "input",
    searchbox: "input",
    spinbutton: "input",
    checkbox: "checkbox",
    switch: "checkbox",
    menuitemcheckbox: "checkbox",
    radio: "radio",
    menuitemradio: "radio",
    combobox: "select",
    slider: "slider",
    tab: "tab",
    option: "item",
    menuitem: "item",
    treeitem: "item",
  };
  const INPUTS: Record<string, ElementType> = {
    checkbox: "checkbox",
    radio: "radio",
    range: "slider",
    button: "button",
    submit: "button",
    reset: "button",
    image: "button",
    file: "button",
  };
  /** A field stays secret after its "show password" button is pressed. */
  const secrets = new WeakSet<Element>();

  const isListBox = (element: Element | null) =>
    element instanceof HTMLSelectElement && (element.multiple || element.size > 1);
  const isEditor = (element: Element) =>
    element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;

  /** The type that an element's tag or role declares. */
  function declaredType(element: Element): ElementType | undefined {
    const role = element.getAttribute("role")?.split(" ")[0] ?? "";
    if (element instanceof HTMLInputElement) return INPUTS[element.type] ?? "input";
    if (element instanceof HTMLSelectElement) return "select";
    if (element instanceof HTMLTextAreaElement || isEditor(element)) return "input";
    if (element instanceof HTMLOptionElement) return "item";
    if (Object.hasOwn(ROLES, role)) return ROLES[role];
    if (element.localName === "button" || element.localName === "summary") return "button";
    return element.localName === "a" && (element.hasAttribute("href") || element.hasAttribute("xlink:href"))
      ? "link"
      : undefined;
  }

  /** Asks the probe in the page's own world, where its listeners can be seen. */
  const listens = (element: Element) =>
    !element.dispatchEvent(new Event(probeEvent, { cancelable: true, composed: true }));

  function isSecret(element: Element): boolean {
    const masked = getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none";
    if (
      masked ||
      (element as HTMLInputElement).type === "password" ||
      /password/.test(element.getAttribute("autocomplete") ?? "")
    ) {
      secrets.add(element);
    }
    return secrets.has(element);
  }

  function isChecked(element: Element): boolean {
    return element instanceof HTMLInputElement
      ? element.checked
      : element.ariaChecked === "true" || element.ariaPressed === "true";
  }

  const isDisabled = (element: Element) =>
    element.matches(":disabled") ||
    element.closest('[aria-disabled="true"]') !== null ||
    (element.localName === "a" && element.classList.contains("disabled"));

  /** The whole value, a password's too: it must not leave the page unless `isSecret` says no. */
  function rawValue(element: Element, type: ElementType): string | undefined {
    if (type === "checkbox" || type === "radio") return String(isChecked(element));
    if (element instanceof HTMLSelectElement)
      return [...element.selectedOptions].map(({ label }) => names.tidy(label)).join(", ");
    if (element instanceof HTMLInputElement && element.type === "file")
      return [...(element.files ?? [])].map(({ name }) => name).join(", ");
    if (type !== "input" && type !== "slider" && type !== "select") return undefined;
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
    if (type === "slider") return element.ariaValueNow ?? undefined;
    return type === "select"
      ? names.textIn(element)
      : (element.ariaValueNow ?? (element as HTMLElement).innerText.replace(/\n$/, "").replaceAll("\u00a0", " "));
  }

  function traitsOf(element: Element, type: ElementType): Traits {
    const isField =
      /^(input|select|slider)$/.test(type) ||
      (element instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(element.type));
    const { label, naming, hints } = names.nameOf(element, isField);
    const flags: Partial<Record<ElementState, boolean>> = {
      checked: isChecked(element),
      disabled: isDisabled(element),
      focused: tree.focused() === element,
      expanded: element.ariaExpanded === "true" || (element.localName === "summary" && element.matches("[open] > *")),
      selected:
        element.ariaSelected === "true" ||
        (element instanceof HTMLOptionElement && element.selected) ||
        /^(page|true)$/.test(element.ariaCurrent ?? ""),
    };
    const states = (Object.keys(flags) as ElementState[]).filter((state) => flags[state]);
    const hidden = type === "checkbox" || type === "radio" || (type === "input" && isSecret(element));
    const value = hidden ? undefined : rawValue(element, type);
    const all = element instanceof HTMLSelectElement && !isListBox(element) ? element.options : undefined;
    const options =
      all &&
      Array.from({ length: Math.min(all.length, MAX_OPTIONS) }, (_, at) =>
        names.shorten(names.tidy(all[at]?.label), 80),
      );
    if (all && all.length > MAX_OPTIONS) options?.push(`… ${all.length - MAX_OPTIONS} more`);
    const wordless = naming === "guess" && !isField && type !== "checkbox" && type !== "radio";
    return {
      type: wordless && /^(item|text)$/.test(type) ? "icon" : type,
      label: label || (wordless ? "icon" : ""),
      naming,
      hints: hints.length ? hints : undefined,
      value: value === undefined ? undefined : names.shorten(value, MAX_VALUE),
      states: states.length ? states : undefined,
      options,
    };
  }

  return { declaredType, listens, isListBox, isSecret, isDisabled, rawValue, traitsOf };
}
