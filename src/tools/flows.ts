import { z } from "zod";
import { Failure } from "../base/errors.ts";
import { CALL_MS } from "../base/timeouts.ts";
import { fromJson } from "../pipeline/arguments.ts";
import { type Context, defineTool, type Tool } from "../pipeline/tool.ts";
import { instance } from "./parameters.ts";

const MAX_PARAMS = 100;
export const MAX_WAIT_MS = 86_400_000;

const name = z.string().trim().max(4096);
const values = z
  .record(
    z.string(),
    z.union([z.string().max(100_000), z.number(), z.boolean()], "must be a text").transform(String),
    "must be a JSON object",
  )
  .refine((all) => Object.keys(all).length <= MAX_PARAMS, `holds more than ${MAX_PARAMS} values`);
/** Some clients refuse an object whose fields are not listed, so it is offered as JSON text, and taken in either form. */
const params = z
  .preprocess((given: z.input<typeof values> | string) => (given === "" ? {} : fromJson(given)), values)
  .meta({ type: "string", description: "A JSON object" })
  .default({});

/** A flow may use the desktop's tools even where only flows are offered, and other tools only where those are. */
export const stepTools = (desktop: Tool[], offered: Tool[]): Tool[] => [...new Set([...desktop, ...offered])];

export function flowTools(desktop: () => Tool[]) {
  /** Loaded on first use, with its YAML parser. */
  const flows = async (context: Context) =>
    new (await import("../flows/flows.ts")).Flows(context, stepTools(desktop(), context.tools));

  const saveFlow = defineTool({
    name: "save_flow",
    description:
      'Save the steps that succeeded on an instance as a flow, to run again with no model. params={"who":"Omar"} makes those values parameters. first and last choose a range, from 1 or from -1 at the end. mend=true instead saves the diff that run_flow offered. Read the returned flow.',
    input: {
      name: name.min(1),
      params,
      first: z.int().optional(),
      last: z.int().optional(),
      overwrite: z.boolean().default(false),
      mend: z.boolean().default(false),
      instance,
    },
    unbatchable: true,
    run: async (args, _, context) => (await flows(context)).save(args),
  });

  const runFlow = defineTool({
    name: "run_flow",
    description:
      'Replay a flow, on an instance of its own unless given one. It matches exactly, and halts where in doubt. After a halt, do that step yourself on the instance that it names, then pass that instance and resume=true. While status is "running", call again with run alone to wait, or with cancel=true.',
    input: {
      name: name.default(""),
      params,
      instance,
      resume: z.boolean().default(false),
      from_step: z.int().min(1).optional(),
      run: z.string().trim().max(100).default(""),
      cancel: z.boolean().default(false),
      wait_ms: z.number().min(0).max(MAX_WAIT_MS).default(CALL_MS.longestWait),
    },
    positionals: ["name"],
    unbatchable: true,
    check({ name, run, cancel }) {
      if (!run && (cancel || !name))
        throw new Failure(
          "usage",
          cancel ? "`cancel` needs `run`" : "`name` is missing",
          "Pass a name from list_flows, or a `run`.",
        );
    },
    waitsMs: ({ wait_ms }) => wait_ms,
    run: async (args, _, context) => (await flows(context)).run(args),
  });

  const listFlows = defineTool({
    name: "list_flows",
    description: "The saved flows and their parameters, or with name the text of one.",
    input: { name: name.default("") },
    positionals: ["name"],
    readOnly: true,
    unbatchable: true,
    run: async (args, _, context) => (await flows(context)).list(args),
  });

  return [saveFlow, runFlow, listFlows];
}
