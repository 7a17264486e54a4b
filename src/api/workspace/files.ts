import { hash } from "node:crypto";
import { Failure } from "../../base/errors.ts";
import { MAX_TEXT_FILE_BYTES } from "../../protocol/workspace.ts";
import type { Call } from "../call.ts";
import { pageOfText } from "../tokens.ts";

const MAX_BINARY_BYTES = 6 * 1024 * 1024;

export function bytesOf(content: string, encoding: "text" | "base64"): Buffer {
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

interface Write {
  path: string;
  content: string;
  encoding: "text" | "base64";
  create_parent_directories: boolean;
}

interface Edit {
  path: string;
  old_text: string;
  new_text: string;
  replace_all: boolean;
  expected_sha256: string;
}

/** Files inside an instance, as its apps see them. */
export class WorkspaceFiles {
  constructor(private readonly call: Call) {}

  async read({ path, offset }: { path: string; offset: number }) {
    const { text: whole, warnings: _, ...facts } = await this.call.ask("readFile", { path });
    const { text: content, ...page } = pageOfText(whole, offset);
    return { ...facts, content, ...page };
  }

  async write({ path, content, encoding, create_parent_directories: makeParents }: Write) {
    const bytes = bytesOf(content, encoding);
    const { warnings: _, ...written } = await this.call.ask("writeFile", { path, bytes, makeParents });
    // A secret may have been masked in the hash, by chance.
    if (/^[\da-f]{64}$/.test(written.sha256) && written.sha256 !== hash("sha256", bytes))
      throw new Failure("backend", `${written.path} did not arrive as it was sent`, "Write it again.");
    return written;
  }

  async edit({ path, old_text: oldText, new_text: newText, replace_all: all, expected_sha256 }: Edit) {
    const edit = { path, oldText, newText, all, sha256: expected_sha256 || undefined };
    const { warnings: _, ...facts } = await this.call.ask("editFile", edit);
    return facts;
  }
}
