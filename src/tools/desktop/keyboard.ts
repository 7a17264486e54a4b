import { z } from "zod";
import { parseChords } from "../../api/keys/chords.ts";
import { Failure } from "../../base/errors.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { acting, instance, typable } from "../parameters.ts";

const MAX_CLIPBOARD_BYTES = 8 * 1024 * 1024;

export const typeText = defineTool({
  name: "type_text",
  description:
    "Type any Unicode text, exactly, into whatever has the focus. \\n is Return and \\t is Tab. For a form field, prefer fill.",
  input: { text: typable, ...acting },
  run: (args, api) => api.keyboard.type(args),
});

export const pressKeys = defineTool({
  name: "press_keys",
  description:
    'Press keys. + joins a chord and spaces separate chords: "Return", "ctrl+l", "Tab Tab space", "alt+Left".',
  input: { keys: z.string().transform(parseChords), ...acting },
  run: (args, api) => api.keyboard.press(args),
});

export const clipboard = defineTool({
  name: "clipboard",
  description: "Get or set the text on the instance's own clipboard. Long text is paged by offset.",
  input: {
    action: z.enum(["get", "set"]).default("get"),
    text: z.string().default(""),
    offset: z.int().min(0).default(0),
    instance,
  },
  check({ action, text }) {
    if (action === "get" && text)
      throw new Failure("usage", '`text` was given, but `action` is "get"', 'Add action="set".');
    if (Buffer.byteLength(text) > MAX_CLIPBOARD_BYTES)
      throw new Failure("usage", "the text is larger than 8 MB", "Paste it in parts.");
  },
  run: async ({ action, text, offset }, { keyboard }) =>
    action === "set" ? keyboard.setClipboard(text) : keyboard.readClipboard(offset),
});
