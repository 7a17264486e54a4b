import { z } from "zod";
import { bytesOf } from "../../api/workspace/files.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { MAX_TEXT_FILE_BYTES } from "../../protocol/workspace.ts";
import { instance } from "../parameters.ts";

const path = z
  .string()
  .max(4096)
  .regex(/^[^\0]*[^\0/]$/, "must name a file");
const text = z.string().refine((value) => value.isWellFormed(), "holds a lone surrogate, which no file can");

export const readFile = defineTool({
  name: "read_file",
  description:
    "Read a text file of up to 1 MiB inside the instance. Relative paths resolve in files_dir. Long text is paged by offset.",
  readOnly: true,
  input: { path, offset: z.int().min(0).default(0), instance },
  run: (args, api) => api.workspace.read(args),
});

export const writeFile = defineTool({
  name: "write_file",
  description: "Create or replace a file inside the instance, atomically. Relative paths resolve in files_dir.",
  input: {
    path,
    content: text,
    encoding: z.enum(["text", "base64"]).default("text"),
    create_parent_directories: z.boolean().default(true),
    instance,
  },
  check: ({ content, encoding }) => void bytesOf(content, encoding),
  run: (args, api) => api.workspace.write(args),
});

export const editFile = defineTool({
  name: "edit_file",
  description:
    "Replace old_text, which must occur once unless replace_all is set, in a text file inside the instance. Keeps line ends, encoding and mode. With expected_sha256 (from read_file), refuses a file that has changed.",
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
  run: (args, api) => api.workspace.edit(args),
});
