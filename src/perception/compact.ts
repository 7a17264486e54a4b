import type { ScreenElement } from "../protocol/elements.ts";

/** An element as one line: `7 input Email = ana@example.com [focused] @640,400`. */
export function compactLine(element: ScreenElement): string {
  const { id, type, label, guessed, value, states, options, center, interactive } = element;
  const isClickable = interactive && (type === "text" || type === "image");
  const flags = [guessed && "guessed", ...(states ?? []), isClickable && "clickable"].filter(Boolean);
  const parts = [
    id,
    type,
    label,
    value && `= ${value}`,
    options && `(${options.join("|")})`,
    flags.length && `[${flags}]`,
  ];
  return [...parts.filter(Boolean), `@${center}`].join(" ");
}
