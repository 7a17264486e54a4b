import * as z from "zod/mini";
import { box, point, size, warnings } from "./shapes.ts";

const FIELDS = ["input", "checkbox", "radio", "select", "slider"] as const;
const elementType = z.enum(["text", "icon", "image", "button", "link", "tab", "item", ...FIELDS]);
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
  "offscreen",
]);
export type ElementState = z.infer<typeof elementState>;

const traits = z.object({
  type: elementType,
  label: z.string(),
  value: z.optional(z.string()),
  states: z.optional(z.array(elementState)),
  options: z.optional(z.array(z.string())),
  /** Set where the label is only a placeholder, a column's header or a guess. Text beside the element then names it too. */
  naming: z.optional(z.enum(["hint", "column", "guess"])),
  /** Other names that it answers to. */
  hints: z.optional(z.array(z.string())),
});
/** What a page or an accessibility tree says of an element. */
export type Traits = z.infer<typeof traits>;

const foundElement = z.extend(traits, {
  /** Says how to find it again, and is never another element's. */
  key: z.string(),
  interactive: z.boolean(),
  /** A point that hits it: the middle, unless something covers that. */
  center: point,
  box,
  source: z.enum(["dom", "atspi", "ocr", "detector"]),
  confidence: z.optional(z.number()),
  /** Found by a query only so that a click on it can say what is in the way. It is never listed. */
  covered: z.optional(z.boolean()),
  /** Part of a browser's own interface, which yields to the page's element of the same name. */
  toolbar: z.optional(z.boolean()),
});
export type FoundElement = z.infer<typeof foundElement>;

/** An element as agents get it. */
export type ScreenElement = { id: number } & Omit<FoundElement, "key" | "naming" | "hints" | "covered" | "toolbar">;

/** What the supervisor keeps for an id. */
export type Remembered = Pick<FoundElement, "key" | "type" | "label" | "box">;

const scan = z.object({
  elements: z.array(foundElement),
  /** The visible windows, from the bottom to the top. */
  layers: z.array(z.object({ id: z.int(), box })),
  /** Where only pixels can tell what is shown. */
  blind: z.array(box),
  /** Something is there that is neither listed nor `blind`. */
  unlisted: z.optional(z.boolean()),
  warnings,
});
export type Scan = z.infer<typeof scan>;

export const screenScan = z.extend(scan, { screen: size });
