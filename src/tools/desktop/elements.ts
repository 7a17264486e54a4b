import { z } from "zod";
import { Failure } from "../../base/errors.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { acting, button, count, modifiers, typable } from "../parameters.ts";

const label = z.string().trim().max(1000).optional();

function requireOne(id: number | undefined, text: string | undefined, name: string): void {
  if ((id === undefined) === !text)
    throw new Failure("usage", `give either \`id\` or \`${name}\``, "Ids come from parse_screen.");
}

export const clickElement = defineTool({
  name: "click_element",
  description:
    "Click an element, by id or by its label (text; needs no parse). Finds it where it is now and scrolls to it. If it is gone, covered or disabled, says so and does not click.",
  input: { id: z.int().optional(), text: label, button, count, modifiers, ...acting },
  check: ({ id, text }) => requireOne(id, text, "text"),
  run: (args, api) => api.elements.click(args),
});

export const fill = defineTool({
  name: "fill",
  description:
    'Set a field, by id or label, and read it back (verified). Takes text, a select\'s option text, "true" or "false" for a checkbox or radio, an ISO date, or a slider\'s number. submit presses Return unless verified is false.',
  input: { value: typable, id: z.int().optional(), label, submit: z.boolean().default(false), ...acting },
  check: ({ id, label }) => requireOne(id, label, "label"),
  run: (args, api) => api.elements.fill(args),
});
