// Turns BiDi's log entries into records.
import type { Log, Script } from "webdriver-bidi-protocol";
import type { MessageLevel } from "../../../../protocol/devtools.ts";
import type { PageMessage } from "../../capabilities.ts";

const LEVELS: Record<string, MessageLevel> = { error: "error", warn: "warning", debug: "debug" };

/** An object is shown one level deep. */
function valueText(value: Script.RemoteValue | string, depth: number): string {
  if (typeof value === "string") return value;
  if (value.type === "string") return depth ? JSON.stringify(value.value) : value.value;
  if (value.type === "node") return value.value?.localName ?? "node";
  if (value.type === "array" && !depth) return `[${value.value?.map((one) => valueText(one, 1)).join(", ") ?? "…"}]`;
  if (value.type === "object" && !depth)
    return `{${value.value?.map(([name, one]) => `${valueText(name, 1)}: ${valueText(one, 1)}`).join(", ") ?? "…"}}`;
  return "value" in value && typeof value.value !== "object" ? String(value.value) : value.type;
}

/** Firefox's own text fills in `%s` and its like, and gives an error's message, but says only "Object(2)" of an object. */
function textOf(entry: Log.Entry): string {
  const args = "args" in entry ? entry.args : [];
  const [first] = args;
  const isFormatted = first?.type === "string" && /%[csdifoO]/.test(first.value);
  const hasObject = args.some(({ type }) => type === "object" || type === "array");
  const ownText = hasObject && !isFormatted && !args.some(({ type }) => type === "error");
  return ownText ? args.map((value) => valueText(value, 0)).join(" ") : (entry.text ?? "");
}

export function messageOf(entry: Log.Entry, tabContext: string): PageMessage {
  const uncaught = entry.type === "javascript" && entry.level === "error";
  const stack = (entry.stackTrace?.callFrames ?? []).map(({ url, lineNumber, columnNumber, functionName }) => ({
    url,
    line: lineNumber + 1,
    column: columnNumber + 1,
    name: functionName,
  }));
  return {
    at: entry.timestamp,
    level: LEVELS[entry.level] ?? "info",
    text: uncaught ? `Uncaught ${textOf(entry).replace(/^uncaught exception: /, "")}` : textOf(entry),
    stack,
    uncaught: uncaught || undefined,
    from: entry.source.context === tabContext ? undefined : "frame",
  };
}
