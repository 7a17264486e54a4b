import { z } from "zod";
import type { Call } from "../../api/call.ts";
import { estimateTokens, TOKEN_BUDGET } from "../../api/tokens.ts";
import { Failure } from "../../base/errors.ts";
import { parseArguments } from "../../pipeline/arguments.ts";
import { checkPoints, perform, toolNamed } from "../../pipeline/call-tool.ts";
import { type Args, defineTool, type Picture, type Reply } from "../../pipeline/tool.ts";
import { isDataTool } from "../data.ts";

const MAX_STEPS = 50;
const UNBATCHABLE = ["batch", "close_instance"];

interface Step {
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

function parseSteps(steps: Step[], call: Call) {
  return steps.map((step, index) => {
    try {
      const tool = toolNamed(call.session, step.tool);
      if (UNBATCHABLE.includes(tool.name) || isDataTool(tool))
        throw new Failure("usage", `${tool.name} cannot be a step`, "Call it by itself.");
      const warnings: string[] = [];
      return { tool, args: parseArguments(tool, step.args, warnings), warnings };
    } catch (cause) {
      throw atStep(index, cause, []);
    }
  });
}

export const batch = defineTool({
  name: "batch",
  description:
    'Run up to 50 tool calls in order on one instance, with no other input between. All are checked first; stops at the first failure. Example: [{"tool":"fill","args":{"label":"User","value":"ana"}},{"tool":"click_element","args":{"text":"Log in"}}]',
  kind: "act",
  input: {
    steps: z
      .array(z.strictObject({ tool: z.string(), args: z.looseObject({}).default({}) }))
      .min(1)
      .max(MAX_STEPS),
  },
  types: ({ steps }) => ["type_text", "fill", "press_keys"].includes(steps.at(-1)?.tool ?? ""),
  async prepare({ steps }, call) {
    const [first] = parseSteps(steps, call);
    if (first?.args.instance === undefined) await first?.tool.prepare?.(first.args, call);
  },
  async run({ steps }, call) {
    const { instance } = (await call.connect()).hello;
    call.choose(instance);
    const parsed = parseSteps(steps, call);
    for (const [index, { tool, args }] of parsed.entries()) {
      if ((args.instance ?? instance) !== instance) {
        throw atStep(
          index,
          new Failure(
            "usage",
            `it names another instance than the batch's, ${instance}`,
            "Pass `instance` to the batch alone.",
          ),
          [],
        );
      }
      await checkPoints(tool, args, call).catch((cause) => Promise.reject(atStep(index, cause, [])));
    }
    const results: Reply[] = [];
    const own = call.warnings;
    let picture: Picture | undefined;
    try {
      for (const { tool, args, warnings } of parsed) {
        call.warnings = warnings;
        const { picture: taken, ...fields } = await perform(tool, args, call);
        if (taken && picture) own.push("Only the last image is returned.");
        picture = taken ?? picture;
        const result = { ok: true, action: tool.name, ...fields, ...(warnings.length && { warnings }) };
        if (results.length < parsed.length - 1) requireMet(result);
        results.push(result);
      }
    } catch (cause) {
      throw atStep(results.length, cause, results);
    } finally {
      call.warnings = own;
    }
    return { completed: results.length, results: shorten(results), picture };
  },
});
