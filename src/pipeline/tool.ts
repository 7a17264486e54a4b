import { z } from "zod";
import type { Api } from "../api/api.ts";
import type { Call } from "../api/call.ts";
import type { Picture } from "../api/screen/capture.ts";
import { Failure } from "../base/errors.ts";
import type { Point } from "../base/geometry.ts";

export type Args = Record<string, unknown>;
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
  read(signal: AbortSignal): Promise<string | Picture>;
}

/** For a tool that runs other tools. */
export interface Context {
  call: Call;
  tools: Tool[];
}

interface Declaration<Name extends string, Input, Output extends Reply> {
  name: Name;
  description: string;
  /** MCP's `_meta`. */
  meta?: Record<string, unknown>;
  resources?: Resource[];
  /** It changes nothing. */
  readOnly?: boolean;
  /** Keeps its calls out of the action log. */
  unlogged?: boolean;
  /** It cannot be a step of a batch. */
  unbatchable?: boolean;
  /** The parameters that the command line takes bare, in order. By default, the required ones. */
  positionals?: string[];
  /** Tools for like work. An argument that only they have is refused, where any other unknown one is ignored. */
  siblings?: Tool[];
  /** Values of its siblings' parameters that say what it does anyway. */
  implies?: Args;
  /** Rules between arguments. Like `points`, it is applied before anything is done, in a batch too. */
  check?(args: Input): void;
  /** The points that must lie on the display. */
  points?(args: Input): Point[];
  /** How long the caller has asked it to wait. Past the usual limit of a call, that limit gives way. */
  waitsMs?(args: Input): number;
  /** Runs before the instance is looked for. */
  prepare?(args: Input, api: Api, context: Context): Promise<void> | undefined;
  run(args: Input, api: Api, context: Context): Promise<Output>;
}

/** Without type arguments, any tool. */
export interface Tool<
  Name extends string = string,
  Schema extends z.ZodObject = z.ZodObject,
  Output extends Reply = Reply,
> extends Declaration<Name, z.output<Schema>, Output> {
  input: Schema;
}

/** The arguments as a caller writes them, before defaults. */
export type InputOf<One extends Tool> = z.input<One["input"]>;
export type OutputOf<One extends Tool> = Awaited<ReturnType<One["run"]>>;

/** For a tool's `check` that has many rules. */
export function refuseIf(broken: unknown, error: string, fix: string): void {
  if (broken) throw new Failure("usage", error, fix);
}

/** The one declaration of a tool, from which MCP, the command line, `batch` and the reference are made. */
export function defineTool<const Name extends string, Shape extends z.ZodRawShape, Output extends Reply>(
  declaration: Declaration<Name, z.output<z.ZodObject<Shape>>, Output> & { input: Shape },
): Tool<Name, z.ZodObject<Shape>, Output> {
  return { ...declaration, input: z.object(declaration.input) };
}
