import type { FieldKind } from "./kind.ts";
import { replaceText } from "./steps.ts";

export const textArea: FieldKind<HTMLTextAreaElement> = {
  matches: ({ tag }) => tag === "textarea",
  type: () => "input",
  value: (field) => field.value,
  hidesChildren: true,
  onReturn: "mayBreakLine",
  fill: replaceText,
};
