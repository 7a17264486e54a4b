import type { Readable, Writable } from "node:stream";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ErrorCode, type JSONRPCMessage, JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import { logDropped } from "../base/debug.ts";

export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
const EDGE_BYTES = 256;
const NEWLINE = 10;

/** The id of a message too long to parse. Clients write it before or after the parameters. */
function idAtEdges(head: string, tail: string): unknown {
  const id = String.raw`"id"\s*:\s*(-?\d+|"[\w-]*")`;
  const found =
    new RegExp(String.raw`^\s*\{[^{]*${id}`).exec(head) ?? new RegExp(String.raw`${id}[^{}]*\}\s*$`).exec(tail);
  return found?.[1]?.startsWith('"') ? found[1].slice(1, -1) : found ? Number(found[1]) : null;
}

/**
 * MCP's stdio framing. The SDK's own transport ends the server at an oversized message and leaves a malformed one
 * unanswered; this one answers both with an error, and goes on.
 */
export class LineTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The requests that have no reply yet. */
  readonly pending = new Set<unknown>();
  private parts: Buffer[] = [];
  private size = 0;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
  ) {}

  async start(): Promise<void> {
    this.input.on("data", (chunk: Buffer) => {
      let rest = chunk;
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
        this.keep(rest.subarray(0, end));
        this.endLine();
        rest = rest.subarray(end + 1);
      }
      this.keep(rest);
    });
    this.input.prependListener("end", () => this.endLine());
  }

  send(message: JSONRPCMessage): Promise<void> {
    if (!("method" in message)) this.pending.delete(message.id);
    return new Promise((resolve) => this.output.write(`${JSON.stringify(message)}\n`, () => resolve()));
  }

  async close(): Promise<void> {
    this.input.pause();
    this.onclose?.();
  }

  private keep(part: Buffer): void {
    this.size += part.length;
    this.parts.push(part);
    if (this.size <= MAX_MESSAGE_BYTES) return;
    const whole = Buffer.concat(this.parts);
    this.parts = [Buffer.concat([whole.subarray(0, EDGE_BYTES), whole.subarray(-EDGE_BYTES)])];
  }

  private endLine(): void {
    const [bytes, size] = [Buffer.concat(this.parts), this.size];
    [this.parts, this.size] = [[], 0];
    if (size > MAX_MESSAGE_BYTES) {
      const id = idAtEdges(String(bytes.subarray(0, EDGE_BYTES)), String(bytes.subarray(EDGE_BYTES)));
      this.refuse(id, ErrorCode.InvalidRequest, "The message is longer than 16 MB. Send less at a time.");
    } else this.receive(String(bytes).trim());
  }

  private receive(line: string): void {
    if (!line) return;
    let json: { id?: unknown } | null;
    try {
      json = JSON.parse(line);
    } catch (cause) {
      // Its message would quote the line, which may hold typed text.
      if (!(cause instanceof SyntaxError)) logDropped("parsing a message", cause);
      this.refuse(null, ErrorCode.ParseError, "The line is not JSON. Send one message a line.");
      return;
    }
    const { data } = JSONRPCMessageSchema.safeParse(json);
    if (!data) {
      const id = ["string", "number"].includes(typeof json?.id) ? json?.id : null;
      this.refuse(id, ErrorCode.InvalidRequest, "The line is not one JSON-RPC 2.0 message.");
      return;
    }
    if ("method" in data && "id" in data) this.pending.add(data.id);
    if ("method" in data && data.method === "notifications/cancelled") this.pending.delete(data.params?.requestId);
    this.onmessage?.(data);
  }

  private refuse(id: unknown, code: number, message: string): void {
    this.output.write(`${JSON.stringify({ jsonrpc: "2.0", id, error: { code, message } })}\n`);
  }
}
