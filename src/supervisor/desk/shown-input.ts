// Decides what viewers may learn of an agent's input. Particular keys are shown only where they are known to be no password.
import type { Point } from "../../base/geometry.ts";
import { namesSecret } from "../../perception/labels.ts";
import type { AgentInput } from "../../protocol/desk/activity.ts";
import type { Chord } from "../../protocol/desktop.ts";
import type { FoundElement } from "../../protocol/elements.ts";
import { KEYSYM } from "../../protocol/keysyms.ts";
import type { GuestParams, GuestReply, MethodWith } from "../../protocol/methods.ts";

const MAX_KEYS = 60;
/** Terminals and editors that a page draws itself take their keys through a field of about one character's size. */
const MIN_FIELD_WIDTH = 32;
const TYPING: AgentInput = { kind: "typing" };

type Action = MethodWith<"takesTurn">;
/** An action that has succeeded. */
export type Done = { [Name in Action]: { method: Name; params: GuestParams<Name>; reply: GuestReply<Name> } }[Action];
type Field = Pick<FoundElement, "type" | "label" | "box" | "value">;

const between = (keysym: number, first: number, last: number) => keysym >= first && keysym <= last;
const isShift = (keysym: number) => between(keysym, KEYSYM.Shift_L, KEYSYM.Shift_L + 1);
/** Control, and then Meta, Alt and Super, on either side. */
const isCommandModifier = (keysym: number) => between(keysym, 0xffe3, 0xffe4) || between(keysym, 0xffe7, 0xffec);
/** BackSpace to Escape, Home to End with the arrows, the function keys, and Delete. The keypad's keys write. */
const writesNothing = (keysym: number) =>
  between(keysym, 0xff08, 0xff1b) ||
  between(keysym, 0xff50, 0xff57) ||
  between(keysym, 0xffbe, 0xffe0) ||
  keysym === 0xffff;

/** As in the action log: single keys can spell a password, so only shortcuts and keys that write nothing are named. */
function isNamed(chord: Chord): boolean {
  const [first = 0, ...others] = chord.filter((keysym) => !isShift(keysym));
  const written = others.filter((keysym) => !isCommandModifier(keysym));
  return isCommandModifier(first) ? written.length <= 1 : others.length === 0 && writesNothing(first);
}

/** Each run of keys that write becomes one `typing`. */
export function shownChords(chords: Chord[]): AgentInput[] {
  const inputs: AgentInput[] = [];
  for (const chord of chords) {
    const last = inputs.at(-1);
    if (!isNamed(chord)) {
      if (last !== TYPING) inputs.push(TYPING);
    } else if (last?.kind !== "keys") inputs.push({ kind: "keys", chords: [chord] });
    else if (last.chords.length < MAX_KEYS) last.chords.push(chord);
  }
  return inputs;
}

/** A text's keys are shown once an ordinary field shows that text. A password field lists no value, and a terminal is no field. */
export function shownText(text: string, field: Field | undefined): AgentInput {
  const isOrdinary = field?.type === "input" && field.box[2] >= MIN_FIELD_WIDTH && !namesSecret(field.label);
  return isOrdinary && text && field.value?.includes(text)
    ? { kind: "text", text: [...text.slice(0, 2 * MAX_KEYS)].slice(0, MAX_KEYS).join("") }
    : TYPING;
}

const pointer = (path: Point[], button?: number, clicks?: number): AgentInput[] => [
  { kind: "pointer", path, button, clicks },
];

/** `filled` is the element of a `fill`. What `type` has typed is for the caller to look for. */
export function shownInput({ method, params, reply }: Done, filled?: Omit<Field, "value">): AgentInput[] {
  switch (method) {
    case "click":
      return pointer([params.point], params.button, params.count);
    case "clickElement":
      return pointer([reply.center], params.button, params.count);
    case "move":
      return pointer([params.point]);
    case "hoverElement":
      return pointer([reply.center]);
    case "leftButton":
      return params.down ? pointer([params.point], 1, 1) : pointer([params.point]);
    case "drag":
      return pointer([reply.from, reply.to], params.button);
    case "scroll":
      return [...(params.point ? pointer([params.point]) : []), { kind: "wheel" }];
    case "press":
      return shownChords(params.chords);
    case "fill": {
      // Other fields are set by clicks and keys of the guest's choosing.
      if (filled && filled.type !== "input") return [];
      const isSecret = params.secret !== undefined || namesSecret(reply.label ?? "");
      return [isSecret ? TYPING : shownText(params.value, filled && { ...filled, value: reply.value })];
    }
    default:
      return [];
  }
}
