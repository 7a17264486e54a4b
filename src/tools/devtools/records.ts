import { z } from "zod";
import { BODY_PARTS } from "../../api/devtools/records.ts";
import { defineTool, refuseIf } from "../../pipeline/tool.ts";
import { MESSAGE_LEVELS } from "../../protocol/devtools.ts";
import { instance, jsonText, tab } from "../parameters.ts";

const MAX_DELAY_MS = 120_000;
const MAX_BODY = 1_000_000;
const LEVEL_NAMES: Record<string, string> = { warn: "warning", log: "info", verbose: "debug" };

const filter = {
  query: z.string().max(1000).default(""),
  since: z.int().min(0).default(0).describe("An earlier result's cursor, for only what is new"),
  all: z.boolean().default(false),
  offset: z.int().min(0).default(0),
};

export const browserConsole = defineTool({
  name: "browser_console",
  description:
    "The page's console messages and exceptions since it began, from frames and workers too, with their source lines. level includes the graver ones. all adds the tab's earlier pages.",
  readOnly: true,
  input: {
    level: z
      .preprocess(
        (name) => (typeof name === "string" && Object.hasOwn(LEVEL_NAMES, name) ? LEVEL_NAMES[name] : name),
        z.enum(MESSAGE_LEVELS),
      )
      .default("info"),
    ...filter,
    tab,
    instance,
  },
  run: (args, api) => api.records.console(args),
});

export const browserNetwork = defineTool({
  name: "browser_network",
  description:
    "List the page's requests. Assets that loaded well need query (part of method, url, status) or all, which adds earlier pages. id gives one request's headers and bodies, or only that part. har saves a HAR file. route makes this tab's requests that match pattern fail, wait delay_ms, or get status and body, until unroute.",
  positionals: ["action"],
  input: {
    action: z.enum(["list", "har", "route", "unroute"]).optional(),
    id: z.int().optional(),
    part: z.enum(BODY_PARTS).optional(),
    ...filter,
    pattern: z.string().trim().min(1).max(2000).optional().describe("Part of the url; * is any text"),
    method: z
      .string()
      .trim()
      .toUpperCase()
      .regex(/^[A-Z-]{0,20}$/, "must be a method, such as POST")
      .optional(),
    fail: z.boolean().default(false),
    delay_ms: z.int().min(0).max(MAX_DELAY_MS).optional(),
    status: z.int().min(200).max(599).optional(),
    body: jsonText(z.string().max(MAX_BODY)).optional(),
    content_type: z
      .string()
      .regex(/^[ -~]{0,200}$/, "must be a media type, such as text/csv")
      .optional(),
    tab,
    instance,
  },
  check({ action = "list", id, part, pattern, method, fail, delay_ms, status, body }) {
    const answers = status !== undefined || body !== undefined;
    const hasEffect = answers || fail || delay_ms;
    const lists = action === "list" || action === "har";
    refuseIf(
      action !== "route" && (hasEffect || method || (lists && pattern)),
      `action "${action}" takes none of a rule's arguments`,
      'Pass action="route" to make a rule, or `query` to filter.',
    );
    refuseIf(part && id === undefined, "`part` needs `id`", "Pass the id of a request.");
    refuseIf(action !== "list" && id !== undefined, `action "${action}" takes no \`id\``, "Pass `id` alone.");
    refuseIf(
      action === "route" && !pattern,
      'action "route" needs `pattern`',
      'Pass a part of the url, such as "/api/orders".',
    );
    refuseIf(
      action === "route" && !hasEffect,
      "the rule would do nothing",
      "Pass `fail`, `delay_ms`, `status` or `body`.",
    );
    refuseIf(fail && answers, "a request cannot both fail and be answered", "Pass `fail`, or `status` and `body`.");
  },
  async run(args, { records }) {
    const { action, id, pattern, method, fail, delay_ms, body, content_type } = args;
    if (action === "har") return records.har(args);
    if (action === "unroute") return records.unroute(pattern, args);
    if (id !== undefined && args.part) return records.body(id, args.part, args.offset);
    if (!pattern) return id === undefined ? records.requests(args) : records.request(id, args);
    const status = args.status ?? (body === undefined ? undefined : 200);
    const optional = { method: method || undefined, fail: fail || undefined, content_type: content_type || undefined };
    return records.route({ pattern, delay_ms, status, body, ...optional }, args);
  },
});
