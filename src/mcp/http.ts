import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { logDropped } from "../base/debug.ts";
import { errno, Failure, messageOf } from "../base/errors.ts";
import type { Session } from "../pipeline/session.ts";
import { checkOrigin, checkToken, type Refusal } from "./http-guard.ts";
import { MAX_MESSAGE_BYTES } from "./line-transport.ts";
import { createServer } from "./server.ts";

const MAX_SESSIONS = 64;
const MAX_CONNECTIONS = 512;

export interface HttpOptions {
  host: string;
  port: number;
  token: string;
  /** The host names under which it may be reached, beside addresses. */
  names: string[];
}

interface Connection {
  transport: StreamableHTTPServerTransport;
  /** Requests and event streams that are still open. */
  open: number;
  close(): Promise<void>;
}

/** Streamable HTTP. Each client's session has its own default instance and its own view of the screen. */
export class HttpFrontEnd {
  /** The least recently used comes first. */
  private readonly connections = new Map<string, Connection>();
  private readonly server = createHttpServer((request, response) => this.respond(request, response));

  constructor(
    private readonly options: HttpOptions,
    private readonly newSession: () => Session,
  ) {}

  /** Resolves to the endpoint's URL. */
  async listen(): Promise<string> {
    const { host, port } = this.options;
    this.server.maxConnections = MAX_CONNECTIONS;
    await once(this.server.listen(port, host), "listening").catch((cause) => {
      const why = errno(cause) === "EADDRINUSE" ? "it is in use" : messageOf(cause);
      const fix = "Choose another --http port (0 takes a free one), or a --host that this machine has.";
      throw new Failure("backend", `cannot listen on ${host} port ${port}: ${why}`, fix);
    });
    const address = this.server.address();
    const bound = typeof address === "object" && address ? address.port : port;
    return `http://${host.includes(":") ? `[${host}]` : host}:${bound}/mcp`;
  }

  async close(): Promise<void> {
    this.server.close();
    await Promise.all([...this.connections.values()].map((connection) => connection.close()));
    this.server.closeAllConnections();
  }

  private async respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refusal = await this.route(request, response).catch((cause): Refusal => {
      logDropped("answering an HTTP request", cause);
      return [500, messageOf(cause)];
    });
    if (!refusal || response.headersSent) return;
    const [status, message] = refusal;
    response.writeHead(status, {
      "content-type": "application/json",
      connection: "close",
      ...(status === 401 && { "www-authenticate": "Bearer" }),
    });
    response.end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }));
  }

  private async route(request: IncomingMessage, response: ServerResponse): Promise<Refusal | undefined> {
    const { headers, url = "" } = request;
    const path = url.replace(/\/?(\?.*)?$/, "");
    const badOrigin = checkOrigin(headers, this.options.names);
    if (badOrigin) return badOrigin;
    if (path === "/healthz")
      return void response.writeHead(200, { "content-type": "application/json" }).end('{"ok":true}');
    if (path !== "/mcp") return [404, "MCP is at /mcp."];
    const badToken = checkToken(headers, this.options.token);
    if (badToken) return badToken;
    const id = headers["mcp-session-id"]?.toString();
    if (id === undefined && !this.hasRoom()) return [503, `${MAX_SESSIONS} sessions are in use. End one first.`];
    const connection = id === undefined ? await this.connect() : this.connections.get(id);
    if (!connection) return [404, "This session has ended. Initialize a new one."];
    if (id !== undefined && this.connections.delete(id)) this.connections.set(id, connection);
    connection.open++;
    response.once("close", () => connection.open--);
    await connection.transport.handleRequest(request, response);
    if (!connection.transport.sessionId) await connection.close();
    return undefined;
  }

  private longestIdle = () => [...this.connections.values()].find(({ open }) => open === 0);

  private hasRoom = () => this.connections.size < MAX_SESSIONS || this.longestIdle() !== undefined;

  private async connect(): Promise<Connection> {
    const session = this.newSession();
    const server = createServer(session);
    const id = randomUUID();
    const close = async () => {
      this.connections.delete(id);
      await server.close();
      await session.close();
    };
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => id,
      maxRequestBodySize: MAX_MESSAGE_BYTES,
      onsessionclosed: close,
      onsessioninitialized: async () => {
        // Many clients never end their session, so the one that has been idle longest makes room.
        const evicted = this.connections.size >= MAX_SESSIONS ? this.longestIdle()?.close() : undefined;
        this.connections.set(id, connection);
        await evicted;
      },
    });
    const connection = { transport, open: 0, close };
    await server.connect(transport);
    return connection;
  }
}
