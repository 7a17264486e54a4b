import { z } from "zod";
import type { Activity } from "../protocol/desk/activity.ts";
import type { NetworkState } from "../protocol/network.ts";
import type { Step } from "../protocol/steps.ts";
import type { StagedList, Status, Update } from "../protocol/viewing.ts";

export const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

const point = z.tuple([z.int().min(0).max(32_767), z.int().min(0).max(32_767)]);
const chord = z.array(z.int().min(1).max(0x110ffff)).max(5);
const gesture = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("move"), point }),
  z.object({ kind: z.literal("button"), point, button: z.int().min(1).max(3), down: z.boolean(), modifiers: chord }),
  z.object({
    kind: z.literal("wheel"),
    point,
    button: z.int().min(4).max(7),
    notches: z.int().min(1).max(20),
    modifiers: chord,
  }),
  z.object({ kind: z.literal("keys"), chords: z.array(chord).max(20_000) }),
  z.object({ kind: z.literal("paste"), text: z.string(), chord }),
  z.object({ kind: z.literal("away") }),
]);

const run = z.string();
/** A message that has one gets a `reply`. */
const id = z.int().optional();
const name = z.string().max(1000);
/** The agent's request that the page shows. */
const request = z.string().max(100);
export const pageMessage = z.discriminatedUnion("type", [
  /** A new `showing` says that the page has dropped the picture, and needs all of it. */
  z.object({ type: z.literal("next"), run, showing: z.int().optional() }),
  z.object({ type: z.literal("takeControl"), run, id, request: request.optional() }),
  z.object({ type: z.enum(["giveBack", "listFiles", "listen"]), run, id }),
  z.object({ type: z.literal("thumbnail"), run, id, known: z.int().optional() }),
  z.object({ type: z.literal("answer"), run, request, answer: z.enum(["done", "declined"]) }),
  z.object({ type: z.literal("download"), run, id, name }),
  z.object({ type: z.literal("upload"), run, id, name, size: z.int().min(0) }),
  z.object({ type: z.literal("nextActivity"), run, since: z.int().min(0).optional() }),
  z.object({ type: z.literal("cable"), run, pulled: z.boolean() }),
  z.object({ type: z.literal("gesture"), run, gesture }),
  z.object({ type: z.enum(["allow", "deny"]), run, host: z.string().max(300) }),
]);
export type PageMessage = z.output<typeof pageMessage>;

/** What each request is answered with. A thumbnail's PNG is its reply's raw bytes. */
export interface Replies {
  takeControl: object;
  giveBack: object;
  listFiles: StagedList;
  /** The sound is the reply's raw bytes. */
  listen: object;
  thumbnail: { version: number };
  /** `path` serves the one transfer. */
  download: { path: string };
  upload: { path: string };
}

export interface ListedInstance {
  instance: number;
  run: string;
  name: string;
  command: string;
  isolation: string;
  sound?: boolean;
  /** Both are for the controlling page alone. */
  watchPath?: string;
  network?: NetworkState;
}

/** Each is one packet of protocol/framing.ts. An update's pictures are its raw bytes. */
export type ServerMessage =
  | { type: "instances"; controls: boolean; instances: ListedInstance[] }
  | ({ type: "update"; run: string; showing?: number } & Omit<Update, "bytes">)
  | ({ type: "activity"; run: string } & Activity)
  /** An update that failed. The page asks again later. */
  | { type: "stalled"; run: string; showing?: number; error: string }
  /** For the controlling page alone. */
  | { type: "status"; run: string; status: Status }
  | { type: "reply"; id: number; value?: object; error?: string }
  /** `lostInput` is the run that did not get a gesture, and takes no more until control is taken again. */
  | { type: "failure"; error: string; lostInput?: string };

/** The data inside a trace's document. */
export interface Replay {
  version: number;
  instance: number;
  steps: Step[];
}
