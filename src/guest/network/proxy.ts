import { type AddressInfo, createServer, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { Failure } from "../../base/errors.ts";
import { parseHost } from "../../base/hosts.ts";
import type { Call } from "../../protocol/link.ts";
import type { TunnelApi } from "../../protocol/network.ts";
import { openTunnel } from "./tunnel.ts";

const MAX_HEAD_BYTES = 256 * 1024;
const STATUS = {
  usage: "400 Bad Request",
  refused: "403 Forbidden",
  "not-found": "502 Bad Gateway",
  backend: "502 Bad Gateway",
};

const malformed = (what: string) => new Failure("usage", what, "This is an HTTP proxy.");

/** The lines of an HTTP message's head. What follows it stays in the stream. */
function readHead(stream: Duplex): Promise<string[]> {
  return new Promise((resolve, reject) => {
    let held = Buffer.alloc(0);
    const fail = (why: string) => {
      stop();
      reject(new Failure("backend", why, "Try again."));
    };
    const closed = () => fail("the connection closed before a whole HTTP head had come");
    const stop = () => stream.off("data", take).off("end", closed).off("close", closed).pause();
    const take = (bytes: Buffer) => {
      held = Buffer.concat([held, bytes]);
      const text = held.toString("latin1");
      const end = /\r?\n\r?\n/.exec(text);
      if (!end) return held.length > MAX_HEAD_BYTES && fail(`an HTTP head is longer than ${MAX_HEAD_BYTES} bytes`);
      stop();
      const rest = held.subarray(end.index + end[0].length);
      if (rest.length) stream.unshift(rest);
      resolve(text.slice(0, end.index).split(/\r?\n/));
    };
    stream.on("data", take).on("end", closed).on("close", closed).resume();
  });
}

const writeHead = (stream: Duplex, lines: string[]) => stream.write(`${lines.join("\r\n")}\r\n\r\n`, "latin1");

/** A client sends requests for any host down one connection to its proxy, so each gets one exchange only. */
const lastOnConnection = (lines: string[]): string[] => [
  ...lines.filter((line) => !/^(connection|keep-alive):/i.test(line)),
  "Connection: close",
];

async function relayResponseHead(server: Duplex, client: Socket): Promise<void> {
  for (;;) {
    const head = await readHead(server);
    const status = head[0]?.split(" ")[1] ?? "";
    writeHead(client, status.startsWith("1") ? head : lastOnConnection(head));
    if (status === "101" || !status.startsWith("1")) return;
  }
}

async function relay(client: Socket, call: Call<TunnelApi>): Promise<void> {
  const [first = "", ...headers] = await readHead(client);
  const [method, target = "", version] = first.split(" ");
  const [, authority = target, path = ""] = /^(?:http|ws):\/\/(?:[^/?#]*@)?([^/?#]*)(.*)$/i.exec(target) ?? [];
  const host = parseHost(authority);
  if (!host || !version) throw malformed("the request names no host");
  const server = await openTunnel(call, host.name, host.port ?? (method === "CONNECT" ? 443 : 80));
  server.on("error", () => client.destroy());
  client.on("close", () => server.destroy());
  if (client.destroyed) return void server.destroy();
  if (method === "CONNECT") {
    writeHead(client, ["HTTP/1.1 200 Connection established"]);
    client.pipe(server);
  } else {
    const line = `${method} ${path.startsWith("/") ? "" : "/"}${path} ${version}`;
    const head = [line, ...headers.filter((header) => !/^proxy-/i.test(header))];
    writeHead(server, headers.some((header) => /^upgrade:/i.test(header)) ? head : lastOnConnection(head));
    client.pipe(server);
    await relayResponseHead(server, client);
  }
  server.pipe(client);
}

function refuse(client: Socket, cause: unknown): void {
  const { code, message, fix } = Failure.from(cause);
  const body = Buffer.from(`glovebox: ${message}.\n${fix}\n`);
  const headers = [
    "Content-Type: text/plain; charset=utf-8",
    "Cache-Control: no-store",
    `Content-Length: ${body.length}`,
  ];
  writeHead(client, lastOnConnection([`HTTP/1.1 ${STATUS[code]}`, ...headers]));
  client.unpipe().resume().end(body);
}

/**
 * Speaks the HTTP proxy protocol to the instance's apps, and returns the variables that lead them here. It decides
 * nothing: the supervisor judges each host, resolves it and connects.
 */
export async function startProxy(call: Call<TunnelApi>): Promise<Record<string, string>> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    client.on("error", () => client.destroy());
    relay(client, call).catch((cause) => client.destroyed || refuse(client, cause));
  });
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const names = ["http_proxy", "https_proxy", "all_proxy"].flatMap((name) => [name, name.toUpperCase()]);
  return {
    ...Object.fromEntries(names.map((name) => [name, url])),
    no_proxy: "",
    NO_PROXY: "",
    NODE_USE_ENV_PROXY: "1",
  };
}
