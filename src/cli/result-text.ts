import { compactLine } from "../perception/compact.ts";
import type { ScreenElement } from "../protocol/elements.ts";

/** Said elsewhere, or known to whoever typed the command. */
const ENVELOPE = ["ok", "action", "warnings", "code", "error", "fix"];

const isNested = (value: unknown): value is object =>
  typeof value === "object" &&
  value !== null &&
  !(Array.isArray(value) && value.every((item) => typeof item === "number"));

const isElement = (value: object): value is ScreenElement =>
  ["id", "type", "label", "center"].every((key) => key in value);

const indent = (lines: string[], first = "  ") => lines.map((line, index) => (index ? "  " : first) + line);

function linesOf(value: unknown): string[] {
  if (!isNested(value)) return String(value).split("\n");
  if (isElement(value)) return [compactLine(value)];
  if (Array.isArray(value))
    return value.map(linesOf).flatMap((lines) => (lines.length > 1 ? indent(lines, "- ") : lines));
  return Object.entries(value).flatMap(([name, field]) => {
    const lines = field === undefined || field === null || field.length === 0 ? [] : linesOf(field);
    if (lines.length === 0) return [];
    return lines.length === 1 && !isNested(field) ? [`${name}: ${lines[0]}`] : [`${name}:`, ...indent(lines)];
  });
}

/** A tool's result for people: one field a line, and one line an element. */
export function describeResult(body: Record<string, unknown>): string {
  const hidden = body.ok ? ENVELOPE : [...ENVELOPE, "instance", "display"];
  return linesOf(Object.fromEntries(Object.entries(body).filter(([name]) => !hidden.includes(name)))).join("\n");
}
