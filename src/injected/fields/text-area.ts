import type { FieldKind } from "./kind.ts";
import { replaceText } from "./steps.ts";

export const textArea: FieldKind<HTMLTextAreaElement> = {
  matches: (element) => element instanceof HTMLTextAreaElement,
  type: () => "input",
  value: (field) => field.value,
  hidesChildren: true,
  onReturn: "mayBreakLine",
  fill: replaceText,
};
