import { once } from "node:events";
import type { Server } from "node:net";
import { errno, Failure } from "../base/errors.ts";

/** Takes the port that the person gave with --port. */
export async function listenOn(server: Server, port: number, address = "127.0.0.1"): Promise<void> {
  await once(server.listen(port, address), "listening").catch((cause) => {
    if (errno(cause) !== "EADDRINUSE" && errno(cause) !== "EACCES") throw cause;
    throw new Failure("refused", `port ${port} is taken or not yours to use`, "Give another --port, or none.");
  });
}
