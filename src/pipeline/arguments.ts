import type { z } from "zod";
import { Failure, quote } from "../base/errors.ts";
import { nearMiss } from "../base/near-miss.ts";
import { readSwitch } from "../base/settings/settings.ts";
import { type Schema, schemaOf } from "./schema.ts";
import { refuseSiblingArgument } from "./siblings.ts";
import type { Args, Tool } from "./tool.ts";

const MAX_ARGUMENTS = 40;
const MAX_JSON_STRING = 10_000_000;
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

const isObject = (value: unknown): value is Args =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function fromJson(value: unknown): unknown {
  try {
    return typeof value === "string" && value.length <= MAX_JSON_STRING ? JSON.parse(value) : value;
  } catch (cause) {
    // Text that is not JSON is left for the schema to refuse.
    if (!(cause instanceof SyntaxError || cause instanceof RangeError)) throw cause;
    return value;
  }
}

/** A value as models send it, turned into the type that its field has. What does not fit is left for the schema to refuse. */
function coerce(value: unknown, schema: Schema): unknown {
  const text = typeof value === "object" ? undefined : String(value);
  switch (schema.type) {
    case "string":
      if (schema.enum)
        return text?.trim().toLowerCase().replaceAll("-", "_") || (text === undefined ? value : undefined);
      // A region or a path often comes as an array.
      return (
        text ??
        (Array.isArray(value) && value.flat().every((item) => typeof item === "number") ? value.join(",") : value)
      );
    case "number":
    case "integer":
      if (typeof value !== "string") return value;
      return value.trim() === "" ? undefined : value.length < 40 && NUMBER.test(value.trim()) ? Number(value) : value;
    case "boolean":
      return text?.trim() === "" ? undefined : (readSwitch(text?.trim() ?? "") ?? value);
    default: {
      const parsed = fromJson(value);
      const { items, properties } = schema;
      if (items && Array.isArray(parsed)) return parsed.slice(0, 1000).map((item) => coerce(item, items));
      if (!properties || !isObject(parsed)) return parsed;
      const given = Object.entries(parsed).filter(([, field]) => field !== null && field !== undefined);
      return Object.fromEntries(
        given.map(([name, field]) => {
          const known = Object.hasOwn(properties, name) && properties[name];
          return [name, known ? coerce(field, known) : field];
        }),
      );
    }
  }
}

function explain(issue: z.core.$ZodIssue, args: Args): string {
  const name = issue.path.join(".");
  const value = issue.path.reduce<unknown>((holder, key) => Object(fromJson(holder))[key], args);
  if (value === undefined) return `\`${name}\` is missing`;
  const reason = issue.message.replace(/^Invalid (input|option): /, "").replace(/, received .*/, "");
  return `\`${name}\` is ${quote(value)}: ${reason.replace("expected int", "expected a whole number")}`;
}

/** Arguments that have passed, as their caller meant them: with their types, and without defaults. */
export function writtenArguments(tool: Tool, raw: unknown): Args {
  const args = coerce(raw ?? {}, schemaOf(tool));
  return isObject(args) ? args : {};
}

/** Checks a call's arguments, leniently, and returns them with their defaults. */
export function parseArguments(tool: Tool, raw: unknown, warnings: string[]): Args {
  const schema = schemaOf(tool);
  const names = Object.keys(schema.properties ?? {});
  const signature = `${tool.name}(${names.map((name) => (schema.required?.includes(name) ? name : `${name}?`)).join(", ")})`;
  const invalid = (error: string, fix = `Call it as ${signature}.`) => new Failure("usage", error, fix);
  const args = coerce(raw ?? {}, schema);
  if (!isObject(args)) throw invalid("the arguments must be an object");
  if (Object.keys(args).length > MAX_ARGUMENTS) throw invalid(`there are more than ${MAX_ARGUMENTS} arguments`);
  for (const name of Object.keys(args).filter((given) => !names.includes(given))) {
    const meant = nearMiss(name, names);
    if (meant) throw invalid(`${tool.name} has no argument ${quote(name)}`, `Did you mean \`${meant}\`?`);
    refuseSiblingArgument(tool, name, args[name]);
    warnings.push(`The unknown argument ${quote(name)} was ignored.`);
  }
  // A field that takes a number as well as text tells them apart.
  for (const [name, value] of Object.entries(isObject(raw) ? raw : {}))
    if (typeof value === "number" && names.includes(name) && tool.input.shape[name]?.safeParse(value).success)
      args[name] = value;
  const parsed = tool.input.safeParse(args);
  if (!parsed.success)
    throw invalid(
      parsed.error.issues
        .slice(0, 4)
        .map((issue) => explain(issue, args))
        .join("; "),
    );
  tool.check?.(parsed.data);
  return parsed.data;
}
