import type { Box, Point } from "../base/geometry.ts";
import type { Scan } from "./elements.ts";
import type { Nothing } from "./link.ts";
import type { WorkspaceApi } from "./workspace.ts";

export interface Size {
  width: number;
  height: number;
}

/** A window's client area, without its frame. */
export interface WindowInfo extends Size {
  id: number;
  title: string;
  x: number;
  y: number;
  pid: number | null;
  class: string;
  states: string[];
  workspace: number;
}

export interface Launched {
  pid: number;
  window: WindowInfo | null;
  warnings: string[];
}

export interface StagedFile {
  name: string;
  bytes: number;
  modifiedMs: number;
  is_dir: boolean;
  partial: boolean;
}

/** Keysyms that go down in order and come up in reverse. */
export type Chord = number[];

export interface Typed {
  /** The title of the window that had the focus. */
  window: string | null;
  warnings: string[];
}

export interface Acted {
  warnings: string[];
}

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
] as const;

export interface BrowserRequest {
  action: (typeof BROWSER_ACTIONS)[number];
  url: string;
  tab?: number;
  js: string;
  accept: boolean;
  text: string;
}

export interface TabInfo {
  tab: number;
  url: string;
  title: string;
}

export interface BrowserReply extends Partial<TabInfo> {
  detail?: string;
  /** The HTTP status of the page that was loaded. */
  status?: number;
  /** The page's text, or a script's result as JSON. */
  content?: string;
  tabs?: (TabInfo & { active: boolean })[];
  warnings?: string[];
}

/** An element to find again. `name` is what an error calls it. */
export interface Target {
  key: string;
  name: string;
}

export interface Filled extends Acted {
  label?: string;
  /** Null where the field cannot be read. */
  verified: boolean | null;
  /** Never a password. */
  value?: string;
  submitted?: boolean;
  window: string | null;
}

export interface Dialog {
  type: string;
  message: string;
}

/** Something that an agent should hear of without asking. */
export type DesktopEvent =
  | { kind: "window"; id: number; title: string }
  | { kind: "navigation"; url: string; title: string }
  | { kind: "download"; name: string; state: "started" | "completed" | "failed" }
  | { kind: "tab"; tab: number; url: string };

/** What changes an instance. The supervisor passes these on only for the caller that holds the input. */
export interface InputApi {
  launch(params: { argv: string[]; wayland?: boolean }): Launched;
  open(params: { path: string; app: string[] }): Launched & { path: string; app: string };
  click(params: { point: Point; button: number; count: number; modifiers: Chord }): Acted;
  move(params: { point: Point }): Acted;
  drag(params: { from: Point; to: Point; button: number; steps: number; modifiers?: Chord }): Acted;
  scroll(params: { point?: Point; button: number; notches: number; modifiers?: Chord }): Acted;
  /** The left button stays down between calls, and moving then drags. */
  leftButton(params: { point: Point; down: boolean }): Acted;
  type(params: { text: string }): Typed;
  press(params: { chords: Chord[]; holdMs?: number }): Typed;
  setClipboard(params: { text: string }): Nothing;
  changeWindow(params: WindowChange): { window: WindowInfo | null; warnings: string[] };
  clickElement(params: Target & { button: number }): Acted & { center: Point; label?: string };
  fill(params: Target & { value: string; submit: boolean }): Filled;
  browser(params: BrowserRequest): BrowserReply;
  upload(params: {
    path: string;
    selector: string;
    key?: string;
    urlPart: string;
  }): Acted & { page: string; path: string };
}

/** What needs no turn at the input. */
export interface ReadApi extends WorkspaceApi {
  size(params: Nothing): Size;
  windows(params: Nothing): { active: number | null; windows: WindowInfo[]; pointer: Point };
  clipboard(params: Nothing): { text: string; cut: boolean };
  /** With `query`, also what matches it and is scrolled out of view. Without `trees`, only the layers. */
  scan(params: { trees: boolean; query: string }): Scan;
  /** Whether a page has answered the one click since a time (epoch ms), with nothing pending. */
  calm(params: { since: number }): { calm: boolean };
  files(params: { limit: number }): { total: number; files: StagedFile[] };
  /** Without `since`, only the cursor. `dialog` is one that is open now. */
  happenings(params: { since?: number }): { cursor: number; happenings: DesktopEvent[]; dialog?: Dialog };
}

/** The pixels of `boxes`, one after the other, packed by `packRuns`. */
export interface Damage extends Size {
  boxes: Box[];
  bytes?: Uint8Array;
  /** How many further parts of this change wait to be asked for. */
  more?: number;
  /** The display was resized before this part was read. */
  stale?: boolean;
}

/** A change is sent in parts, cut at the multiples of this many rows. */
export const PART_ROWS = 128;

const names = <Api>(all: Record<keyof Api, 0>) => Object.keys(all) as (keyof Api)[];

export const INPUT_METHODS = names<InputApi>({
  launch: 0,
  open: 0,
  click: 0,
  move: 0,
  drag: 0,
  scroll: 0,
  leftButton: 0,
  type: 0,
  press: 0,
  setClipboard: 0,
  changeWindow: 0,
  clickElement: 0,
  fill: 0,
  browser: 0,
  upload: 0,
});

export const READ_METHODS = names<ReadApi>({
  size: 0,
  windows: 0,
  clipboard: 0,
  scan: 0,
  calm: 0,
  files: 0,
  happenings: 0,
  execute: 0,
  readFile: 0,
  writeFile: 0,
  editFile: 0,
});
