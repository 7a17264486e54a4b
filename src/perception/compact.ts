import type { ScreenElement } from "../protocol/elements.ts";

/** An element as one line: `7 input Email = ana@example.com [focused] @640,400`. */
export function compactLine({ id, type, label, value, states, options, center, interactive }: ScreenElement): string {
  const flags = [...(states ?? []), ...(interactive && (type === "text" || type === "image") ? ["clickable"] : [])];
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
