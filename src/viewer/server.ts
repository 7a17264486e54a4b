import { hash, randomBytes } from "node:crypto";
import { createServer, type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import { type WebSocket, WebSocketServer } from "ws";
import { dropped, logDropped } from "../base/debug.ts";
import type { ReadPixels } from "../protocol/survey.ts";
import { ViewerConnection } from "./connection.ts";
import { livePage } from "./documents.ts";
import type { Grant } from "./instance-list.ts";
import { listenOn } from "./listen.ts";
import { MAX_MESSAGE_BYTES } from "./messages.ts";
import { Tickets } from "./tickets.ts";

const MAX_PAGES = 32;
const PING_EVERY_MS = 15_000;
/** Any port, since a tunnel may have changed it. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/;
const DESK = /^\/\w+\/desk(\?|$)/;

const isOwn = ({ headers: { host = "", origin } }: IncomingMessage) =>
  LOOPBACK.test(host) && (origin === undefined || origin === `http://${host}`);

/** A page behind a tunnel that has died never closes, and would keep control for good. */
function dropWhenSilent(socket: WebSocket): void {
  let answered = true;
  const timer = setInterval(() => {
    if (!answered) return socket.terminate();
    answered = false;
    socket.ping();
  }, PING_EVERY_MS);
  socket.on("pong", () => {
    answered = true;
  });
  socket.on("close", () => clearInterval(timer));
}

async function sendDesk(response: ServerResponse): Promise<void> {
  try {
    const { DESK_SCRIPT } = await import("./desk/script.ts");
    response.writeHead(200, { "Content-Type": "text/javascript; charset=utf-8" }).end(DESK_SCRIPT);
  } catch (cause) {
    logDropped("bundling the desk", cause);
    response.writeHead(500).end();
  }
}

/** Serves the live view to loopback. A link's first path segment is its token, which lives in this process alone. */
export class ViewServer {
  /** By the token's hash, so that the time of a look-up says nothing of any token. */
  private readonly grants = new Map<string, Grant>();
  private readonly watchPaths = new Map<string, string>();
  private readonly sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  private readonly tickets = new Tickets();
  private readonly http: Server;

  private constructor(runtime: string, readPixels: ReadPixels) {
    this.http = createServer((request, response) => {
      const route = DESK.test(request.url ?? "") ? "desk" : "";
      const grant = this.authorize(request, route);
      response.setHeader("Cache-Control", "no-store");
      response.setHeader("Referrer-Policy", "no-referrer");
      response.setHeader("X-Content-Type-Options", "nosniff");
      const transfer = isOwn(request) && this.tickets.redeem(request.method, request.url ?? "");
      if (transfer) {
        return void transfer.serve(request, response).catch((cause) => {
          logDropped("moving a file for a viewer", cause);
          response.destroy();
        });
      }
      if (typeof grant === "number") {
        response.writeHead(grant, { "Content-Type": "text/plain" });
        return void response.end(`${STATUS_CODES[grant]}. Use the link that \`glovebox view\` printed last.\n`);
      }
      if (route === "desk") return void sendDesk(response);
      // An MCP App shows a watch-only page in a frame. Nobody may frame the controls.
      if (!("only" in grant)) response.setHeader("Content-Security-Policy", "frame-ancestors 'none'");
      response.writeHead(200, { "Content-Type": "text/html; charset=utf-8" }).end(livePage());
    });
    // A large file on a slow link takes longer than the usual limit.
    this.http.requestTimeout = 0;
    this.http.on("upgrade", (request, socket, head) => {
      socket.on("error", dropped("accepting a viewer"));
      const grant = this.sockets.clients.size < MAX_PAGES ? this.authorize(request, "socket") : 503;
      if (typeof grant === "number")
        return void socket.end(`HTTP/1.1 ${grant} ${STATUS_CODES[grant]}\r\nConnection: close\r\n\r\n`);
      this.sockets.handleUpgrade(request, socket, head, (page) => {
        dropWhenSilent(page);
        new ViewerConnection(page, runtime, grant, readPixels, this.tickets);
      });
    });
  }

  static async start(runtime: string, readPixels: ReadPixels, port = 0, address?: string): Promise<ViewServer> {
    const server = new ViewServer(runtime, readPixels);
    await listenOn(server.http, port, address);
    return server;
  }

  controlUrl(): string {
    return this.origin + this.issue({ watchPath: (run) => this.watchPath(run) });
  }

  watchUrl(run: string): string {
    return this.origin + this.watchPath(run);
  }

  close(): void {
    for (const page of this.sockets.clients) page.terminate();
    this.http.close();
    this.http.closeAllConnections();
  }

  private get origin(): string {
    return `http://127.0.0.1:${(this.http.address() as AddressInfo).port}`;
  }

  private watchPath(run: string): string {
    const path = this.watchPaths.get(run) ?? this.issue({ only: run });
    this.watchPaths.set(run, path);
    return path;
  }

  private issue(grant: Grant): string {
    const token = randomBytes(24).toString("hex");
    this.grants.set(hash("sha256", token), grant);
    return `/${token}/`;
  }

  /** What the request may see, or the status that refuses it. */
  private authorize({ method, url = "", headers }: IncomingMessage, route: "" | "desk" | "socket"): Grant | number {
    const { host = "", origin } = headers;
    const [, token = "", rest] = /^\/(\w+)\/(\w*)(\?|$)/.exec(url) ?? [];
    const grant = this.grants.get(hash("sha256", token));
    if (!grant || !LOOPBACK.test(host)) return 403;
    // Chromium names the origin of the page that frames this one, which cannot read it.
    const framed = "only" in grant && headers["sec-fetch-dest"] === "iframe";
    if (origin !== `http://${host}` && (route === "socket" || (origin !== undefined && !framed))) return 403;
    return rest !== route ? 404 : method === "GET" ? grant : 405;
  }
}
