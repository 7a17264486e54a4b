// What the action log says of a call. Text is reduced to its length unless it is known to be no content.
import type { Failure } from "../base/errors.ts";
import type { ScreenElement } from "../protocol/elements.ts";
import type { LogEntry } from "../protocol/steps.ts";
import type { Args, Reply, Tool } from "./tool.ts";

/** One run of a tool, as data. It holds typed text, so it stays in memory: the log gets `logEntryOf`. */
export interface Step {
  tool: Tool;
  args: Args;
  /** The element that it acted on. */
  target?: Pick<ScreenElement, "id" | "type" | "label">;
  outcome: { reply: Reply } | { failure: Failure };
  ms: number;
}

const MAX_VALUE = 200;
/** The parameters that name something, in any tool. */
const NAMES = new Set([
  ...["action", "direction", "scroll_direction", "format", "granularity", "source", "region", "range", "encoding"],
  ...[
    "label",
    "secret",
    "from",
    "to",
    "window",
    "selector",
    "name",
    "filepath",
    "path",
    "working_directory",
    "command",
    "app",
    "args",
    "reason",
  ],
]);
const UNSAID = new Set(["instance", "observe", "settle_ms", "modifiers"]);

const cut = (text: string) => (text.length > MAX_VALUE ? `${text.slice(0, MAX_VALUE)}…` : text).toWellFormed();
const quoted = (text: string) => JSON.stringify(cut(text));

function lengthOf(text: string): string {
  const length = text.replace(/[\ud800-\udbff][\udc00-\udfff]/g, "x").length;
  return `(${length} character${length === 1 ? "" : "s"})`;
}

/** A form puts what was typed into the query, and a `data:` address is all content. */
function place(address: string): string {
  const url = URL.parse(address);
  if (!url || ["data:", "view-source:"].includes(url.protocol)) return `${url?.protocol ?? ""}${lengthOf(address)}`;
  const more = url.search || url.hash ? "?…" : "";
  Object.assign(url, { username: "", password: "", search: "", hash: "" });
  return quoted(url.href + more);
}

const COMMANDING = /^(ctrl|control|cmd|command|alt|super|meta|win)(_?[lr])?\+./i;
const MOVING =
  /^(shift\+)?(return|enter|tab|esc(ape)?|backspace|delete|home|end|page_?(up|down)|(arrow)?(up|down|left|right)|f\d+)$/i;

/** Single keys can spell a password, so only shortcuts and the keys that write nothing are named. */
const keysOf = (words: string[]) =>
  quoted(words.map((word) => (COMMANDING.test(word) || MOVING.test(word) ? word : "•")).join(" "));

/** The parsed `keys` of press_keys. */
const hasWords = (value: unknown): value is { words: string[] } =>
  typeof value === "object" && value !== null && "words" in value;

/** `secret` is set where the value was kept back. */
function show(tool: string, args: Args, name: string, value: unknown): { text: string; secret?: boolean } | undefined {
  if (typeof value === "number" || typeof value === "boolean") return { text: String(value) };
  if (hasWords(value)) return { text: keysOf(value.words), secret: true };
  if (Array.isArray(value)) {
    if (value.length === 0) return undefined;
    if (NAMES.has(name) || value.every(Number.isFinite)) return { text: cut(JSON.stringify(value)) };
    return { text: String(value.length), secret: true };
  }
  if (typeof value !== "string" || value === "") return undefined;
  if (NAMES.has(name) || (name === "text" && ["click_element", "move_mouse"].includes(tool)))
    return { text: quoted(value) };
  if (name === "url") return { text: place(value), secret: true };
  const keys = tool === "computer" && (args.action === "key" || args.action === "hold_key");
  return { text: keys ? keysOf(value.trim().split(/\s+/)) : lengthOf(value), secret: true };
}

export function logEntryOf({ tool, args, target, outcome, ms }: Step): LogEntry {
  const shown = Object.entries(args).flatMap(([name, value]) => {
    const usual = UNSAID.has(name) || value === tool.input.shape[name]?.def.defaultValue;
    const one = !usual && show(tool.name, args, name, value);
    return one ? [{ name, ...one }] : [];
  });
  const words = shown.map(({ name, text }) => `${name}=${text}`);
  const base = { action: tool.name, ms: Math.round(ms) };
  if ("reply" in outcome) {
    if (args.id !== undefined && target?.label) words.push(`label=${quoted(target.label)}`);
    if (outcome.reply.verified === false) words.push("verified=false");
    return { ...base, detail: words.join(" "), ok: true };
  }
  const { code, message } = outcome.failure;
  // An error may quote the text that was kept back.
  const error = shown.some(({ secret }) => secret) ? code : `${code}: ${cut(message)}`;
  return { ...base, detail: words.join(" "), ok: false, error };
}
