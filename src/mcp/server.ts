import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { type CallToolResult, ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import { dropped } from "../base/debug.ts";
import { VERSION } from "../base/version.ts";
import { callTool, type Outcome } from "../pipeline/call-tool.ts";
import { annotationsOf, schemaOf, toJson } from "../pipeline/schema.ts";
import type { Session } from "../pipeline/session.ts";
import { instructionsFor } from "./instructions.ts";
import { serveResources } from "./resources.ts";

const PROGRESS_MS = 2000;

function toResult({ body, picture }: Outcome): CallToolResult {
  const content: CallToolResult["content"] = [{ type: "text", text: toJson(body) }];
  if (picture) {
    const { buffer, byteOffset, length } = picture.bytes;
    content.push({
      type: "image",
      mimeType: `image/${picture.format}`,
      data: Buffer.from(buffer, byteOffset, length).toString("base64"),
    });
  }
  return body.ok ? { content } : { content, isError: true };
}

/** The SDK's low-level server, since its high-level one answers bad arguments in a shape of its own. */
export function createServer(session: Session): Server {
  const server = new Server(
    { name: "glovebox", version: VERSION },
    { capabilities: { tools: {}, resources: {} }, instructions: instructionsFor(session.tools) },
  );
  server.onerror = dropped("serving MCP");
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: session.tools.map((tool) => ({
      name: tool.name,
      description: tool.description,
      inputSchema: { ...schemaOf(tool), type: "object" as const },
      annotations: annotationsOf(tool),
      _meta: tool.meta,
    })),
  }));
  serveResources(server, session);
  // A handler set for tools/call never sees arguments that came as null or as a JSON string: the SDK refuses them first.
  server.fallbackRequestHandler = async ({ method, params = {} }, { signal, sendNotification }) => {
    if (method !== "tools/call") throw new McpError(ErrorCode.MethodNotFound, "Method not found");
    const { name } = params;
    if (typeof name !== "string") throw new McpError(ErrorCode.InvalidParams, "The tool's name is missing");
    const progressToken = params._meta?.progressToken;
    const begun = performance.now();
    let waiting = "";
    const onWait = (heldBy: string | undefined) => {
      waiting = heldBy ? `, and waits for the input, which ${heldBy} holds` : "";
    };
    const ticker = setInterval(() => {
      if (progressToken === undefined) return;
      const progress = Math.round((performance.now() - begun) / 1000);
      const message = `${name} has run for ${progress} s${waiting}`;
      sendNotification({ method: "notifications/progress", params: { progressToken, progress, message } }).catch(
        dropped("sending progress"),
      );
    }, PROGRESS_MS);
    try {
      return toResult(await callTool(session, name, params.arguments, signal, { onWait }));
    } finally {
      clearInterval(ticker);
    }
  };
  return server;
}
