// What the guest's methods on windows, input and browsers take and return.

import * as z from "zod/mini";
import type { Point } from "../base/geometry.ts";
import { box, bytes, count, size, warnings } from "./shapes.ts";

export type Size = z.infer<typeof size>;

/** A window's client area, without its frame. */
export const windowInfo = z.object({
  id: z.int(),
  title: z.string(),
  x: z.int(),
  y: z.int(),
  ...size.shape,
  pid: z.nullable(z.int()),
  class: z.string(),
  states: z.array(z.string()),
  workspace: z.int(),
});
export type WindowInfo = z.infer<typeof windowInfo>;

export const launched = z.object({ pid: z.int(), window: z.nullable(windowInfo), warnings });
export type Launched = z.infer<typeof launched>;

export const stagedFile = z.object({
  name: z.string(),
  bytes: count,
  modifiedMs: z.number(),
  is_dir: z.boolean(),
  partial: z.boolean(),
});
export type StagedFile = z.infer<typeof stagedFile>;

/** A file that was just written to the staging folder. */
export const savedFile = z.object({ name: z.string().check(z.regex(/^[^/.][^/]*$/)), size: count });
export type SavedFile = z.infer<typeof savedFile>;

/** Keysyms that go down in order and come up in reverse. */
export type Chord = number[];

export interface Drag {
  from: Point;
  /** The points that it passes on the way. */
  via?: Point[];
  to: Point;
  button: number;
  steps: number;
  modifiers?: Chord;
}

export const acted = z.object({ warnings });
export type Acted = z.infer<typeof acted>;

/** `window` is the title of the window that had the focus. */
export const typed = z.object({ window: z.nullable(z.string()), warnings });
export type Typed = z.infer<typeof typed>;

export const WINDOW_ACTIONS = [
  "focus",
  "move",
  "maximize",
  "fullscreen",
  "minimize",
  "restore",
  "close",
  "kill",
  "to_workspace",
  "show_workspace",
] as const;

export interface WindowChange {
  action: (typeof WINDOW_ACTIONS)[number];
  id: number;
  x?: number;
  y?: number;
  width?: number;
  height?: number;
  workspace?: number;
}

export const BROWSER_ACTIONS = [
  "navigate",
  "back",
  "reload",
  "text",
  "eval",
  "tabs",
  "switch_tab",
  "close_tab",
  "dialog",
  "forward",
  "new_tab",
  "pdf",
] as const;

export interface BrowserRequest {
  action: (typeof BROWSER_ACTIONS)[number];
  url: string;
  tab?: number;
  js: string;
  accept: boolean;
  text: string;
  /** The instance has secrets, so no file is named after a title, which may hold one. */
  masked?: boolean;
}

const tabInfo = z.object({ tab: z.int(), url: z.string(), title: z.string() });
export type TabInfo = z.infer<typeof tabInfo>;

export const browserReply = z.partial(
  z.extend(tabInfo, {
    /** The HTTP status of the page that was loaded. */
    status: z.int(),
    detail: z.string(),
    /** The page's text, or a script's result as JSON. */
    content: z.string(),
    saved: savedFile,
    tabs: z.array(z.extend(tabInfo, { active: z.boolean() })),
    warnings,
  }),
);
export type BrowserReply = z.infer<typeof browserReply>;

/** How a label chose among namesakes: by the text of a container, by counting, or else not at all. */
export interface Succession {
  within?: string;
  counted?: boolean;
}

/** An element to find again. `name` is what an error calls it. */
export interface Target {
  key: string;
  name: string;
  /** Set where a page's element was named by its label, so that one which replaces it will do. */
  succession?: Succession;
  /** The words that named a text by a part of it. The pointer goes to those. */
  words?: string;
}

export interface Filling {
  value: string;
  submit: boolean;
  commit: boolean;
  /** A part of an option's text chooses nothing. */
  exact?: boolean;
  /** The name of the secret that `value` is. */
  secret?: string;
}

export const filled = z.object({
  /** The keys of all the fields that a secret was typed into. */
  fields: z.optional(z.array(z.string())),
  label: z.optional(z.string()),
  /** Null where the field cannot be read. */
  verified: z.nullable(z.boolean()),
  /** Never a password. */
  value: z.optional(z.string()),
  /** An option was chosen by a part of its text. */
  match: z.optional(z.literal("partial")),
  submitted: z.optional(z.boolean()),
  ...typed.shape,
});
export type Filled = z.infer<typeof filled>;

export const dialog = z.object({ type: z.string(), message: z.string() });
export type Dialog = z.infer<typeof dialog>;

/** Something that an agent should hear of without asking. */
export const desktopEvent = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("window"), id: z.int(), title: z.string() }),
  z.object({ kind: z.literal("navigation"), url: z.string(), title: z.string() }),
  z.object({ kind: z.literal("download"), name: z.string(), state: z.enum(["started", "completed", "failed"]) }),
  z.object({ kind: z.literal("tab"), tab: z.int(), url: z.string() }),
]);
export type DesktopEvent = z.infer<typeof desktopEvent>;

/** The pixels of `boxes`, one after the other, packed by `packRuns`. */
export const damage = z.extend(size, {
  boxes: z.array(box),
  bytes: z.optional(bytes),
  /** How many further parts of this change wait to be asked for. */
  more: z.optional(count),
  /** The display was resized before this part was read. */
  stale: z.optional(z.boolean()),
});
export type Damage = z.infer<typeof damage>;

/** A change is sent in parts, cut at the multiples of this many rows. */
export const PART_ROWS = 128;
