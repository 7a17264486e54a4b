import { z } from "zod";
import { pageOfText } from "../../api/tokens.ts";
import { Failure } from "../../base/errors.ts";
import { defineTool, instance } from "../../pipeline/tool.ts";
import { MAX_TEXT_FILE_BYTES } from "../../protocol/workspace.ts";

const MAX_BINARY_BYTES = 6 * 1024 * 1024;
const path = z
  .string()
  .max(4096)
  .regex(/^[^\0]*[^\0/]$/, "must name a file");
const text = z.string().refine((value) => value.isWellFormed(), "holds a lone surrogate, which no file can");

function bytesOf(content: string, encoding: "text" | "base64"): Buffer {
  const limit = encoding === "text" ? MAX_TEXT_FILE_BYTES : MAX_BINARY_BYTES;
  const bytes = Buffer.from(content, encoding === "text" ? "utf8" : "base64");
  if (bytes.length > limit) {
    throw new Failure(
      "usage",
      `the content is larger than ${limit >> 20} MiB`,
      "Write it in parts, and join them with terminal_execute.",
    );
  }
  // The decoder skips whatever it does not know.
  const digits = encoding === "base64" && content.replace(/\s/g, "").replace(/==?$/, "");
  if (digits && (/[^\w+/-]/.test(digits) || digits.length % 4 === 1)) {
    throw new Failure("usage", "`content` is not base64", 'Correct it, or pass encoding="text".');
  }
  return bytes;
}

export const readFile = defineTool({
  name: "read_file",
  description:
    "Read a text file of up to 1 MiB inside the instance. Relative paths resolve in files_dir. Long text is paged by offset.",
  kind: "look",
  input: { path, offset: z.int().min(0).default(0), instance },
  async run({ path, offset }, call) {
    const { text: whole, ...facts } = await call.ask("readFile", { path });
    const { text: content, ...page } = pageOfText(whole, offset);
    return { ...facts, content, ...page };
  },
});

export const writeFile = defineTool({
  name: "write_file",
  description: "Create or replace a file inside the instance, atomically. Relative paths resolve in files_dir.",
  kind: "manage",
  input: {
    path,
    content: text,
    encoding: z.enum(["text", "base64"]).default("text"),
    create_parent_directories: z.boolean().default(true),
    instance,
  },
  check: ({ content, encoding }) => void bytesOf(content, encoding),
  async run({ path, content, encoding, create_parent_directories: makeParents }, call) {
    return { ...(await call.ask("writeFile", { path, bytes: bytesOf(content, encoding), makeParents })) };
  },
});

export const editFile = defineTool({
  name: "edit_file",
  description:
    "Replace old_text, which must occur once unless replace_all is set, in a text file inside the instance. Keeps line ends, encoding and mode. With expected_sha256 (from read_file), refuses a file that has changed.",
  kind: "manage",
  input: {
    path,
    old_text: text.min(1).max(MAX_TEXT_FILE_BYTES),
    new_text: text.max(MAX_TEXT_FILE_BYTES),
    replace_all: z.boolean().default(false),
    expected_sha256: z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^([0-9a-f]{64})?$/, "must be 64 hex digits")
      .default(""),
    instance,
  },
  async run({ path, old_text: oldText, new_text: newText, replace_all: all, expected_sha256 }, call) {
    return { ...(await call.ask("editFile", { path, oldText, newText, all, sha256: expected_sha256 || undefined })) };
  },
});
