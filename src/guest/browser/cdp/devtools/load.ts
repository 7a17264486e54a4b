import { dropped } from "../../../../base/debug.ts";
import type { Connection } from "../connection.ts";

/** Has the browser fetch an address as its DevTools do, for a frame. `send` goes to that frame's session. */
export async function loadResource(send: Connection["send"], frameId: string, url: string, maxBytes: number) {
  const options = { disableCache: true, includeCredentials: true };
  const { stream: handle, success } = (await send("Network.loadNetworkResource", { frameId, url, options })).resource;
  if (!success || !handle) return undefined;
  try {
    const parts: Buffer[] = [];
    for (let size = 0; size <= maxBytes; size += parts.at(-1)?.length ?? 0) {
      const { data, base64Encoded, eof } = await send("IO.read", { handle });
      parts.push(Buffer.from(data, base64Encoded ? "base64" : "utf8"));
      if (eof) return Buffer.concat(parts);
    }
    return undefined;
  } finally {
    send("IO.close", { handle }).catch(dropped("closing a stream"));
  }
}
