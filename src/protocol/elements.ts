import * as z from "zod/mini";
import { container } from "./containers.ts";
import { box, point, size, warnings } from "./shapes.ts";

const FIELDS = ["input", "checkbox", "radio", "select", "slider"] as const;
const elementType = z.enum(["text", "icon", "image", "button", "link", "tab", "item", ...FIELDS]);
export const ELEMENT_TYPES = elementType.options;
export type ElementType = z.infer<typeof elementType>;
/** The types that `fill` sets. */
export const FIELD_TYPES: readonly ElementType[] = FIELDS;

const elementState = z.enum([
  "checked",
  "mixed",
  "disabled",
  "focused",
  "expanded",
  "collapsed",
  "selected",
  "required",
  "invalid",
  "readonly",
  "multiple",
  "offscreen",
  "unknown",
]);
export type ElementState = z.infer<typeof elementState>;

const traits = z.object({
  type: elementType,
  label: z.string(),
  value: z.optional(z.string()),
  states: z.optional(z.array(elementState)),
  options: z.optional(z.array(z.string())),
  /** Set where the label is only a placeholder, its column's or group's name, or a guess. Text beside it names it too. */
  naming: z.optional(z.enum(["hint", "context", "guess"])),
  /** It is a cell or a range whose label is its address, by which `fill` sets it. */
  isCell: z.optional(z.boolean()),
  /** Other names that it answers to. */
  hints: z.optional(z.array(z.string())),
  /** What its tree does not tell, and it may draw on itself. */
  draws: z.optional(z.enum(["label", "value"])),
  /** It is one of several alike that stand below each other, as in a list. Set only where it has a part of a query. */
  inList: z.optional(z.boolean()),
  /** It says that a click opens a menu. */
  opensMenu: z.optional(z.boolean()),
  /** It is an item of a native menu that is open, or text in a popup. */
  inMenu: z.optional(z.boolean()),
});
/** What a page or an accessibility tree says of an element. */
export type Traits = z.infer<typeof traits>;

export const foundElement = z.extend(traits, {
  /** Says how to find it again, and is never another element's. */
  key: z.string(),
  interactive: z.boolean(),
  /** A point that hits it: the middle, unless something covers that. */
  center: point,
  box,
  source: z.enum(["dom", "atspi", "ocr", "detector"]),
  confidence: z.optional(z.number()),
  /** Where each word of a line of pixels lies. */
  wordBoxes: z.optional(z.array(z.object({ text: z.string(), box }))),
  /** Found by a query only so that a click on it can say what is in the way. It is never listed. */
  covered: z.optional(z.boolean()),
  /** In a window that a modal dialog keeps input from. */
  blocked: z.optional(z.boolean()),
  /** In an open menu or the active dialog, where it wins a tie. */
  front: z.optional(z.boolean()),
  /** Part of a browser's own interface, which yields to the page's element of the same name. */
  toolbar: z.optional(z.boolean()),
  /** The key of the innermost container that it is, or lies in. Set only for a lookup that needs it. */
  container: z.optional(z.string()),
});
export type FoundElement = z.infer<typeof foundElement> & {
  /** What its picture seems to mean, where it has no name. It is kept apart from the label, since it may be wrong. */
  looksLike?: string;
};

/** An element as agents get it. */
export type ScreenElement = {
  id: number;
  /** Set where the label is only what its picture seems to mean. */
  guessed?: true;
} & Omit<
  FoundElement,
  | "looksLike"
  | "key"
  | "naming"
  | "hints"
  | "isCell"
  | "draws"
  | "wordBoxes"
  | "inList"
  | "opensMenu"
  | "inMenu"
  | "front"
  | "covered"
  | "blocked"
  | "toolbar"
  | "container"
>;

/**
 * What a lookup is after, where one exact match in view will do. Without it, a query asks for every match, and with
 * `controls` for every match that is no cell of a spreadsheet.
 */
export type Seeks = "element" | "field" | "text" | "controls";

/** What the supervisor keeps for an id. */
export type Remembered = Pick<FoundElement, "key" | "type" | "label" | "box" | "looksLike">;

const unknownArea = z.object({
  box,
  /** `toolbar` is a browser's own interface, and `pixels` what only they could have told. */
  part: z.enum(["page", "window", "toolbar", "pixels"]),
  /**
   * `unread`: all or some of it could not be read. `loading`: a page that was read, and may yet grow. `changing`: a page
   * that is being left, or whose successor cannot be read yet.
   */
  state: z.enum(["unread", "loading", "changing"]),
});
export type UnknownArea = z.infer<typeof unknownArea>;

const scan = z.object({
  elements: z.array(foundElement),
  /** The visible windows, from the bottom to the top. */
  layers: z.array(z.object({ id: z.int(), box, window: z.optional(z.int()), front: z.optional(z.boolean()) })),
  /** Where only pixels can tell what is shown. */
  blind: z.array(box),
  /** Something is there that is not listed, and that pixels may not show. `unknown` says where. */
  unlisted: z.optional(z.boolean()),
  unknown: z.optional(z.array(unknownArea)),
  /** Where browsers show their pages. */
  pages: z.optional(z.array(box)),
  containers: z.optional(z.array(container)),
  /** The key of the container that was asked for by a key. */
  anchor: z.optional(z.string()),
  warnings,
});
export type Scan = z.infer<typeof scan>;

export const screenScan = z.extend(scan, { screen: size });

/** Whether a key names an element of a web page, and not one of an accessibility tree or of pixels. */
export const isPageKey = (key: string): boolean => key.startsWith("dom ");
