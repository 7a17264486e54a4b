import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { InstanceTokens, TokenGrant } from "../api/client.ts";
import { dropped, logDropped } from "../base/debug.ts";
import { errno, Failure, messageOf } from "../base/errors.ts";
import type { Session } from "../pipeline/session.ts";
import { BAD_TOKEN, bearerOf, checkOrigin, isSameToken, type Refusal } from "./http-guard.ts";
import { SessionPool } from "./http-sessions.ts";

const MAX_SESSIONS = 64;
const MAX_SESSIONS_PER_GRANT = 8;
const MAX_CONNECTIONS = 512;
const REVOCATION_CHECK_MS = 100;

export interface HttpOptions {
  host: string;
  port: number;
  /** The server's own, which has every right. */
  token: string;
  instanceTokens: InstanceTokens;
  /** The host names under which it may be reached, beside addresses. */
  names: string[];
}

/** Streamable HTTP. Each client's session has its own default instance and its own view of the screen. */
export class HttpFrontEnd {
  /** The sessions of the server's own token. */
  private readonly own = new SessionPool(MAX_SESSIONS, () => this.newSession());
  /** Those of the instances' tokens. */
  private readonly granted = new Map<TokenGrant, SessionPool>();
  private readonly revocationTimer = setInterval(() => this.closeEnded(), REVOCATION_CHECK_MS).unref();
  private readonly server = createHttpServer((request, response) => this.respond(request, response));

  constructor(
    private readonly options: HttpOptions,
    private readonly newSession: (grant?: TokenGrant) => Session,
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

  get sessions(): number {
    return [this.own, ...this.granted.values()].reduce((sum, { size }) => sum + size, 0);
  }

  async close(): Promise<void> {
    this.server.close();
    clearInterval(this.revocationTimer);
    await Promise.all([this.own, ...this.granted.values()].map((pool) => pool.close()));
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
    const pool = await this.poolFor(bearerOf(headers));
    return pool ? pool.serve(request, response) : BAD_TOKEN;
  }

  /** The sessions of the token that a request came with, where that is a valid one. */
  private async poolFor(token: string): Promise<SessionPool | undefined> {
    if (isSameToken(token, this.options.token)) return this.own;
    const grant = await this.options.instanceTokens.grantFor(token);
    if (!grant) return undefined;
    const pool = this.granted.get(grant) ?? new SessionPool(MAX_SESSIONS_PER_GRANT, () => this.newSession(grant));
    this.granted.set(grant, pool);
    return pool;
  }

  /** Each request checks its token, but calls, flows and view links go on without a request. */
  private closeEnded(): void {
    for (const grant of this.options.instanceTokens.takeEnded()) {
      this.granted.get(grant)?.closeAfterReplies().catch(dropped("ending a token's sessions"));
      this.granted.delete(grant);
    }
  }
}
