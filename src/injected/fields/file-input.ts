import { elementByNumber, numberOf } from "../dom/numbers.ts";
import type { FieldKind } from "./kind.ts";

const namesIn = (input: HTMLInputElement) => [...(input.files ?? [])].map(({ name }) => name);

/** It is set by `upload_file`, not by `fill`. */
export const fileInput: FieldKind<HTMLInputElement> = {
  matches: ({ inputType }) => inputType === "file",
  type: () => "button",
  value: (field) => namesIn(field).join(", "),
};

export interface FileInput {
  number: number;
  disabled: boolean;
  multiple: boolean;
  /** The names of the files that it has. */
  held: string[];
}

function describe(input: unknown): FileInput | undefined {
  if (!(input instanceof HTMLInputElement) || input.type !== "file") return undefined;
  const { multiple } = input;
  return { number: numberOf(input), disabled: input.matches(":disabled"), multiple, held: namesIn(input) };
}

/** The file input that an element is, or is the label of. */
export function fileInputOf(number: number): FileInput | undefined {
  const element = elementByNumber(number);
  return describe(element?.closest("label")?.control ?? element);
}

let clicked: FileInput | undefined;

function noteClick(event: Event): void {
  clicked = describe(event.composedPath()[0]) ?? clicked;
}

/** From now on, notes the file input that is clicked. A button opens a chooser by clicking one in its script. */
export function watchFileInputs(): void {
  clicked = undefined;
  addEventListener("click", noteClick, true);
}

/** Undefined also for an input that is not in the document, whose clicks cannot be heard. */
export function clickedFileInput(): FileInput | undefined {
  removeEventListener("click", noteClick, true);
  return clicked;
}
