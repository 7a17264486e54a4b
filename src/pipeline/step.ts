import { apiFor } from "../api/api.ts";
import type { Call } from "../api/call.ts";
import { debug } from "../base/debug.ts";
import { Failure, quote } from "../base/errors.ts";
import { nearMiss } from "../base/near-miss.ts";
import { logEntryOf, type Step } from "./log-entry.ts";
import { StepRecorder } from "./recorder.ts";
import type { Args, Context, Reply, Tool } from "./tool.ts";

export interface ParsedCall {
  tool: Tool;
  args: Args;
  /** The arguments before defaults and transforms. */
  written: Args;
}

export function toolNamed(tools: Tool[], name: string): Tool {
  const tool = tools.find((one) => one.name === name);
  if (tool) return tool;
  const names = tools.map((one) => one.name);
  const meant = nearMiss(name, names);
  throw new Failure(
    "usage",
    `there is no tool ${quote(name)}`,
    meant ? `Did you mean ${meant}?` : `Use one of: ${names.join(", ")}.`,
  );
}

async function outcomeOf(
  { tool, args }: ParsedCall,
  context: Context,
  recorder: StepRecorder,
): Promise<Step["outcome"]> {
  const api = apiFor(context.call);
  try {
    await tool.prepare?.(args, api, context);
    await recorder.before();
    context.call.requireOnScreen(tool.points?.(args) ?? []);
    return { reply: await tool.run(args, api, context) };
  } catch (cause) {
    return { failure: Failure.from(cause) };
  }
}

/** The action log's words, which hold no typed text. Nor does the debug log get an error's message, which may. */
function debugStep(step: Step): void {
  const { action, detail, ms } = logEntryOf(step);
  const outcome = "failure" in step.outcome ? `failed (${step.outcome.failure.code})` : "ok";
  debug(`${action} ${detail && `${detail} `}${outcome} ${ms} ms`);
}

/** Runs a tool whose arguments have been parsed, and logs it. Only a step of a batch is not the `last` of its call. */
export async function runStep(parsed: ParsedCall, context: Context, last: boolean): Promise<Reply> {
  const { tool, args, written } = parsed;
  const call: Call = context.call;
  const recorder = new StepRecorder(call, tool, args, written);
  const begun = performance.now();
  debug(`${tool.name} begins`);
  const outcome = await outcomeOf(parsed, context, recorder);
  const step: Step = { tool, args, target: call.target, outcome, ms: performance.now() - begun };
  const remembered = "reply" in outcome ? await recorder.after(outcome.reply) : undefined;
  call.target = undefined;
  if (call.settings.debug) debugStep(step);
  await call.finish(() => (tool.unlogged ? undefined : logEntryOf(step)), last, remembered);
  if ("failure" in outcome) throw outcome.failure;
  return outcome.reply;
}
