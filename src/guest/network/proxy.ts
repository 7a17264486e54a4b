import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import { type Duplex, finished } from "node:stream";
import { pipeline } from "node:stream/promises";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { parseHost } from "../../base/hosts.ts";
import type { Call } from "../../protocol/link.ts";
import type { TunnelApi } from "../../protocol/network.ts";
import { openTunnel } from "./tunnel.ts";

type Header = [name: string, value: string];

/** Lenient, since apps and servers would have understood each other without a proxy between them. */
const PARSER = { maxHeaderSize: 256 * 1024, insecureHTTPParser: true };
const STATUS = { usage: 400, refused: 403, "not-found": 502, backend: 502 };
/** A client sends requests for any host down one connection to its proxy, so each connection gets one exchange. */
const CLOSE: Header = ["Connection", "close"];
const NOT_IN_UPGRADES = /^proxy-/i;
const NOT_IN_REQUESTS = /^(connection|keep-alive|proxy-.*)$/i;
const NOT_IN_RESPONSES = /^(connection|keep-alive|transfer-encoding)$/i;

/** `rawHeaders` is a flat list of names and values, in the case and order in which they were sent. */
const headersOf = ({ rawHeaders }: IncomingMessage, unwanted?: RegExp): Header[] =>
  rawHeaders.flatMap((name, at) => (at % 2 || unwanted?.test(name) ? [] : [[name, rawHeaders[at + 1] ?? ""]]));

const hasBody = ({ headers }: IncomingMessage): boolean =>
  "transfer-encoding" in headers || Number(headers["content-length"]) > 0;

/** For a socket that node:http has handed over, and no longer writes to. */
function writeHead(socket: Duplex, status: number, reason: string | undefined, headers: Header[]): void {
  const lines = [`HTTP/1.1 ${status} ${reason ?? STATUS_CODES[status]}`, ...headers.map((one) => one.join(": "))];
  socket.write(`${lines.join("\r\n")}\r\n\r\n`, "latin1");
}

function refusal(cause: unknown): { status: number; headers: Header[]; body: string } {
  const { code, message, fix } = Failure.from(cause);
  const body = `glovebox: ${message}.\n${fix}\n`;
  const headers: Header[] = [
    ["Content-Type", "text/plain; charset=utf-8"],
    ["Cache-Control", "no-store"],
    ["Content-Length", String(Buffer.byteLength(body))],
    CLOSE,
  ];
  return { status: STATUS[code], headers, body };
}

function refuseOn(client: Duplex, cause: unknown): void {
  if (!client.writable) return void client.destroy();
  const { status, headers, body } = refusal(cause);
  writeHead(client, status, undefined, headers);
  client.resume().end(body);
}

const malformed = (what: string) => new Failure("usage", what, "This is an HTTP proxy.");

/** Connects to the host that a request names, for as long as its client stays. `URL` would rewrite the path. */
async function connectFor({ method, url = "" }: IncomingMessage, client: Duplex, call: Call<TunnelApi>) {
  const [, authority = url, path = ""] = /^(?:http|ws):\/\/(?:[^/?#]*@)?([^/?#]*)(.*)$/i.exec(url) ?? [];
  const host = parseHost(authority);
  if (!host) throw malformed("the request names no host");
  const tunnel = await openTunnel(call, host.name, host.port ?? (method === "CONNECT" ? 443 : 80));
  if (client.destroyed) tunnel.destroy();
  client.on("close", () => tunnel.destroy());
  const send = (headers: Header[]) =>
    request({
      ...PARSER,
      method,
      path: path.startsWith("/") ? path : `/${path}`,
      headers: headers.flat(),
      createConnection: () => tunnel,
    })
      .on("error", dropped("relaying a request"))
      // The server learns that the client has stopped sending, or has gone, as it would without a proxy.
      .on("finish", () => finished(client, { writable: false }, () => tunnel.end()));
  return { tunnel, send };
}

function splice(client: Duplex, tunnel: Duplex): void {
  tunnel.on("error", (cause) => client.destroy(cause));
  client.pipe(tunnel).pipe(client);
}

/** A plain request. Both bodies are streamed. */
async function relayRequest(incoming: IncomingMessage, response: ServerResponse, call: Call<TunnelApi>) {
  const { method = "", socket: client } = incoming;
  const { send } = await connectFor(incoming, client, call);
  const headers = [...headersOf(incoming, NOT_IN_REQUESTS), CLOSE];
  // node:http would give these methods an empty chunked body, which some servers refuse.
  if (!hasBody(incoming) && !incoming.headers["content-length"] && !/^(GET|HEAD|DELETE|OPTIONS|TRACE)$/.test(method))
    headers.push(["Content-Length", "0"]);
  const outgoing = send(headers).on("continue", () => response.writeContinue());
  incoming.pipe(outgoing);
  const [answer] = await once(outgoing, "response");
  response.sendDate = false;
  response.writeHead(answer.statusCode, answer.statusMessage, [...headersOf(answer, NOT_IN_RESPONSES), CLOSE].flat());
  // This sends the head at once. `flushHeaders` would send its bytes past ASCII as UTF-8.
  response.write(Buffer.alloc(0));
  await pipeline(answer, response).catch(dropped("relaying a response"));
}

/** A request to change protocols, as for a WebSocket. If the server agrees, bytes pass both ways unread. */
async function relayUpgrade(incoming: IncomingMessage, client: Duplex, call: Call<TunnelApi>) {
  const { tunnel, send } = await connectFor(incoming, client, call);
  const outgoing = send(headersOf(incoming, NOT_IN_UPGRADES)).end();
  const [answer, , early] = await Promise.race([once(outgoing, "upgrade"), once(outgoing, "response")]);
  if (answer.statusCode !== 101) {
    writeHead(client, answer.statusCode, answer.statusMessage, [...headersOf(answer, NOT_IN_RESPONSES), CLOSE]);
    return pipeline(answer, client.resume()).catch(dropped("relaying a response"));
  }
  writeHead(client, answer.statusCode, answer.statusMessage, headersOf(answer));
  if (early?.length) client.write(early);
  splice(client, tunnel);
}

async function relayConnect(incoming: IncomingMessage, client: Duplex, call: Call<TunnelApi>) {
  const { tunnel } = await connectFor(incoming, client, call);
  writeHead(client, 200, "Connection established", []);
  splice(client, tunnel);
}

/**
 * Speaks the HTTP proxy protocol to the instance's apps, and returns the variables that lead them here. It decides
 * nothing: the supervisor judges each host, resolves it and connects.
 */
export async function startProxy(call: Call<TunnelApi>): Promise<Record<string, string>> {
  const onRequest = (incoming: IncomingMessage, response: ServerResponse) =>
    relayRequest(incoming, response, call).catch((cause) => {
      const { status, headers, body } = refusal(cause);
      response.writeHead(status, STATUS_CODES[status], headers.flat()).end(body);
    });
  const onSocket = (relay: typeof relayConnect) => (incoming: IncomingMessage, client: Duplex, early: Buffer) => {
    client.on("error", dropped("relaying a connection"));
    if (early.length) client.unshift(early);
    relay(incoming, client, call).catch((cause) => refuseOn(client, cause));
  };
  const options = {
    ...PARSER,
    requestTimeout: 0,
    requireHostHeader: false,
    // A request with a body is relayed as a plain one, which declines its offer to upgrade.
    shouldUpgradeCallback: (incoming: IncomingMessage) => !hasBody(incoming),
  };
  // Without `httpAllowHalfOpen`, a client that shuts its sending side would get no answer.
  const server = Object.assign(createServer(options, onRequest), { httpAllowHalfOpen: true })
    .on("checkContinue", onRequest)
    .on("checkExpectation", onRequest)
    .on("connect", onSocket(relayConnect))
    .on("upgrade", onSocket(relayUpgrade));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const names = ["http_proxy", "https_proxy", "all_proxy"].flatMap((name) => [name, name.toUpperCase()]);
  return {
    ...Object.fromEntries(names.map((name) => [name, url])),
    no_proxy: "",
    NO_PROXY: "",
    NODE_USE_ENV_PROXY: "1",
  };
}
