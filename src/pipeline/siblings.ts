import { Failure } from "../base/errors.ts";
import type { Tool } from "./tool.ts";

/** These only shape how a step waits, so a tool that lacks one does the same without it. */
const HARMLESS = ["timeout_ms", "settle_ms", "steps"];

/** Refuses an argument that `tool` lacks and a sibling has. Ignoring it would do something else than was asked. */
export function refuseSiblingArgument(tool: Tool, name: string, value: unknown): void {
  const owners = (tool.siblings ?? []).filter((sibling) => Object.hasOwn(sibling.input.shape, name));
  if (owners.length === 0 || HARMLESS.includes(name)) return;
  // Some clients send every parameter that they know of, with its default.
  const usual = tool.implies?.[name] ?? owners[0]?.input.shape[name]?.def.defaultValue;
  if (["", String(usual ?? false)].includes(String(value))) return;
  throw new Failure(
    "usage",
    `${tool.name} has no argument \`${name}\`, and without it would do something else, so nothing was done`,
    `Leave it out, or use ${owners.map((owner) => owner.name).join(" or ")}.`,
  );
}
