// A flow as a YAML file. docs/flows.md describes it.
import { Document, isMap, isNode, isSeq, parseDocument, visit } from "yaml";
import { z } from "zod";
import { quote } from "../base/errors.ts";
import { nearMiss } from "../base/near-miss.ts";
import { LOOKUP_MS } from "../base/timeouts.ts";
import { NAME } from "./template.ts";
import { type Lines, readYaml } from "./yaml.ts";

export const FLOW_VERSION = 1;
const MAX_STEPS = 1000;
/** Each one multiplies the time that a text takes to match. */
const MAX_WILDCARDS = 3;
const LONGEST_CHECK_MS = 3_600_000;
const LAYOUT = { lineWidth: 0 };

const name = z.string().regex(NAME, "must be letters, digits, _ and -");
const pattern = z
  .string()
  .trim()
  .min(1)
  .max(500)
  .refine((text) => text.split("*").length <= MAX_WILDCARDS + 1, `may hold ${MAX_WILDCARDS} * at most`);
const patterns = z.preprocess(
  (value) => (typeof value === "string" ? [value] : value),
  z.array(pattern).min(1).max(10),
);
const check = z.strictObject({
  text: patterns.optional(),
  gone: patterns.optional(),
  download: pattern.optional(),
  timeout_ms: z.coerce.number().int().min(0).max(LONGEST_CHECK_MS).optional(),
});
export type Check = z.infer<typeof check>;

const besideTool = z.object({ window: pattern.optional(), expect: check.optional(), as: name.optional() });
const toolArguments = z.preprocess(
  (value) => value || {},
  z.record(z.string(), z.unknown(), "must be a tool's arguments"),
);

const file = z.strictObject({
  version: z.string(),
  description: z.string().optional(),
  params: z
    .record(
      name,
      z.union(
        [z.string(), z.strictObject({ required: z.literal("true") })],
        "must be a default, or { required: true }",
      ),
    )
    .default({}),
  timeout_ms: z.coerce.number().int().min(0).max(LOOKUP_MS.longest).default(10_000),
  launch: toolArguments.optional(),
  steps: z
    .array(z.record(z.string(), z.unknown(), "must be a tool's name and its arguments"))
    .min(1)
    .max(MAX_STEPS),
});

export interface FlowStep extends z.infer<typeof besideTool> {
  tool: string;
  args: Record<string, unknown>;
}

export interface Flow {
  description?: string;
  /** Each parameter's default. One with none is required, and its value is never shown. */
  params: Record<string, string | undefined>;
  timeout_ms?: number;
  launch?: Record<string, unknown>;
  steps: FlowStep[];
}

export interface ParsedFlow extends Flow, Lines {
  timeout_ms: number;
}

export function parseFlow(text: string, path: string): ParsedFlow {
  const { written, lineOf, malformed } = readYaml(text, path);
  function checked<Schema extends z.ZodType>(schema: Schema, value: unknown, keys: PropertyKey[]): z.output<Schema> {
    const { data, error } = schema.safeParse(value);
    const [issue] = error?.issues ?? [];
    if (!issue) return data as z.output<Schema>;
    const at = [...keys, ...issue.path];
    if (issue.code === "unrecognized_keys")
      throw malformed([...at, ...issue.keys.slice(0, 1)], `${quote(issue.keys[0])} is not known here`);
    const what = at.findLast((key) => typeof key === "string") ?? "a flow";
    throw malformed(at, `${what}: ${issue.message.replace(/^Invalid input: /, "")}`);
  }

  const version = Object(written).version;
  if (version !== String(FLOW_VERSION)) {
    const why =
      version === undefined
        ? "a flow begins with `version: 1`"
        : `the format's version is ${quote(version)}, not ${FLOW_VERSION}`;
    throw malformed(["version"], why, Number(version) > FLOW_VERSION ? "Upgrade glovebox." : undefined);
  }
  const { params, steps, ...rest } = checked(file, written, []);
  const stepAt = (step: Record<string, unknown>, at: number): FlowStep => {
    const known = Object.keys(besideTool.shape);
    const [tool, another] = Object.keys(step).filter((key) => !known.includes(key));
    if (!tool || another) {
      const meant = another && nearMiss(another, known);
      throw malformed(
        ["steps", at, another ?? ""],
        "a step names one tool",
        meant ? `Did you mean ${meant}?` : "Begin each step with a dash.",
      );
    }
    const args =
      tool === "read"
        ? { text: checked(pattern, step.read, ["steps", at, tool]) }
        : checked(toolArguments, step[tool], ["steps", at, tool]);
    return { tool, args, ...checked(besideTool, step, ["steps", at]) };
  };
  const defaults = Object.entries(params).map(([key, value]) => [key, typeof value === "string" ? value : undefined]);
  return { ...rest, params: Object.fromEntries(defaults), steps: steps.map(stepAt), lineOf, malformed };
}

/** A step as it stands in the file. */
export function writtenStep({ tool, args, window, expect, as }: FlowStep): Record<string, unknown> {
  const short =
    expect &&
    Object.entries(expect).map(([key, texts]) => [key, Array.isArray(texts) && texts.length === 1 ? texts[0] : texts]);
  const step = { [tool]: tool === "read" ? args.text : args, window, expect: short && Object.fromEntries(short), as };
  return JSON.parse(JSON.stringify(step));
}

/** A step's arguments and its check take a line each. */
function stepNode(document: Document, step: FlowStep) {
  const node = document.createNode(writtenStep(step));
  for (const { value } of isMap(node) ? node.items : []) if (isMap(value)) value.flow = true;
  return node;
}

const paramNode = (document: Document, fallback: string | undefined) =>
  document.createNode(fallback ?? { required: true }, { flow: true });

export function writeFlow({ params, launch, steps }: Flow): string {
  const document = new Document({ version: FLOW_VERSION });
  for (const [key, fallback] of Object.entries(params)) document.setIn(["params", key], paramNode(document, fallback));
  if (launch) document.set("launch", document.createNode(launch, { flow: true }));
  document.set("steps", document.createNode(steps.map((step) => stepNode(document, step))));
  // The library would leave some texts of several lines unquoted, in a form that it cannot read back.
  visit(document, {
    Scalar(_, scalar) {
      if (String(scalar.value).includes("\n")) scalar.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ ...LAYOUT, doubleQuotedAsJSON: true });
}

/** A flow's text with some steps in the place of others, and any new parameters. Its comments stay. */
export function spliceSteps(text: string, at: number, count: number, added: Pick<Flow, "steps" | "params">): string {
  // Silent, since a `---` at the end would otherwise be an error.
  const document: Document = parseDocument(text, { schema: "failsafe", logLevel: "silent" });
  const steps = document.get("steps");
  if (!isSeq(steps)) throw new Error("the flow has no list of steps");
  // This schema writes only text, so the new parts are read from text too.
  const fresh = parseDocument(writeFlow(added), { schema: "failsafe" });
  const nodes = fresh.get("steps");
  const [first] = steps.items.splice(at, count, ...(isSeq(nodes) ? nodes.items : []));
  const successor = steps.items[at];
  if (isNode(first) && isNode(successor)) successor.commentBefore ??= first.commentBefore;
  for (const key of Object.keys(added.params))
    if (!document.hasIn(["params", key])) document.setIn(["params", key], fresh.getIn(["params", key], true));
  return document.toString({ ...LAYOUT, doubleQuotedAsJSON: true });
}
