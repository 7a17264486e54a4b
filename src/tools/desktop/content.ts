import { z } from "zod";
import { parseRange } from "../../base/content/cell-range.ts";
import { Failure, quote } from "../../base/errors.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { acting, instance, label } from "../parameters.ts";

function requireRange(text: string | undefined) {
  const range = text ? parseRange(text) : undefined;
  if (text && !range)
    throw new Failure("usage", `${quote(text)} is no range of cells`, 'Write it as "A1:D20" or "B10".');
  return range;
}

export const readElement = defineTool({
  name: "read_element",
  description:
    'All of a document, table or field, in view or not; by default the active window\'s. range="A1:D20" gives rows and formulas.',
  input: {
    id: z.int().optional(),
    label,
    range: z.string().trim().max(100).optional(),
    offset: z.int().min(0).default(0),
    instance,
  },
  check({ id, label, range }) {
    if (id !== undefined && label) throw new Failure("usage", "give `id` or `label`, not both", "Leave one out.");
    requireRange(range);
  },
  run: (args, api) => api.content.read({ ...args, range: requireRange(args.range) }),
});

export const selectText = defineTool({
  name: "select_text",
  description: "Scroll to words in the active window, or in element id, and select them.",
  input: {
    text: z.string().trim().min(1).max(1000),
    id: z.int().optional(),
    nth: z.int().min(1).optional(),
    ...acting,
  },
  run: (args, api) => api.content.select(args),
});
