import { Action } from "../api/action.ts";
import type { Api } from "../api/api.ts";
import type { Picture } from "../api/screen/capture.ts";
import type { ObserveOptions } from "../api/screen/observation.ts";
import { estimateTokens, TOKEN_BUDGET } from "../api/tokens.ts";
import { Failure } from "../base/errors.ts";
import { parseArguments, writtenArguments } from "./arguments.ts";
import { runStep, toolNamed } from "./step.ts";
import type { Args, Context, Reply, Tool } from "./tool.ts";

/** After these, a page may wait a moment before it reacts. */
const TYPING_TOOLS = ["type_text", "fill", "press_keys"];

interface WrittenStep {
  tool: string;
  args: Args;
}

function atStep(index: number, cause: unknown, results: Reply[]): Failure {
  const { code, message, fix, details } = Failure.from(cause);
  return new Failure(code, `step ${index}: ${message}`, fix, {
    ...details,
    failed_step: index,
    completed: results.length,
    results: shorten(results),
  });
}

/** Keeps the results within the size of one. The last ones say most about the screen, so the first long ones go. */
function shorten(results: Reply[]): Reply[] {
  let left = TOKEN_BUDGET + 500;
  const fit = (result: Reply) => {
    const cost = estimateTokens(JSON.stringify(result));
    if (cost > left) return { ok: true, action: result.action, truncated: true };
    left -= cost;
    return result;
  };
  return results.toReversed().map(fit).reverse();
}

/** Later steps count on a field holding its value, on its form being sent, and on a text that was waited for. */
function requireMet(result: Reply): void {
  const unmet = (what: string, fix: string, details: Reply) =>
    new Failure("refused", `${what}, so the rest was not run`, `${fix}, and run the remaining steps.`, details);
  if (result.verified === false)
    throw unmet("the field does not hold the value", "Correct the value", { filled: result });
  if (result.submitted === false) throw unmet("the form was not submitted", "Correct it", { filled: result });
  if (result.action === "wait_for_text" && result.timed_out)
    throw unmet("the wait timed out", "Look at the screen", { waited: result });
}

function parseSteps(steps: WrittenStep[], tools: Tool[]) {
  return steps.map((step, index) => {
    try {
      const tool = toolNamed(tools, step.tool);
      if (tool.unbatchable) throw new Failure("usage", `${tool.name} cannot be a step`, "Call it by itself.");
      const warnings: string[] = [];
      return {
        tool,
        args: parseArguments(tool, step.args, warnings),
        written: writtenArguments(tool, step.args),
        warnings,
      };
    } catch (cause) {
      throw atStep(index, cause, []);
    }
  });
}

type ParsedStep = ReturnType<typeof parseSteps>[number];

/** Checks every step's arguments, and lets the first step start an instance where it would by itself. */
export async function prepareBatch(steps: WrittenStep[], api: Api, context: Context): Promise<void> {
  const [first] = parseSteps(steps, context.tools);
  if (first && first.args.instance === undefined) await first.tool.prepare?.(first.args, api, context);
}

async function checkOnInstance({ tool, args }: ParsedStep, { call }: Context): Promise<void> {
  if ((args.instance ?? call.number) !== call.number) {
    const error = `it names another instance than the batch's, ${call.number}`;
    throw new Failure("usage", error, "Pass `instance` to the batch alone.");
  }
  call.requireOnScreen(tool.points?.(args) ?? []);
  await call.begin();
}

async function runSteps(steps: ParsedStep[], context: Context) {
  const { call } = context;
  const results: Reply[] = [];
  const own = call.warnings;
  let picture: Picture | undefined;
  try {
    for (const step of steps) {
      const { tool, warnings } = step;
      call.warnings = warnings;
      const { picture: taken, ...fields } = await runStep(step, context, false);
      if (taken && picture) own.push("Only the last image is returned.");
      picture = taken ?? picture;
      const result = { ok: true, action: tool.name, ...fields, ...(warnings.length && { warnings }) };
      if (results.length < steps.length - 1) requireMet(result);
      results.push(result);
    }
  } catch (cause) {
    // The failed step has no result to hold its warnings, which may name the cause.
    own.push(...call.warnings);
    throw atStep(results.length, cause, results);
  } finally {
    call.warnings = own;
  }
  return { completed: results.length, results: shorten(results), picture };
}

/** Runs the steps in one turn at the input, and stops at the first that fails. */
export function runBatch({ steps, ...after }: { steps: WrittenStep[] } & ObserveOptions, context: Context) {
  const { call, tools } = context;
  const typed = TYPING_TOOLS.includes(steps.at(-1)?.tool ?? "");
  return Action.run(call, { ...after, typed }, async (action) => {
    call.choose((await action.begin()).hello.instance);
    const parsed = parseSteps(steps, tools);
    for (const [index, step] of parsed.entries())
      await checkOnInstance(step, context).catch((cause) => Promise.reject(atStep(index, cause, [])));
    return runSteps(parsed, context);
  });
}
