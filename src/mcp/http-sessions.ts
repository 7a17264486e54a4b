import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { until } from "../base/deadline.ts";
import type { Session } from "../pipeline/session.ts";
import type { Refusal } from "./http-guard.ts";
import { MAX_MESSAGE_BYTES } from "./line-transport.ts";
import { createServer } from "./server.ts";

const LAST_REPLIES_MS = 1000;

interface Connection {
  transport: StreamableHTTPServerTransport;
  /** Requests and event streams that are still open. */
  open: number;
  close(): Promise<void>;
}

/** The MCP sessions of one token. No other token can use them, end them or take their room. */
export class SessionPool {
  /** The least recently used comes first. */
  private readonly connections = new Map<string, Connection>();
  /** Those that have not been answered in full. */
  private readonly requests = new Set<IncomingMessage>();

  constructor(
    private readonly limit: number,
    private readonly newSession: () => Session,
  ) {}

  get size(): number {
    return this.connections.size;
  }

  async serve(request: IncomingMessage, response: ServerResponse): Promise<Refusal | undefined> {
    const id = request.headers["mcp-session-id"]?.toString();
    if (id === undefined && !this.hasRoom()) return [503, `${this.limit} sessions are in use. End one first.`];
    this.requests.add(request);
    response.once("close", () => this.requests.delete(request));
    const connection = id === undefined ? await this.connect() : this.connections.get(id);
    if (!connection) return [404, "This session has ended. Initialize a new one."];
    if (id !== undefined && this.connections.delete(id)) this.connections.set(id, connection);
    connection.open++;
    response.once("close", () => connection.open--);
    await connection.transport.handleRequest(request, response);
    if (!connection.transport.sessionId) await connection.close();
    return undefined;
  }

  /** Lets the last replies out first, since a client whose stream just ends waits for its own time-out. */
  async closeAfterReplies(): Promise<void> {
    // A request whose body is still on its way must not begin a session.
    for (const request of this.requests) if (!request.complete) request.destroy();
    await until(() => !this.requests.values().some(({ method }) => method === "POST"), { ms: LAST_REPLIES_MS });
    await this.close();
  }

  /** Cancels its calls and flows, and ends its view links. */
  async close(): Promise<void> {
    await Promise.all([...this.connections.values()].map((connection) => connection.close()));
  }

  private longestIdle = () => [...this.connections.values()].find(({ open }) => open === 0);

  private hasRoom = () => this.connections.size < this.limit || this.longestIdle() !== undefined;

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
        const evicted = this.connections.size >= this.limit ? this.longestIdle()?.close() : undefined;
        this.connections.set(id, connection);
        await evicted;
      },
    });
    const connection = { transport, open: 0, close };
    await server.connect(transport);
    return connection;
  }
}
