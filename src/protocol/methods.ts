// Every method of the guest, declared once. Its types, and each list of methods, are derived from this table.

import * as z from "zod/mini";
import type { Box, Point } from "../base/geometry.ts";
import type { ContainerRequest } from "./containers.ts";
import { content, type ReadRequest, type SelectRequest, selected } from "./content.ts";
import {
  acted,
  type BrowserRequest,
  browserReply,
  type Chord,
  type Drag,
  damage,
  desktopEvent,
  dialog,
  type Filling,
  filled,
  launched,
  savedFile,
  type Target,
  typed,
  type WindowChange,
  windowInfo,
} from "./desktop.ts";
import * as devtools from "./devtools.ts";
import { type Seeks, screenScan } from "./elements.ts";
import { type DesktopSpec, desktopReady } from "./guest.ts";
import type { Nothing, Params } from "./link.ts";
import { type Logins, logins } from "./logins/formats.ts";
import { box, bytes, count, nothing, point, size, warnings } from "./shapes.ts";
import { captured } from "./sound/pcm.ts";
import { type FileApi, filePiece, type Gesture, stagedList } from "./viewing.ts";
import { type Command, type Edit, executed, fileFacts } from "./workspace.ts";

export type Trait =
  /** Front ends may call it for an agent. It is refused while a person has control. */
  | "forAgents"
  /** It changes the desktop, so it runs only for the caller whose turn it is at the input. */
  | "takesTurn"
  /** It sends keys or pointer events, which a dying window manager or app can lose. Its reply needs `warnings`. */
  | "usesKeysOrPointer"
  /** Its success is reported even if a person takes control meanwhile, as is that of a method that takes the turn. */
  | "changesFiles"
  /** It is run again if the window manager dies meanwhile. */
  | "readsWindows"
  /** It waits for the D-Bus buses, which an app looks for only as it starts. */
  | "startsApps"
  /** Its reply reaches no agent and must stay exact, so secrets are not masked in it. */
  | "unmasked"
  /** It goes on while the X server is frozen. */
  | "needsNoDisplay";

/** Parameters are only a type: they come from the supervisor, which the guest trusts. */
const params = <Params>(): { type?: Params } => ({});

const POINTER_OR_KEYS = ["forAgents", "takesTurn", "usesKeysOrPointer"] as const;
const PERSONS_FILES = ["unmasked", "needsNoDisplay"] as const;

/** A call with `after` begins once the latest call of that method has ended. Sending both at once saves a round trip. */
export interface After {
  after?: string;
}

export const GUEST_METHODS = {
  /**
   * The first call on each link to a guest that listens, and the same in every release. The first caller gives the
   * `key`, and whoever has its `pass` gets that back.
   */
  attach: {
    params: params<{ protocol: number; pass: string; key?: string }>(),
    reply: z.object({ key: z.string() }),
    traits: ["needsNoDisplay"],
  },
  start: { params: params<DesktopSpec>(), reply: desktopReady, traits: ["needsNoDisplay"] },
  /** Closes the browsers in good order, so that they save their profiles. */
  stop: { params: params<Nothing>(), reply: nothing, traits: ["needsNoDisplay"] },
  /** Asks the other apps to close their windows. `open` has the titles of those that stay. */
  closeWindows: { params: params<Nothing>(), reply: z.object({ open: z.array(z.string()) }), traits: [] },
  ping: { params: params<Nothing>(), reply: nothing, traits: ["needsNoDisplay"] },
  setDebug: { params: params<{ on: boolean }>(), reply: nothing, traits: ["needsNoDisplay"] },
  /** Whether an app that was launched here still runs. */
  occupied: { params: params<Nothing>(), reply: z.object({ occupied: z.boolean() }), traits: ["needsNoDisplay"] },

  // Apps and windows.
  launch: {
    params: params<{ argv: string[]; wayland?: boolean; workspace?: number }>(),
    reply: launched,
    traits: ["forAgents", "takesTurn", "startsApps"],
  },
  open: {
    params: params<{ path: string; app: string[] }>(),
    reply: z.extend(launched, { path: z.string(), app: z.string() }),
    traits: ["forAgents", "takesTurn", "startsApps"],
  },
  browser: { params: params<BrowserRequest>(), reply: browserReply, traits: ["forAgents", "takesTurn", "startsApps"] },
  windows: {
    params: params<Nothing>(),
    reply: z.object({
      active: z.nullable(z.int()),
      windows: z.array(windowInfo),
      /** The ids of the windows that belong to a driven browser. */
      driven: z.array(z.int()),
      pointer: point,
    }),
    traits: ["forAgents", "readsWindows"],
  },
  changeWindow: {
    params: params<WindowChange>(),
    reply: z.object({ window: z.nullable(windowInfo), warnings }),
    traits: ["forAgents", "takesTurn"],
  },

  // Pointer, keys and clipboard.
  click: {
    params: params<{ point: Point; button: number; count: number; modifiers: Chord }>(),
    reply: acted,
    traits: POINTER_OR_KEYS,
  },
  move: { params: params<{ point: Point }>(), reply: acted, traits: POINTER_OR_KEYS },
  drag: {
    params: params<Omit<Drag, "from" | "to"> & Record<"from" | "to", Point | Target>>(),
    reply: z.object({ from: point, to: point, warnings }),
    traits: POINTER_OR_KEYS,
  },
  scroll: {
    params: params<{ point?: Point; button: number; notches: number; modifiers?: Chord }>(),
    reply: acted,
    traits: POINTER_OR_KEYS,
  },
  /** The left button stays down between calls, and moving then drags. */
  leftButton: { params: params<{ point: Point; down: boolean }>(), reply: acted, traits: POINTER_OR_KEYS },
  type: { params: params<{ text: string }>(), reply: typed, traits: POINTER_OR_KEYS },
  press: { params: params<{ chords: Chord[]; holdMs?: number }>(), reply: typed, traits: POINTER_OR_KEYS },
  clipboard: {
    params: params<Nothing>(),
    reply: z.object({ text: z.string(), cut: z.boolean() }),
    traits: ["forAgents"],
  },
  setClipboard: { params: params<{ text: string }>(), reply: nothing, traits: ["forAgents", "takesTurn"] },

  // Elements.
  /** With `query`, also what matches it and is scrolled out of view. Without `trees`, only the layers. */
  scan: {
    params: params<{ trees: boolean; query: string; containers?: ContainerRequest; seeks?: Seeks }>(),
    reply: screenScan,
    traits: ["readsWindows"],
  },
  clickElement: {
    params: params<Target & { button: number; count: number; modifiers: Chord }>(),
    reply: z.object({ center: point, label: z.optional(z.string()), warnings }),
    traits: POINTER_OR_KEYS,
  },
  /** It takes the turn since some apps give out their content only as a selection. */
  readElement: { params: params<ReadRequest>(), reply: content, traits: POINTER_OR_KEYS },
  selectText: { params: params<SelectRequest>(), reply: selected, traits: POINTER_OR_KEYS },
  hoverElement: {
    params: params<Target>(),
    reply: z.object({ center: point, label: z.optional(z.string()), warnings }),
    traits: POINTER_OR_KEYS,
  },
  fill: {
    params: params<Target & Filling>(),
    reply: filled,
    traits: POINTER_OR_KEYS,
  },
  /** Refuses unless the field's frame or app is one of a secret's places. */
  requirePlace: {
    params: params<Target & { secret: string; places: string[] }>(),
    reply: nothing,
    traits: ["forAgents"],
  },
  upload: {
    params: params<{ paths: string[]; selector: string; key?: string; urlPart: string }>(),
    reply: z.object({
      page: z.string(),
      paths: z.array(z.string()),
      dropped: z.optional(z.boolean()),
      replaced: z.optional(z.array(z.string())),
      warnings,
    }),
    traits: POINTER_OR_KEYS,
  },

  // Debugging a page.
  messages: {
    params: params<devtools.RecordFilter & { level: devtools.MessageLevel }>(),
    reply: devtools.messageList,
    traits: ["forAgents"],
  },
  requests: { params: params<devtools.RecordFilter>(), reply: devtools.requestList, traits: ["forAgents"] },
  /** With `only`, the other body is not read. */
  request: {
    params: params<{ id: number; only?: "request" | "response" }>(),
    reply: devtools.requestDetail,
    traits: ["forAgents"],
  },
  /** `bytes` is a HAR file, which the supervisor masks before it is saved. `title` is the tab's. */
  readHar: {
    params: params<Pick<devtools.RecordFilter, "query" | "all" | "since" | "tab">>(),
    reply: z.object({ bytes, title: z.string(), count, warnings }),
    traits: [],
  },
  saveHar: { params: params<{ title: string; bytes: Uint8Array }>(), reply: savedFile, traits: [] },
  /** Without `add`, it removes the rules with `pattern`, or all. */
  route: {
    params: params<devtools.InTab & { add?: devtools.Rule; pattern?: string }>(),
    reply: devtools.ruleList,
    traits: ["forAgents", "takesTurn"],
  },
  emulate: {
    params: params<devtools.InTab & { change: devtools.Emulation; reset: boolean }>(),
    reply: z.object({ emulating: devtools.emulation, box: z.optional(box), warnings }),
    traits: ["forAgents", "takesTurn"],
  },
  inspect: {
    params: params<devtools.InTab & { target?: Target; selector: string; styles: string[]; maxHtml: number }>(),
    reply: devtools.inspected,
    traits: ["forAgents"],
  },
  overflow: { params: params<devtools.InTab>(), reply: devtools.overflowing, traits: ["forAgents"] },
  storage: { params: params<devtools.StorageRequest>(), reply: devtools.storageReply, traits: ["forAgents"] },
  audit: {
    params: params<devtools.InTab & { only?: "timings" | "accessibility" }>(),
    reply: devtools.audited,
    traits: ["forAgents"],
  },
  /** Of an element, else of the page in front or a `region` of it. With `masked`, only the screen may be used. */
  pagePicture: {
    params: params<{ target?: Target; region?: Box; scale: number; longestSide: number; masked?: boolean }>(),
    reply: devtools.pagePicture,
    traits: ["forAgents"],
  },

  // The screen, and what goes on behind it.
  size: { params: params<Nothing>(), reply: size, traits: ["forAgents"] },
  /** What was drawn since the last call, or with `all` the whole screen. */
  damage: { params: params<{ all: boolean }>(), reply: damage, traits: [] },
  /**
   * The events after the cursor `since`; without it, only the cursor. `dialog` is one that is open now, and
   * `pageErrors` are those of the last `actions`.
   */
  events: {
    params: params<{ since?: number; actions?: number } & After>(),
    reply: z.object({
      cursor: count,
      events: z.array(desktopEvent),
      dialog: z.optional(dialog),
      pageErrors: z.optional(devtools.pageErrors),
    }),
    traits: ["forAgents"],
  },
  /** Two signals for perception/settle.ts. `actions` counts back over the calls that took the turn: no clock is shared. */
  activity: {
    params: params<{ actions: number; readAhead?: boolean }>(),
    reply: z.object({ requesting: z.boolean(), appBehind: z.boolean(), delayMs: z.optional(z.number()) }),
    traits: [],
  },
  pageIdle: { params: params<{ actions: number } & After>(), reply: z.object({ idle: z.boolean() }), traits: [] },

  // Commands and files.
  files: {
    params: params<{ limit: number }>(),
    reply: stagedList,
    traits: ["forAgents", "needsNoDisplay"],
  },
  execute: { params: params<Command>(), reply: executed, traits: ["forAgents", "changesFiles", "needsNoDisplay"] },
  readFile: {
    params: params<{ path: string }>(),
    reply: z.extend(fileFacts, { text: z.string(), encoding: z.string(), warnings: z.optional(warnings) }),
    traits: ["forAgents", "needsNoDisplay"],
  },
  writeFile: {
    params: params<{ path: string; bytes?: Uint8Array; makeParents: boolean }>(),
    reply: z.extend(fileFacts, { created: z.boolean(), warnings: z.optional(warnings) }),
    traits: ["forAgents", "changesFiles", "needsNoDisplay"],
  },
  editFile: {
    params: params<Edit>(),
    reply: z.extend(fileFacts, { replacements: count, warnings: z.optional(warnings) }),
    traits: ["forAgents", "changesFiles", "needsNoDisplay"],
  },

  // Forks.
  /** For another instance's supervisor. No tool returns it. */
  exportLogins: { params: params<Nothing>(), reply: logins, traits: ["forAgents", "unmasked", "needsNoDisplay"] },
  /** Of a profile that no desktop has open. */
  readKeptLogins: { params: params<{ profile: string }>(), reply: logins, traits: ["needsNoDisplay"] },
  importLogins: { params: params<Omit<Logins, "warnings">>(), reply: nothing, traits: ["needsNoDisplay"] },

  // The live view.
  /** Waits until something has been drawn since the last answer. */
  drawn: { params: params<Nothing>(), reply: z.object({ pointer: point }), traits: ["needsNoDisplay"] },
  /** Waits briefly for sound. It is captured only while this is being called. */
  sound: { params: params<Nothing>(), reply: captured, traits: ["needsNoDisplay"] },
  /** While a person has control, nothing of the pages is recorded, and no rule or emulation applies. */
  setControl: { params: params<{ person: boolean }>(), reply: nothing, traits: ["needsNoDisplay"] },
  gesture: { params: params<Gesture>(), reply: nothing, traits: [] },
  /** Releases every button and key, and takes what the person pasted off the clipboard. */
  releaseInput: { params: params<Nothing>(), reply: nothing, traits: [] },
  /** Waits until the active window's title is not the `known` one. */
  title: {
    params: params<{ known?: string }>(),
    reply: z.object({ title: z.string().check(z.maxLength(1000)) }),
    traits: ["needsNoDisplay"],
  },
  listStaged: { params: params<Params<FileApi, "listStaged">>(), reply: stagedList, traits: PERSONS_FILES },
  readStaged: { params: params<Params<FileApi, "readStaged">>(), reply: filePiece, traits: PERSONS_FILES },
  hashStaged: {
    params: params<Params<FileApi, "hashStaged">>(),
    reply: z.object({ sha256: z.string() }),
    traits: PERSONS_FILES,
  },
  appendToDraft: { params: params<Params<FileApi, "appendToDraft">>(), reply: nothing, traits: PERSONS_FILES },
  finishDraft: {
    params: params<Params<FileApi, "finishDraft">>(),
    reply: z.object({ name: z.string().check(z.maxLength(255)) }),
    traits: PERSONS_FILES,
  },
} as const satisfies Record<string, { params: object; reply: z.ZodMiniObject; traits: readonly Trait[] }>;

type Table = typeof GUEST_METHODS;
export type GuestMethod = keyof Table;
export type GuestParams<Name extends GuestMethod> = NonNullable<Table[Name]["params"]["type"]>;
export type GuestReply<Name extends GuestMethod> = z.infer<Table[Name]["reply"]>;
export type GuestApi = { [Name in GuestMethod]: (params: GuestParams<Name>) => GuestReply<Name> };
export type MethodWith<One extends Trait> = {
  [Name in GuestMethod]: One extends Table[Name]["traits"][number] ? Name : never;
}[GuestMethod];

const isGuestMethod = (name: string): name is GuestMethod => Object.hasOwn(GUEST_METHODS, name);

export function hasTrait<One extends Trait>(name: string, trait: One): name is MethodWith<One> {
  const traits: readonly Trait[] = isGuestMethod(name) ? GUEST_METHODS[name].traits : [];
  return traits.includes(trait);
}

export const methodsWith = <One extends Trait>(trait: One): MethodWith<One>[] =>
  Object.keys(GUEST_METHODS).filter((name) => hasTrait(name, trait));
