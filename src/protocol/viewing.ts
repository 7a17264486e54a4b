import type { Box, Point } from "../base/geometry.ts";
import type { Chord, Size } from "./desktop.ts";
import type { Nothing } from "./link.ts";
import type { Step } from "./steps.ts";

/** What a person does in the live view. Keys go down and up at once, so only a button can stay down. */
export type Gesture =
  | { kind: "move"; point: Point }
  | { kind: "button"; point: Point; button: number; down: boolean; modifiers: Chord }
  | { kind: "wheel"; point: Point; button: number; notches: number; modifiers: Chord }
  | { kind: "keys"; chords: Chord[] }
  | { kind: "paste"; text: string; chord: Chord };

/** Who has an instance's input: `you` is the connection that asks. */
export type Holder = "agent" | "you" | "person";

/** What is new since a connection last asked. `bytes` holds a PNG for each patch, one after the other. */
export interface Update extends Size {
  holder: Holder;
  pointer?: Point;
  steps: Step[];
  patches: { box: Box; length: number }[];
  bytes?: Uint8Array;
}

export interface ViewingApi {
  /** Waits for news, or with `waitMs` answers after so long without any. With `watchOnly`, no pixels come while a person has control. */
  watch(params: { watchOnly: boolean; waitMs?: number }): Update;
  /** Control lasts until `giveBack`, or until the connection closes. */
  takeControl(params: Nothing): Nothing;
  giveBack(params: Nothing): Nothing;
  gesture(params: Gesture): Nothing;
}
