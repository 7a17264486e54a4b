// What elements lie in: rows, groups, dialogs and windows. `within` names one, and they tell namesakes apart.
import * as z from "zod/mini";

const containerKind = z.enum(["row", "item", "card", "group", "dialog", "frame", "page", "window"]);
export type ContainerKind = z.infer<typeof containerKind>;

export const container = z.object({
  /** As an element's. One that is an element too has the same key. */
  key: z.string(),
  kind: containerKind,
  /** Its title, legend or heading, if it has one. */
  name: z.string(),
  /** What it says outside the containers in it: a text for each cell, block or control. */
  texts: z.array(z.string()),
  /** For a table's row, where the request has `always`: the header above each of `texts`. */
  columns: z.optional(z.array(z.string())),
  /** The key of the container around it. */
  parent: z.optional(z.string()),
  covered: z.optional(z.boolean()),
});
export type Container = z.infer<typeof container>;

/** Asks a scan for containers. With no field set, they are found only where the query has no single exact match. */
export interface ContainerRequest {
  /** Also those that may have this text. */
  text?: string;
  /** Also the one that is, or holds, what has this key. */
  key?: string;
  /** Even where the query has a single exact match, and with the headers of rows. */
  always?: boolean;
}

export const windowKey = (id: number): string => `window ${id}`;
