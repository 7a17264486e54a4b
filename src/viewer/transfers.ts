// Files between a person's browser and an instance's staging folder. This process opens none of them: the guest does.
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { openStaged, prepareStaging } from "../instances/transfers.ts";
import type { Call } from "../protocol/link.ts";
import type { FileApi } from "../protocol/viewing.ts";

/** Answers one HTTP request. */
export interface Transfer {
  method: "GET" | "PUT";
  serve(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

/** RFC 8187's form, in which nothing of the name is read as part of the header. */
const attachment = (name: string) =>
  `attachment; filename*=UTF-8''${encodeURIComponent(name).replace(/['()*]/g, (one) => `%${one.charCodeAt(0).toString(16)}`)}`;

export async function prepareDownload(call: Call<FileApi>, name: string): Promise<Transfer> {
  const { size, pieces } = await openStaged(call, name);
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

/** The answer is the name that the file got. */
export function prepareUpload(call: Call<FileApi>, name: string, size: number): Transfer {
  const store = prepareStaging(call, name, size);
  return {
    method: "PUT",
    async serve(request, response) {
      const stored = await store(request);
      response.writeHead(200, { "Content-Type": "text/plain; charset=utf-8" }).end(stored);
    },
  };
}
