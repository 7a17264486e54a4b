import { z } from "zod";
import type { NetworkState } from "../protocol/network.ts";
import type { Step } from "../protocol/steps.ts";
import type { Update } from "../protocol/viewing.ts";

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
]);

const run = z.string();
export const pageMessage = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["next", "takeControl", "giveBack"]), run }),
  z.object({ type: z.literal("gesture"), run, gesture }),
  z.object({ type: z.enum(["allow", "deny"]), run, host: z.string().max(300) }),
]);
export type PageMessage = z.output<typeof pageMessage>;

export interface ListedInstance {
  instance: number;
  run: string;
  name: string;
  command: string;
  isolation: string;
  /** Both are for the controlling page alone. */
  watchPath?: string;
  network?: NetworkState;
}

/** Each is one packet of protocol/framing.ts. An update's pictures are its raw bytes. */
export type ServerMessage =
  | { type: "instances"; controls: boolean; instances: ListedInstance[] }
  | ({ type: "update"; run: string } & Omit<Update, "bytes">)
  /** An update that failed. The page asks again later. */
  | { type: "stalled"; run: string; error: string }
  | { type: "failure"; error: string };

/** The data inside a trace's document. */
export interface Replay {
  version: number;
  instance: number;
  steps: Step[];
}
