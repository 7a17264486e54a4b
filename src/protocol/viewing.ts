import type { Box, Point } from "../base/geometry.ts";
import type { Chord, Size } from "./desktop.ts";
import type { Nothing } from "./link.ts";
import type { Report, Step } from "./steps.ts";

/** What a person does in the live view. Keys go down and up at once, so only a button can stay down. */
export type Gesture =
  | { kind: "move"; point: Point }
  | { kind: "button"; point: Point; button: number; down: boolean; modifiers: Chord }
  | { kind: "wheel"; point: Point; button: number; notches: number; modifiers: Chord }
  | { kind: "keys"; chords: Chord[] }
  | { kind: "paste"; text: string; chord: Chord };

/** What a guest does for the live view. */
export interface PersonApi {
  /** Waits until something has been drawn since the last answer. */
  drawn(params: Nothing): { pointer: Point };
  gesture(params: Gesture): Nothing;
  /** Releases every button and key, and takes what the person pasted off the clipboard. */
  letGo(params: Nothing): Nothing;
}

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
  /** Adds a call to the action log. With `traceBytes`, the most that the screens may take, it keeps the screen too. */
  record(params: Report & { traceBytes?: number }): { warnings: string[] };
  /** Fails while a person has control. For the tools that need nothing else of the supervisor. */
  admit(params: Nothing): Nothing;
  /** Waits for news. With `watchOnly`, no pixels come while a person has control. */
  watch(params: { watchOnly: boolean }): Update;
  /** Control lasts until `giveBack`, or until the connection closes. */
  takeControl(params: Nothing): Nothing;
  giveBack(params: Nothing): Nothing;
  gesture(params: Gesture): Nothing;
}
