// Parameters that several tools have.

import { z } from "zod";
import { parseModifiers } from "../api/keys/chords.ts";
import { requireTypable } from "../api/keys/typable.ts";
import { OBSERVE_MODES } from "../api/screen/observation.ts";
import { parseRegion } from "../api/screen/region.ts";

export const instance = z.int().optional();
export const tab = z.int().optional();
export const observe = z.enum(OBSERVE_MODES).default("none");
/** Those of every tool that sends input, after its own. */
export const acting = { instance, observe, settle_ms: z.number().optional() };

export const pixel = z.number().transform(Math.round);
export const region = z.string().default("").describe("x,y,w,h").transform(parseRegion);
export const typable = z.string().transform(requireTypable);

/** A number, or `id:17` where only text can be sent, is an id. Other digits are text, such as an order's number. */
export const idOrText = z
  .union([z.string().trim().max(1000), z.int()])
  .meta({ type: "string" })
  .transform((value) => (/^id:\d+$/.test(String(value)) ? Number(String(value).slice(3)) : value || undefined))
  .optional();
export const within = idOrText;
export const label = z.string().trim().max(1000).optional();
/** Those of every tool that finds an element by its label. */
export const byLabel = {
  within,
  exact: z.boolean().default(false),
  nth: z.int().min(1).optional(),
  timeout_ms: z.number().optional(),
};

/** A text that may be a JSON list, which models also send as the list itself. */
export const orList = <Text extends z.ZodType>(text: Text) =>
  z.preprocess((value: z.input<Text> | string[]) => (Array.isArray(value) ? JSON.stringify(value) : value), text);

/** A text that is often JSON, which models also send as the object or list itself. */
export const jsonText = <Text extends z.ZodType>(text: Text) =>
  z.preprocess((value) => (typeof value === "object" ? JSON.stringify(value) : value), text);

const BUTTONS = ["left", "middle", "right"];
export const button = z
  .preprocess(
    (value: 1 | 2 | 3 | "left" | "middle" | "right") =>
      (typeof value === "string" && BUTTONS.indexOf(value.toLowerCase()) + 1) || value,
    z.literal([1, 2, 3], "must be 1 (left), 2 (middle) or 3 (right)"),
  )
  .default(1);
export const count = z.int().min(1).max(10).default(1);
export const modifiers = z.string().default("").describe("ctrl+shift").transform(parseModifiers);
