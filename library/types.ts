/// <reference lib="esnext.disposable" />
// The library's types. The build replaces the import below with what it stands for.
import type { settings, tools } from "./declared.ts";

type Tools = typeof tools;
type Flat<T> = { [Key in keyof T]: T[Key] } & {};

export type ToolName = keyof Tools;

/** One step of a `batch`. */
export type Step = { [Name in ToolName]: { tool: Name; args?: Tools[Name]["input"] } }[ToolName];

export type Input<Name extends ToolName> = Name extends "batch"
  ? Flat<Omit<Tools[Name]["input"], "steps"> & { steps: Step[] }>
  : Tools[Name]["input"];

export interface Image {
  /** The bytes of a PNG or JPEG file. */
  image: Uint8Array;
  image_format: "png" | "jpeg";
}

type WithImage<Fields> = Fields extends { picture: object }
  ? Omit<Fields, "picture"> & Image
  : "picture" extends keyof Fields
    ? Omit<Fields, "picture"> & Partial<Image>
    : Fields;

type AnyKey<Union> = Union extends unknown ? keyof Union : never;
type ValueAt<Union, Key> = Union extends unknown ? Union[Key & keyof Union] : never;

/** A tool whose fields depend on its action has them all, as optional ones. */
type Merged<Union> = Pick<Union, keyof Union> & { [Key in Exclude<AnyKey<Union>, keyof Union>]?: ValueAt<Union, Key> };

type Envelope<Name extends ToolName> = {
  ok: true;
  action: string;
  instance: "instance" extends keyof Tools[Name]["input"] ? number : number | null;
  display: string | null;
  warnings?: string[];
};

export type Output<Name extends ToolName> = Flat<
  Envelope<Name> & WithImage<Omit<Merged<Tools[Name]["output"]>, keyof Envelope<Name>>>
>;

export type ScreenElement = Exclude<Output<"parse_screen">["elements"][number], string>;

/** Without `compact`, its elements are objects. */
type ParseScreen = (
  args?: Input<"parse_screen"> & { compact?: false },
  options?: CallOptions,
) => Promise<Flat<Omit<Output<"parse_screen">, "elements"> & { elements: ScreenElement[] }>>;

export interface CallOptions {
  /** Cancels the call, which then rejects with the signal's reason. */
  signal?: typeof globalThis extends { AbortSignal: { prototype: infer Signal } } ? Signal : never;
}

/** A tool's method. */
export type Method<Name extends ToolName> = (Name extends "parse_screen" ? ParseScreen : unknown) & Call<Name>;

type Call<Name extends ToolName> =
  Record<never, never> extends Input<Name>
    ? (args?: Input<Name>, options?: CallOptions) => Promise<Output<Name>>
    : (args: Input<Name>, options?: CallOptions) => Promise<Output<Name>>;

/** Each tool is a method, under its own name. */
export interface Glovebox extends Methods, AsyncDisposable {
  /** Ends the server, and the instances that it launched unless `cleanup_on_exit` is off. */
  close(): Promise<void>;
}

/** The build writes this out too, with each tool's description. */
type Methods = { [Name in ToolName]: Method<Name> };

/** Any of glovebox's settings, by its name in `config.json`. */
export type ConnectOptions = typeof settings & {
  /** The server's environment, in place of this process's. */
  env?: Record<string, string | undefined>;
  /** A glovebox executable to run in place of the package's own. */
  executable?: string;
};

export type ErrorCode = "usage" | "not-found" | "refused" | "backend";

/** What every failure throws. */
export declare class GloveboxError extends Error {
  private constructor();
  readonly code: ErrorCode;
  /** The call or command that unblocks. */
  readonly fix: string;
  /** The result's other fields, such as `candidates`. */
  readonly details: Record<string, unknown>;
  /** The picture that came with the failure, as a PNG or JPEG file. */
  readonly image?: Uint8Array;
}

/** Starts a glovebox server for this program alone. */
export declare function connect(options?: ConnectOptions): Promise<Glovebox>;
