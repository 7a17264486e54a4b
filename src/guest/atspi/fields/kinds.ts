import type { Accessible } from "../tree.ts";
import { checkbox } from "./checkbox.ts";
import { comboBox } from "./combo-box.ts";
import { documentCell } from "./document-cell.ts";
import { editableCombo } from "./editable-combo.ts";
import { formulaBar } from "./formula-bar.ts";
import type { NativeFieldKind } from "./kind.ts";
import { slider } from "./slider.ts";
import { spinButton } from "./spin-button.ts";
import { textField } from "./text-field.ts";
import { webDate } from "./web-date.ts";
import { webSelect } from "./web-select.ts";

/** A node is of the first kind that matches it, so a special kind goes before a general one. */
const KINDS: NativeFieldKind[] = [
  webDate,
  spinButton,
  editableCombo,
  textField,
  checkbox,
  webSelect,
  comboBox,
  slider,
  formulaBar,
  documentCell,
];

export const nativeKindOf = (node: Accessible): NativeFieldKind | undefined => KINDS.find((kind) => kind.matches(node));
