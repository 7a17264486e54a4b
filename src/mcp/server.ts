import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, type CallToolResult, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { VERSION } from "../base/version.ts";
import { callTool, type Outcome } from "../tools/pipeline.ts";
import { annotationsOf, schemaOf } from "../tools/schema.ts";
import type { Session } from "../tools/session.ts";
import { INSTRUCTIONS } from "./instructions.ts";

const PROGRESS_MS = 2000;

/** Strict parsers reject a lone surrogate, and with it the whole reply. */
const wellFormed = (_: string, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value);

function toResult({ body, picture }: Outcome): CallToolResult {
  const content: CallToolResult["content"] = [{ type: "text", text: JSON.stringify(body, wellFormed) }];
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
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: session.tools.map((tool) => ({
      name: tool.name,
      description: tool.description,
      inputSchema: { ...schemaOf(tool), type: "object" as const },
      annotations: annotationsOf(tool),
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    const begun = performance.now();
    const ticker = setInterval(() => {
      if (progressToken === undefined) return;
      const progress = Math.round((performance.now() - begun) / 1000);
      const message = `${params.name} has run for ${progress} s`;
      sendNotification({ method: "notifications/progress", params: { progressToken, progress, message } }).catch(
        () => {},
      );
    }, PROGRESS_MS);
    try {
      return toResult(await callTool(session, params.name, params.arguments, signal));
    } finally {
      clearInterval(ticker);
    }
  });
  return server;
}
