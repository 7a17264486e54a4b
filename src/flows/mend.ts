// Takes what an agent has done since a halt as the mend of the step that halted.

import { existsSync } from "node:fs";
import { basename } from "node:path";
import { applyPatch, createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { logDropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { labelParameter } from "../pipeline/recorder.ts";
import type { Halt, Memory } from "../protocol/flows/memory.ts";
import { mendPath, readSavedText } from "./files.ts";
import { type FlowStep, parseFlow, spliceSteps } from "./format.ts";
import { flowFrom } from "./from-memory.ts";
import { isImpliedBy } from "./replay.ts";

type Place = Pick<Halt, "text" | "at" | "done" | "params">;

/** A check that waited for the target of a step that has been replaced. */
function withoutTarget(step: FlowStep, replaced: FlowStep): FlowStep {
  const text = step.expect?.text?.filter((one) => !isImpliedBy({ ...step, expect: { text: [one] } }, replaced));
  return { ...step, expect: text?.length ? { text } : undefined };
}

const actionOf = ({ tool, args }: FlowStep) =>
  JSON.stringify([tool, args[labelParameter(tool) ?? ""] ?? args.keys ?? args.action, args.within]);

const onlyLooks = ({ tool }: FlowStep) => /^(wait_|read)/.test(tool);

/** The first of the flow's steps that a mend has not done. Those before it must not be done again. */
function endOfMend(mend: FlowStep[], steps: FlowStep[], { at, done }: Halt): number {
  const last = mend.map(actionOf).at(-1);
  const [halted, ...later] = steps.slice(at, at + mend.length + 2);
  if (!done && halted && !onlyLooks(halted) && mend.every(onlyLooks)) return at;
  if (!done && halted && actionOf(halted) === last) return at + 1;
  return at + 2 + later.findIndex((step) => actionOf(step) === last);
}

/** The flow's text with the mend in it, and where to go on. `next` is the step to go on from, if the caller has named one. */
export function mended(memory: Memory, halt: Halt & { since: number }, next: number | undefined): Place {
  const { text, at, done, path } = halt;
  const range = { first: halt.since + 1, last: memory.forgotten + memory.steps.length };
  if (range.first > range.last) return next === undefined ? halt : { ...halt, at: next, done: false };
  const flow = parseFlow(text, path);
  const hidden = Object.keys(flow.params).filter((name) => flow.params[name] === undefined);
  const { steps, params } = flowFrom(memory, range, halt.params, hidden).flow;
  const [previous, halted] = [flow.steps[at - 1], flow.steps[at]];
  if (!halted) return halt;
  const end = next ?? endOfMend(steps, flow.steps, halt);
  if (end < at) return { ...halt, at: end, done: false };
  const isReplaced = !done && end > at;
  // A mend that has only cleared the way has not done the step, and the step's own check shows that.
  const isChecked = isReplaced && next === undefined && end === at + 1 && halted.expect !== undefined;
  const mend = steps.map((step) => (isChecked && step === steps.at(-1) ? { ...step, expect: halted.expect } : step));
  const from = isReplaced && previous && isImpliedBy(previous, halted) ? at - 1 : at;
  // Where the action happened, it stays, and what its check waited for is taken to come with the mend.
  const kept =
    done && end > at
      ? [{ ...halted, expect: undefined }]
      : previous && from < at
        ? [withoutTarget(previous, halted)]
        : [];
  return {
    text: spliceSteps(text, from, end - from, { steps: [...kept, ...mend], params }),
    at: from + kept.length + mend.length - Number(isChecked),
    done: isChecked,
    // A password that was typed in the mend has been used already.
    params: { ...Object.fromEntries(Object.keys(params).map((name) => [name, ""])), ...halt.params },
  };
}

export const diffOf = (path: string, before: string, after: string): string =>
  createTwoFilesPatch(basename(path), basename(path), before, after, undefined, undefined, {
    context: 2,
    headerOptions: FILE_HEADERS_ONLY,
  });

/** A flow's text with the mend that a run has left beside its file. */
export function withMend(path: string, flow: string): string {
  const diff = mendPath(path);
  if (!existsSync(diff))
    throw new Failure("not-found", "no run has offered a mend of this flow", "Resume a halted run to its end first.");
  let text: string | false = flow;
  try {
    text = applyPatch(flow, readSavedText(diff));
  } catch (cause) {
    logDropped("reading a mend", cause);
  }
  // The library passes over whatever it does not know, so a text that is no diff changes nothing.
  if (text === flow)
    throw new Failure("usage", `${diff} is damaged, or cannot be read`, "Edit the flow by it, or mend a run again.");
  if (text !== false) return text;
  throw new Failure("refused", "the flow has changed where the mend belongs", `Edit it by ${diff}.`);
}
