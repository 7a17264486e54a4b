import * as z from "zod/mini";
import { Failure, quote } from "../base/errors.ts";
import type { Box, Point } from "../base/geometry.ts";
import { type Chord, type Size, stagedFile } from "./desktop.ts";
import type { Nothing } from "./link.ts";
import { bytes, count } from "./shapes.ts";
import type { Heard, ListenRequest } from "./sound/pcm.ts";
import type { Step } from "./steps.ts";

/** What a person does in the live view. Keys go down and up at once, so only a button can stay down. */
export type Gesture =
  | { kind: "move"; point: Point }
  | { kind: "button"; point: Point; button: number; down: boolean; modifiers: Chord }
  | { kind: "wheel"; point: Point; button: number; notches: number; modifiers: Chord }
  | { kind: "keys"; chords: Chord[] }
  /** `text` is what the person's own clipboard holds. */
  | { kind: "paste"; text: string; chord: Chord }
  /** They have turned to something else on their own machine, where they may copy. */
  | { kind: "away" };

/** Who has an instance's input: `you` is the connection that asks. */
export type Holder = "agent" | "you" | "person";

/** Each box now shows what the last picture had `by` pixels higher up. */
export interface Scrolled {
  by: number;
  boxes: Box[];
}

/** What is new since a connection last asked. `bytes` holds a PNG for each patch, one after the other. */
export interface Update extends Size {
  holder: Holder;
  pointer?: Point;
  steps: Step[];
  /** Comes before the patches. */
  scrolled?: Scrolled;
  patches: { box: Box; length: number }[];
  bytes?: Uint8Array;
}

export interface WatchRequest {
  /** No pixels come while a person has control, and secrets are masked. */
  watchOnly: boolean;
  /** Answers after so long without any news. */
  waitMs?: number;
  /** The viewer can apply `scrolled`. */
  scrolls?: boolean;
}

/** What an instance's tile says. */
export interface Status {
  holder: Holder;
  agent: "busy" | "idle" | "waiting";
  /** The active window's. */
  title: string;
  /** Why the agent waits for its person, in its own words. */
  reason?: string;
  /** The id of that request, which an answer names. */
  request?: string;
}

/** How an agent's request for its person ended. `left`: their page closed while it had control. */
export type Answer = "done" | "declined" | "left";

export const MAX_FILE_BYTES = 1_000_000_000;
export const FILE_PIECE_BYTES = 256 * 1024;
/** Leaves room in a name's 255 bytes for a number. */
const MAX_NAME_BYTES = 245;

/** The name of a file in the staging folder itself, and no path. */
export function requireFileName(name: string): string {
  if (/^\.{0,2}$|[/\0]/.test(name) || !name.isWellFormed())
    throw new Failure("usage", `${quote(name)} is not a file's name`, "Rename the file.");
  return name;
}

export function requireNewFileName(name: string): string {
  if (new TextEncoder().encode(name).length > MAX_NAME_BYTES || /\p{Cc}/u.test(name)) {
    const error = `the name ${quote(name)} is longer than ${MAX_NAME_BYTES} bytes, or has a control character`;
    throw new Failure("usage", error, "Rename the file.");
  }
  return requireFileName(name);
}

export const stagedList = z.object({ total: count, files: z.array(stagedFile) });
export type StagedList = z.infer<typeof stagedList>;
/** `size` and `modifiedMs` are the whole file's, so that its reader can tell when it changes. */
export const filePiece = z.object({ size: count, modifiedMs: z.number(), bytes: z.optional(bytes) });
export type FilePiece = z.infer<typeof filePiece>;

/** The staging folder, as the guest sees it. A dropped file is a draft, under a random name, until it is whole. */
export interface FileApi {
  listStaged(params: { limit: number }): StagedList;
  readStaged(params: { name: string; offset: number }): FilePiece;
  hashStaged(params: { name: string }): { sha256: string };
  appendToDraft(params: { draft: string; offset: number; bytes?: Uint8Array }): Nothing;
  /** Without `name`, deletes it. Returns the name that it got, and refuses one that has another hash. */
  finishDraft(params: { draft: string; name?: string; sha256?: string }): { name: string };
}

/** All but `watch` and `listen` is for a controlling page alone. */
export interface ViewingApi extends FileApi {
  /** Waits for news. With `afresh`, the viewer has forgotten all that it was sent. */
  watch(params: WatchRequest & { afresh?: boolean }): Update;
  /** Waits briefly for sound that this connection has not had. */
  listen(params: ListenRequest): Heard;
  /** A small PNG of the screen, unless that is still at the `known` version. */
  thumbnail(params: { known?: number }): { version: number; bytes?: Uint8Array };
  /** Waits until the status is not the `known` one. */
  status(params: { known?: Status }): Status;
  answer(params: { request: string; answer: "done" | "declined" }): Nothing;
  /**
   * Control lasts until `giveBack`, or until the connection closes, and its end answers `request`. After a gesture has
   * failed, it lets input go on.
   */
  takeControl(params: { request?: string }): Nothing;
  giveBack(params: Nothing): Nothing;
  gesture(params: Gesture): Nothing;
}
