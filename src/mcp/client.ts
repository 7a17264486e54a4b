import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { Failure } from "../base/errors.ts";
import { VERSION } from "../base/version.ts";

/** A real MCP client on a glovebox server that it starts. A call that fails throws. */
export async function startClient([command, ...args]: [string, ...string[]], env: NodeJS.ProcessEnv) {
  const client = new Client({ name: "glovebox-demo", version: VERSION });
  const defined = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]));
  await client.connect(new StdioClientTransport({ command, args, env: Object.fromEntries(defined) }));
  return {
    async call<Fields>(name: string, parameters: Record<string, unknown>): Promise<Fields & { image?: Buffer }> {
      const { content, isError } = CallToolResultSchema.parse(await client.callTool({ name, arguments: parameters }));
      const image = content.find((part) => part.type === "image");
      const body = JSON.parse(content.find((part) => part.type === "text")?.text ?? "{}");
      if (isError) throw Failure.fromFields(body);
      return { ...body, image: image && Buffer.from(image.data, "base64") };
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
