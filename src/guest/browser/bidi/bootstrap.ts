// Starts injected/firefox/parent.ts in Firefox. The way in is Firefox's DevTools server, which alone among its remote
// protocols can listen on a Unix socket. It is used for one script, and then closed.
import { EventEmitter, on, once } from "node:events";
import { existsSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { abortable, sleep } from "../../../base/deadline.ts";
import { dropped } from "../../../base/debug.ts";
import { messageOf } from "../../../base/errors.ts";
import { isListening } from "../../../protocol/link.ts";
import { readPackets, writePacket } from "./packets.ts";
import { startBridge } from "./scripts.ts";

/** The fields that are used, of all the DevTools packets that are. */
interface Packet {
  from: string;
  type?: string;
  error?: string;
  message?: string;
  processDescriptor?: { actor: string };
  process?: { consoleActor: string };
  hasException?: boolean;
  exceptionMessage?: string;
}

async function runInFirefox(path: string, script: string, signal: AbortSignal): Promise<void> {
  while (!existsSync(path) || !(await isListening(path))) await sleep(25, signal);
  const socket = connect(path);
  const arrivals = new EventEmitter();
  const packets = on(arrivals, "packet", { signal, close: ["close"] });
  readPackets(socket, (packet) => arrivals.emit("packet", packet));
  socket.on("error", dropped("using Firefox's DevTools socket")).on("close", () => arrivals.emit("close"));
  const next = async (from: string | undefined, type?: string): Promise<Packet> => {
    for (;;) {
      const packet: Packet | undefined = (await packets.next()).value?.[0];
      if (!packet) throw new Error("it closed its DevTools socket");
      if (packet.error) throw new Error(packet.message ?? packet.error);
      if (packet.from === from && packet.type === type) return packet;
    }
  };
  const ask = (to: string | undefined, request: object, answerType?: string) => {
    writePacket(socket, { to, ...request });
    return next(to, answerType);
  };
  try {
    await next("root");
    const { processDescriptor } = await ask("root", { type: "getProcess", id: 0 });
    const { process } = await ask(processDescriptor?.actor, { type: "getTarget" });
    const result = await ask(process?.consoleActor, { type: "evaluateJSAsync", text: script }, "evaluationResult");
    if (result.hasException) throw new Error(result.exceptionMessage);
  } finally {
    socket.destroy();
  }
}

/** The connection on which Firefox then speaks BiDi. Its socket lies beside that of DevTools, in a private folder. */
export async function openBridge(debugSocket: string, signal: AbortSignal): Promise<Socket> {
  const path = join(dirname(debugSocket), "bidi");
  const server = createServer().listen(path);
  try {
    await once(server, "listening");
    const [[socket]] = await abortable(
      Promise.all([once(server, "connection"), runInFirefox(debugSocket, startBridge(path), signal)]),
      signal,
    );
    return socket;
  } catch (cause) {
    throw signal.reason ?? new Error(`its BiDi session did not start: ${messageOf(cause)}`);
  } finally {
    server.close();
  }
}
