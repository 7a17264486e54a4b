// Files between a person's browser and an instance's staging folder. This process opens none of them: the guest does.
import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { dropped } from "../base/debug.ts";
import { Failure, quote } from "../base/errors.ts";
import type { Call } from "../protocol/link.ts";
import { FILE_PIECE_BYTES, type FileApi, MAX_FILE_BYTES, requireNewFileName } from "../protocol/viewing.ts";

/** Answers one HTTP request. */
export interface Transfer {
  method: "GET" | "PUT";
  serve(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

function requireWithinLimit(name: string, size: number): void {
  if (size <= MAX_FILE_BYTES) return;
  const error = `${quote(name)} is larger than ${MAX_FILE_BYTES / 1e9} GB`;
  throw new Failure("refused", error, "Split it, or copy it to or from the instance's files_dir.");
}

/** RFC 8187's form, in which nothing of the name is read as part of the header. */
const attachment = (name: string) =>
  `attachment; filename*=UTF-8''${encodeURIComponent(name).replace(/['()*]/g, (one) => `%${one.charCodeAt(0).toString(16)}`)}`;

/** Refuses at once what cannot be downloaded. A file that changes on the way fails, and never arrives mixed. */
export async function prepareDownload(call: Call<FileApi>, name: string): Promise<Transfer> {
  const first = await call("readStaged", { name, offset: 0 });
  const { size } = first;
  requireWithinLimit(name, size);
  async function* pieces() {
    for (let offset = 0; offset < size; ) {
      const { bytes, ...now } = offset ? await call("readStaged", { name, offset }) : first;
      if (!bytes?.length || bytes.length > size - offset || now.size !== size || now.modifiedMs !== first.modifiedMs)
        throw new Failure("backend", `${quote(name)} changed during its download`, "Download it again.");
      offset += bytes.length;
      yield bytes;
    }
  }
  return {
    method: "GET",
    serve(_, response) {
      response.writeHead(200, {
        "Content-Type": "application/octet-stream",
        "Content-Length": size,
        "Content-Disposition": attachment(name),
        "Content-Security-Policy": "sandbox",
      });
      return pipeline(pieces, response);
    },
  };
}

/** The file gets its name only once all of it has arrived. The answer is that name. */
export function prepareUpload(call: Call<FileApi>, name: string, size: number): Transfer {
  requireWithinLimit(requireNewFileName(name), size);
  const draft = randomBytes(8).toString("hex");
  const changed = new Failure("backend", `${quote(name)} did not arrive with its stated size`, "Drop it again.");
  async function store(request: IncomingMessage): Promise<string> {
    let offset = 0;
    await call("appendToDraft", { draft, offset });
    for await (const chunk of request as AsyncIterable<Buffer>) {
      if (offset + chunk.length > size) throw changed;
      for (let at = 0; at < chunk.length; at += FILE_PIECE_BYTES)
        await call("appendToDraft", { draft, offset: offset + at, bytes: chunk.subarray(at, at + FILE_PIECE_BYTES) });
      offset += chunk.length;
    }
    if (offset !== size) throw changed;
    return (await call("finishDraft", { draft, name })).name;
  }
  return {
    method: "PUT",
    async serve(request, response) {
      const stored = await store(request).catch(async (cause) => {
        await call("finishDraft", { draft }).catch(dropped("deleting half a dropped file"));
        throw cause;
      });
      response.writeHead(200, { "Content-Type": "text/plain; charset=utf-8" }).end(stored);
    },
  };
}
