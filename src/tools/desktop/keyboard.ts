import { z } from "zod";
import { parseChords } from "../../api/keys/chords.ts";
import { typable } from "../../api/keys/typable.ts";
import { pageOfText } from "../../api/tokens.ts";
import { Failure } from "../../base/errors.ts";
import { defineTool, instance } from "../../pipeline/tool.ts";

const MAX_CLIPBOARD_BYTES = 8 * 1024 * 1024;

export const typeText = defineTool({
  name: "type_text",
  description:
    "Type any Unicode text, exactly, into whatever has the focus. \\n is Return and \\t is Tab. For a form field, prefer fill.",
  kind: "act",
  input: { text: typable },
  types: () => true,
  async run({ text }, call) {
    const { window } = await call.ask("type", { text });
    return { detail: `typed ${[...text].length} characters`, method: "keys", window };
  },
});

export const pressKeys = defineTool({
  name: "press_keys",
  description:
    'Press keys. + joins a chord and spaces separate chords: "Return", "ctrl+l", "Tab Tab space", "alt+Left".',
  kind: "act",
  input: { keys: z.string().transform(parseChords) },
  types: ({ keys }) =>
    keys.chords.some(
      ([first = 0, second]) => second === undefined && (first < 0xfe00 || first === 0xff08 || first > 0xffff),
    ),
  async run({ keys: { words, chords } }, call) {
    const { window } = await call.ask("press", { chords });
    return { detail: `pressed ${words.length === 1 ? words[0] : `${words.length} chords`}`, keys: words, window };
  },
});

export const clipboard = defineTool({
  name: "clipboard",
  description: "Get or set the text on the instance's own clipboard. Long text is paged by offset.",
  kind: "manage",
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
  async run({ action, text, offset }, call) {
    if (action === "set") {
      if (!text.isWellFormed()) call.warnings.push("A lone surrogate was replaced by U+FFFD.");
      await call.ask("hold", {});
      await call.ask("setClipboard", { text: text.toWellFormed() });
      return { set: true, length: pageOfText(text, 0, 0).length };
    }
    const held = await call.ask("clipboard", {});
    if (held.cut) call.warnings.push("The clipboard holds more than 16 MB, and only that much was read.");
    return { ...pageOfText(held.text, offset), empty: held.text === "" };
  },
});
