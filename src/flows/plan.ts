// Checks a flow and the values for one run of it, before anything is done.

import { menuSteps } from "../api/desktop/menus.ts";
import { Failure, quote } from "../base/errors.ts";
import { nearMiss } from "../base/near-miss.ts";
import { fold } from "../base/text.ts";
import { parseArguments } from "../pipeline/arguments.ts";
import { labelParameter, targetParameter } from "../pipeline/recorder.ts";
import { toolNamed } from "../pipeline/step.ts";
import type { Args, Tool } from "../pipeline/tool.ts";
import { ELEMENT_TYPES, type ElementType } from "../protocol/elements.ts";
import type { FlowStep, ParsedFlow } from "./format.ts";
import { FILES_DIR } from "./from-memory.ts";
import { fillArguments, fillIn, namesIn, type Values, withFileNames } from "./template.ts";

const NOT_IN_A_FLOW = ["id", "instance", "observe", "exact"];

const OF_AN_END = ["text", "type", "within", "column", "nth"];

type Strict = { type?: ElementType; column?: string; words?: string; path?: string[] };

/** An element that is looked for before a call, which gets its id. */
export interface Located {
  wanted: Args;
  strict: Strict;
}

/** A step's call. `locate` has the targets that its tool can take only as ids, by their parameter. */
export interface PlannedCall {
  args: Args;
  strict: Strict;
  locate?: Record<string, Located>;
}

function strictFor({ type: written, column, words }: Args): Strict {
  const type = ELEMENT_TYPES.find((one) => one === written);
  if (written !== undefined && !type)
    throw new Failure("usage", `there is no type ${quote(written)}`, `Use one of ${ELEMENT_TYPES.join(", ")}.`);
  return { type, column: column?.toString(), words: words?.toString() };
}

/** An end of a drag is a label, or a target with a type and a context. */
function planDrag(filled: Args, timeoutMs: number): PlannedCall {
  const args: Args = { timeout_ms: timeoutMs, ...filled };
  const locate: Record<string, Located> = {};
  for (const end of ["from", "to"].filter((name) => typeof filled[name] === "object")) {
    const target: Args = Object(filled[end]);
    const isSound = Object.entries(target).every(
      ([key, value]) => OF_AN_END.includes(key) && typeof value === "string",
    );
    if (!isSound || !target.text || !/^[1-9]\d*$/.test(String(target.nth ?? 1)))
      throw new Failure("usage", `\`${end}\` is no target`, `Give a label, or a map of ${OF_AN_END.join(", ")}.`);
    locate[end] = { wanted: { ...target, timeout_ms: args.timeout_ms }, strict: strictFor(target) };
    // Any id will do until the element has been found.
    args[end] = 1;
  }
  return { args, strict: {}, locate };
}

export function planCall(tool: Tool, step: FlowStep, values: Values, timeoutMs: number): PlannedCall {
  const filled = fillArguments(tool.name, step.args, values);
  if (tool.name === "drag") return planDrag(filled, timeoutMs);
  const { shape } = tool.input;
  const isTargeted = "id" in shape && !("type" in shape);
  const { type: _, column: __, words: ___, ...rest } = filled;
  // The path is split as it is written, so that a value such as `Home > Garden` stays one label.
  const path = menuSteps(String(step.args.text ?? "")).map((one) => fillIn(one, values));
  const strict = { ...(isTargeted && strictFor(filled)), path };
  const args = isTargeted ? rest : filled;
  const name = targetParameter(tool.name);
  if (strict.words && !fold(String(args[name])).includes(fold(strict.words)))
    throw new Failure("usage", `\`words\` are no part of \`${name}\``, `Give \`${name}\` the whole paragraph or line.`);
  const isNarrowed = !("within" in shape) && [strict.type, args.within, args.nth].some(Boolean);
  if (isTargeted && name in args && (!(name in shape) || isNarrowed)) {
    const { [name]: text, within, nth, timeout_ms = timeoutMs, ...others } = args;
    const [own, ofTarget] = "nth" in shape ? [{ nth }, {}] : [{}, { nth }];
    const wanted = { text, within, timeout_ms, ...ofTarget };
    return { args: { ...others, ...own }, strict, locate: { id: { wanted, strict } } };
  }
  const looksUp = args[labelParameter(tool.name) ?? ""];
  return { args: { ...(looksUp && "timeout_ms" in shape ? { timeout_ms: timeoutMs } : {}), ...args }, strict };
}

function checkCall(tool: Tool, step: FlowStep, values: Values): void {
  const banned = NOT_IN_A_FLOW.find((name) => name in step.args);
  if (banned) throw new Failure("usage", `a flow's step takes no \`${banned}\``, "Remove it.");
  const byId = ["within", "from", "to"].find((name) => /^\s*id:\d+\s*$/.test(String(step.args[name])));
  if (byId) throw new Failure("usage", `\`${byId}\` is an id, which lasts for one instance`, "Give a text.");
  const warnings: string[] = [];
  parseArguments(tool, planCall(tool, step, values, 0).args, warnings);
  if (warnings[0])
    throw new Failure("usage", warnings[0].replace(/ was ignored\.$/, " is not the tool's"), "Remove it.");
}

/** The value of each parameter for a run. */
export function valuesFor({ params }: ParsedFlow, given: Values): Values {
  const names = Object.keys(params);
  for (const name of Object.keys(given).filter((one) => !names.includes(one))) {
    const meant = nearMiss(name, names);
    const fix = meant ? `Did you mean ${meant}?` : `Its parameters are: ${names.join(", ") || "none"}.`;
    throw new Failure("usage", `the flow has no parameter ${quote(name)}`, fix);
  }
  const values = { ...params, ...given };
  const missing = names.filter((name) => values[name] === undefined);
  if (missing.length)
    throw new Failure("usage", `the flow needs a value for ${missing.join(", ")}`, "Pass it in `params`.");
  return Object.fromEntries(names.map((name) => [name, values[name] ?? ""]));
}

function requireKnown(data: unknown, values: Values): void {
  const unknown = namesIn(data).find((name) => !Object.hasOwn(values, name));
  if (unknown)
    throw new Failure("usage", `{{${unknown}}} is no parameter, and no earlier step reads it`, "Add it to `params`.");
}

/** The names that have a value once a step is done: its `as`, and all those of a `read`. */
export const outputsOf = ({ tool, args, as }: FlowStep): string[] => [
  ...(tool === "read" ? namesIn(args) : []),
  ...(as ? [as] : []),
];

/** Refuses, with its line, the first step that could not be run with these values. */
export function checkFlow(flow: ParsedFlow, tools: Tool[], params: Values): void {
  // What is known only during the run gets a value that any argument takes.
  const values: Values = { [FILES_DIR]: "/", ...withFileNames(params) };
  function checkStep(step: FlowStep): void {
    requireKnown([step.tool !== "read" && step.args, step.window], values);
    if (step.tool === "read") {
      const read = namesIn(step.args).filter((name) => !Object.hasOwn(values, name));
      if (read.length === 0 || read.length > 3)
        throw new Failure(
          "usage",
          "`read` takes a text with 1 to 3 new names",
          'Write it as in "Order {{number}} was placed".',
        );
    } else {
      const tool = toolNamed(tools, step.tool);
      if (tool.unbatchable) throw new Failure("usage", `${tool.name} cannot be a step`, "Remove it.");
      checkCall(tool, step, values);
    }
    if (step.as && Object.hasOwn(params, step.as))
      throw new Failure("usage", `${step.as} is a parameter's name`, "Give `as` another.");
    for (const name of outputsOf(step)) if (!Object.hasOwn(values, name)) values[name] = "1";
    requireKnown(step.expect, values);
  }
  function withLine(path: PropertyKey[], check: () => void): void {
    try {
      check();
    } catch (cause) {
      if (!(cause instanceof Failure)) throw cause;
      throw flow.malformed(path, cause.message, cause.fix);
    }
  }
  const { launch, steps } = flow;
  withLine(["launch"], () =>
    launch?.command ? checkStep({ tool: "launch_app", args: launch }) : requireKnown(launch, values),
  );
  for (const [at, step] of steps.entries()) withLine(["steps", at], () => checkStep(step));
}
