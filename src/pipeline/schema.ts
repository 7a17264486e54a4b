import { z } from "zod";
import type { Tool } from "./tool.ts";

/** The part of JSON Schema that every client accepts. */
export interface Schema {
  type: "string" | "number" | "integer" | "boolean" | "array" | "object";
  description?: string;
  default?: unknown;
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

function plain({ type, description, default: fallback, enum: values, items, properties, required }: Schema): Schema {
  const numbered = values !== undefined && type !== "string";
  const inner = properties && Object.entries(properties).map(([name, field]) => [name, plain(field)]);
  const fields = {
    type: numbered ? "integer" : type,
    enum: numbered ? undefined : values,
    // Empty and off go without saying.
    default:
      fallback === "" || fallback === false || fallback === "none" || typeof fallback === "object"
        ? undefined
        : fallback,
    description,
    items: items && plain(items),
    properties: inner && Object.fromEntries(inner),
    required,
  };
  return JSON.parse(JSON.stringify(fields));
}

const schemas = new WeakMap<Tool, Schema>();

export function schemaOf(tool: Tool): Schema {
  const schema = schemas.get(tool) ?? plain(z.toJSONSchema(tool.input, { io: "input" }) as Schema);
  schemas.set(tool, schema);
  return schema;
}

export function annotationsOf({ readOnly }: Tool): Record<string, boolean> {
  return readOnly ? { readOnlyHint: true } : { readOnlyHint: false, destructiveHint: true };
}

/** A result as text. Strict parsers reject a lone surrogate, and with it the whole reply. */
export const toJson = (body: unknown): string =>
  JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
