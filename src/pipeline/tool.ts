import { z } from "zod";
import type { Call } from "../api/call.ts";
import type { Session } from "../api/session.ts";
import type { Point } from "../base/geometry.ts";

export interface Picture {
  bytes: Uint8Array;
  format: "png" | "jpeg";
}

/** A tool's own result fields, and its image. */
export type Reply = { picture?: Picture } & Record<string, unknown>;

/** Something that an MCP client can read, for as long as the tool that brings it is offered. */
export interface Resource {
  uri: string;
  name: string;
  description: string;
  mimeType: string;
  /** MCP's `_meta`, on the listing and on the content. */
  meta?: Record<string, unknown>;
  read(session: Session, signal: AbortSignal): Promise<string | Picture>;
}

interface Declaration<Args> {
  name: string;
  description: string;
  /** MCP's `_meta`. */
  meta?: Record<string, unknown>;
  resources?: Resource[];
  /**
   * `look` changes nothing. `act` takes its turn at an instance's input, reports what it set off, and has `observe`
   * and `settle_ms`. `manage` changes something else, or sees to the turn itself.
   */
  kind: "look" | "act" | "manage";
  /** Keeps its calls out of the action log. */
  unlogged?: boolean;
  /** Whether it can end in key presses, after which an observation waits out a debounce. */
  types?(args: Args): boolean;
  /** Rules between arguments. Like `points`, it is applied before anything is done, in a batch too. */
  check?(args: Args): void;
  /** The points that must lie on the display. */
  points?(args: Args): Point[];
  /** How long the caller has asked it to wait. Past the usual limit of a call, that limit gives way. */
  waitsMs?(args: Args): number;
  /** Runs before the instance is looked for. */
  prepare?(args: Args, call: Call): Promise<void>;
  run(args: Args, call: Call): Promise<Reply>;
}

export type Args = Record<string, unknown>;
export type Tool = Declaration<Args> & { input: z.ZodObject };

export const instance = z.int().optional();
export const observe = z.enum(["none", "changes", "screenshot", "parse"]).default("none");
export type Observe = z.output<typeof observe>;
export const pixel = z.number().transform(Math.round);

const BUTTONS = ["left", "middle", "right"];
export const button = z
  .preprocess(
    (value) => (typeof value === "string" && BUTTONS.indexOf(value.toLowerCase()) + 1) || value,
    z.literal([1, 2, 3], "must be 1 (left), 2 (middle) or 3 (right)"),
  )
  .default(1);

/** The one declaration of a tool, from which MCP, `batch` and the reference are made. */
export function defineTool<Shape extends z.ZodRawShape>(
  declaration: Declaration<z.output<z.ZodObject<Shape>>> & { input: Shape },
): Tool {
  const shared = declaration.kind === "act" ? { instance, observe, settle_ms: z.number().optional() } : {};
  return { ...declaration, input: z.object({ ...declaration.input, ...shared }) } as Tool;
}
