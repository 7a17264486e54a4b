import { elementByNumber, numberOf } from "../dom/numbers.ts";
import type { FieldKind } from "./kind.ts";

/** It is set by `upload_file`, not by `fill`. */
export const fileInput: FieldKind<HTMLInputElement> = {
  matches: ({ inputType }) => inputType === "file",
  type: () => "button",
  value: (field) => [...(field.files ?? [])].map(({ name }) => name).join(", "),
};

/** The file input that an element is, or is the label of. */
export function fileInputOf(number: number): { number: number; disabled: boolean } | undefined {
  const element = elementByNumber(number);
  const input = element?.closest("label")?.control ?? element;
  return input instanceof HTMLInputElement && input.type === "file"
    ? { number: numberOf(input), disabled: input.matches(":disabled") }
    : undefined;
}
