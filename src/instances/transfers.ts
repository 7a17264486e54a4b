// Files to and from an instance's staging folder, in pieces over its link. Each is checked by its SHA-256.
import { createHash, randomBytes } from "node:crypto";
import { dropped } from "../base/debug.ts";
import { Failure, quote } from "../base/errors.ts";
import type { Call } from "../protocol/link.ts";
import { FILE_PIECE_BYTES, type FileApi, MAX_FILE_BYTES, requireNewFileName } from "../protocol/viewing.ts";

function requireWithinLimit(name: string, size: number): void {
  if (size <= MAX_FILE_BYTES) return;
  const error = `${quote(name)} is larger than ${MAX_FILE_BYTES / 1e9} GB`;
  throw new Failure("refused", error, "Split it, or copy it to or from the instance's files_dir.");
}

/** Refuses at once what cannot be read. A file that changes on the way fails before its last piece. */
export async function openStaged(call: Call<FileApi>, name: string) {
  const first = await call("readStaged", { name, offset: 0 });
  const { size } = first;
  requireWithinLimit(name, size);
  const changed = new Failure("backend", `${quote(name)} changed during its download`, "Download it again.");
  async function* pieces() {
    const hash = createHash("sha256");
    for (let offset = 0; offset < size; ) {
      const { bytes, ...now } = offset ? await call("readStaged", { name, offset }) : first;
      if (!bytes?.length || bytes.length > size - offset || now.size !== size || now.modifiedMs !== first.modifiedMs)
        throw changed;
      offset += bytes.length;
      hash.update(bytes);
      if (offset === size && (await call("hashStaged", { name })).sha256 !== hash.digest("hex")) throw changed;
      yield bytes;
    }
  }
  return { size, pieces };
}

/** Refuses at once what cannot be staged. The result stores the file, which gets its name only once it is whole. */
export function prepareStaging(call: Call<FileApi>, name: string, size: number) {
  requireWithinLimit(requireNewFileName(name), size);
  const draft = randomBytes(8).toString("hex");
  const changed = new Failure("backend", `${quote(name)} did not arrive with its stated size`, "Send it again.");
  async function store(content: AsyncIterable<Buffer>): Promise<string> {
    const hash = createHash("sha256");
    let offset = 0;
    await call("appendToDraft", { draft, offset });
    for await (const chunk of content) {
      if (offset + chunk.length > size) throw changed;
      for (let at = 0; at < chunk.length; at += FILE_PIECE_BYTES)
        await call("appendToDraft", { draft, offset: offset + at, bytes: chunk.subarray(at, at + FILE_PIECE_BYTES) });
      offset += chunk.length;
      hash.update(chunk);
    }
    if (offset !== size) throw changed;
    return (await call("finishDraft", { draft, name, sha256: hash.digest("hex") })).name;
  }
  return (content: AsyncIterable<Buffer>): Promise<string> =>
    store(content).catch(async (cause) => {
      await call("finishDraft", { draft }).catch(dropped("deleting half a file"));
      throw cause;
    });
}
