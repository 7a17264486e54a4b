// A command's standard streams in a pod, over the API's WebSocket. Each message's first byte names its stream.
import { once } from "node:events";
import { PassThrough, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import WebSocket from "ws";
import { logDropped } from "../../base/debug.ts";
import type { GuestStreams } from "../runtime.ts";
import type { Cluster } from "./cluster.ts";
import { refusalOf, unreachable } from "./failures.ts";

const SUBPROTOCOL = "v4.channel.k8s.io";
const [STDIN, STDOUT, STDERR, STATUS] = [0, 1, 2, 3];
const HANDSHAKE_MS = 10_000;

export interface Execution extends GuestStreams {
  /** Resolves to the exit code, or to undefined where the link broke first. */
  exited: Promise<number | undefined>;
}

function exitCodeIn(status: string): number | undefined {
  if (!status) return undefined;
  const { status: outcome, details } = JSON.parse(status);
  const code = details?.causes?.find(({ reason }: { reason: string }) => reason === "ExitCode")?.message;
  return outcome === "Success" ? 0 : code === undefined ? undefined : Number(code);
}

/** Ending `stdin` closes the whole link, since this version of the protocol cannot close one stream. */
export async function exec(cluster: Cluster, pod: string, argv: string[]): Promise<Execution> {
  const query = new URLSearchParams({ stdin: "1", stdout: "1", stderr: "1" });
  for (const word of argv) query.append("command", word);
  const url = cluster.url(`pods/${pod}/exec?${query}`).replace(/^https/, "wss");
  const options = { ...(await cluster.credentials()), perMessageDeflate: false, handshakeTimeout: HANDSHAKE_MS };
  const socket = new WebSocket(url, SUBPROTOCOL, options);
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  let status = "";
  socket.on("error", (cause) => logDropped("using a pod's link", cause));
  socket.on("message", (message: Buffer) => {
    const [channel, bytes] = [message[0], message.subarray(1)];
    if (channel === STATUS) status += bytes;
    else if (bytes.length && (channel === STDOUT || channel === STDERR))
      (channel === STDOUT ? stdout : stderr).write(bytes);
  });
  const exited = new Promise((resolve) => socket.once("close", resolve)).then(() => {
    for (const stream of [stdout, stderr]) stream.end();
    return exitCodeIn(status);
  });
  const refused = once(socket, "unexpected-response").then(async ([, response]) => {
    const refusal = refusalOf(response.statusCode, await text(response), cluster.namespace);
    setImmediate(() => socket.terminate());
    return refusal;
  });
  const refusal = await Promise.race([once(socket, "open").then(() => undefined), refused]).catch((cause) =>
    unreachable(cluster.server, cause),
  );
  if (refusal) throw refusal;
  const stdin = new Writable({
    write: (bytes, _, done) => socket.send(Buffer.concat([Buffer.of(STDIN), bytes]), done),
    final(done) {
      socket.terminate();
      done();
    },
  });
  return { stdin, stdout, stderr, exited };
}
