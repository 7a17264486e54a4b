import { requireOneLine } from "../../base/field-values.ts";
import { isInputButton } from "../names/name.ts";
import type { FieldKind } from "./kind.ts";
import { replaceText } from "./steps.ts";

/** An `<input>` that takes a line of text. */
export const textInput: FieldKind<HTMLInputElement> = {
  matches: ({ tag }, element) => tag === "input" && !isInputButton(element),
  type: () => "input",
  value: (field) => field.value,
  onReturn: "submits",
  async *fill(field, request) {
    requireOneLine(request.name, request.value);
    return yield* replaceText(field, request);
  },
  warning: (field) =>
    field.ariaExpanded === "true" ? "Its list of suggestions is open, and none has been chosen." : undefined,
};
