import type { Box, Point } from "../base/geometry.ts";

export type ElementType =
  "text" | "icon" | "button" | "link" | "input" | "checkbox" | "radio" | "select" | "slider" | "tab" | "item" | "image";
export type ElementState = "checked" | "disabled" | "focused" | "expanded" | "selected" | "offscreen";

interface Content {
  type: ElementType;
  label: string;
  value?: string;
  states?: ElementState[];
  options?: string[];
}

/** What a tree says of an element. */
export interface Traits extends Content {
  /** Set where the label is only a placeholder or a guess, which text beside the element should replace. */
  naming?: "hint" | "guess";
  /** Other names that it answers to. */
  hints?: string[];
}

interface Described extends Content {
  interactive: boolean;
  /** A point that hits it: the middle, unless something covers that. */
  center: Point;
  box: Box;
  source: "dom" | "atspi" | "ocr" | "detector";
  confidence?: number;
}

/** An element as agents get it. */
export interface ScreenElement extends Described {
  id: number;
}

/** An element as it was found. Its key says how to find it again, and is never another element's. */
export interface FoundElement extends Described, Traits {
  key: string;
  /** Found by a query only so that a click on it can say what is in the way. It is never listed. */
  covered?: boolean;
  /** Part of a browser's own interface, which yields to the page's element of the same name. */
  toolbar?: boolean;
}

/** What the supervisor keeps for an id. */
export type Remembered = Pick<FoundElement, "key" | "type" | "label" | "box">;

export interface Scan {
  elements: FoundElement[];
  /** The visible windows, from the bottom to the top. */
  layers: { id: number; box: Box }[];
  /** Where only pixels can tell what is shown. */
  blind: Box[];
  /** Something is there that is neither listed nor `blind`. */
  unlisted?: boolean;
  warnings: string[];
}
