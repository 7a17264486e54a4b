import { z } from "zod";
import type { Wanted } from "../../api/desktop/targets.ts";
import { Failure } from "../../base/errors.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { acting, button, byLabel, count, label, modifiers, orList, typable } from "../parameters.ts";

/** `name` is the parameter that holds the label. */
export function requireOne({ id, text, within, exact, nth, timeout_ms }: Wanted, name: string): void {
  if ((id === undefined) === !text)
    throw new Failure("usage", `give either \`id\` or \`${name}\``, "Ids come from parse_screen.");
  if (id !== undefined && (within !== undefined || nth !== undefined || exact || timeout_ms)) {
    const error = "`within`, `exact`, `nth` and `timeout_ms` apply to a label, and not to an id";
    throw new Failure("usage", error, `Leave them out, or pass \`${name}\`.`);
  }
}

export const clickElement = defineTool({
  name: "click_element",
  description:
    'Click an element, by id or by its label (text; needs no parse). "File > Export > PDF" walks a menu. Waits for it and scrolls to it. within: the text or id:N of its row, group or dialog. nth counts from 1. If it is gone, covered or disabled, says so and does not click.',
  input: { id: z.int().optional(), text: label, ...byLabel, button, count, modifiers, ...acting },
  check: (args) => requireOne(args, "text"),
  run: (args, api) => api.elements.click(args),
});

export const fill = defineTool({
  name: "fill",
  description:
    'Set a field, by id or label, and read it back (verified). Takes text, an option\'s text (a JSON list for several), "true" or "false" for a checkbox or radio, an ISO date, or a slider\'s number. commit leaves the field; submit presses Return unless verified is false.',
  input: {
    value: orList(typable).optional(),
    secret: z.string().trim().max(100).optional().describe("In place of value: a name from status"),
    id: z.int().optional(),
    label,
    ...byLabel,
    submit: z.boolean().default(false),
    commit: z.boolean().default(false),
    ...acting,
  },
  positionals: ["value"],
  check(args) {
    if (args.secret ? args.value : args.value === undefined) {
      const error = args.secret ? "both `value` and `secret` are given" : "`value` is missing";
      throw new Failure("usage", error, "Give either `value` or `secret`.");
    }
    requireOne({ ...args, text: args.label }, "label");
  },
  run: (args, api) => api.elements.fill(args),
});
