import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import guideText from "../../AGENTS.md" with { type: "text" };
import { Failure, quote } from "../base/errors.ts";
import { callTool } from "../pipeline/call-tool.ts";
import { toJson } from "../pipeline/schema.ts";
import type { Session } from "../pipeline/session.ts";
import type { Args, Resource } from "../pipeline/tool.ts";
import { isDataTool } from "../tools/data.ts";

const RESOURCE_NOT_FOUND = -32002;

/** Through the pipeline, so that a resource shows nothing that its tool would refuse. */
async function ask(session: Session, name: string, args: Args, signal: AbortSignal) {
  const outcome = await callTool(session, name, args, signal);
  if (outcome.body.ok) return outcome;
  throw Failure.fromFields(outcome.body);
}

const screen = (session: Session, name: string, args: Args): Resource => ({
  uri: "computer://screen/current.png",
  name: "screen",
  description: "The default instance's screen, now",
  mimeType: "image/png",
  async read(signal) {
    const { picture } = await ask(session, name, args, signal);
    if (!picture) throw new Error(`${name} returned no image`);
    return picture;
  },
});

const elements = (session: Session): Resource => ({
  uri: "computer://screen/accessibility.json",
  name: "accessibility",
  description: "The accessibility elements on the default instance's screen, as parse_screen lists them",
  mimeType: "application/json",
  read: async (signal) => toJson((await ask(session, "parse_screen", { source: "a11y", image: false }, signal)).body),
});

const guide: Resource = {
  uri: "computer://guide/AGENTS.md",
  name: "guide",
  description: "How to drive glovebox well: observe, act, verify, and when to stop",
  mimeType: "text/markdown",
  read: async () => guideText,
};

function resourcesOf(session: Session): Resource[] {
  const { tools } = session;
  const offers = (name: string) => tools.some((tool) => tool.name === name);
  const shown = offers("screenshot")
    ? [screen(session, "screenshot", { format: "png" })]
    : offers("computer")
      ? [screen(session, "computer", { action: "screenshot" })]
      : [];
  return [
    ...shown,
    ...(offers("parse_screen") ? [elements(session)] : []),
    ...(tools.every(isDataTool) ? [] : [guide]),
    ...new Set(tools.flatMap((tool) => tool.resources ?? [])),
  ];
}

export function serveResources(server: Server, session: Session): void {
  const resources = resourcesOf(session);
  server.setRequestHandler(ListResourcesRequestSchema, () => ({
    resources: resources.map(({ read: _, meta, ...listed }) => ({ ...listed, _meta: meta })),
  }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }, { signal }) => {
    const resource = resources.find((one) => one.uri === uri);
    if (!resource) throw new McpError(RESOURCE_NOT_FOUND, `There is no resource ${quote(uri)}.`);
    const content = await resource.read(signal).catch((cause) => {
      const { code, message, fix } = Failure.from(cause);
      throw new McpError(ErrorCode.InternalError, `${message}. ${fix}`, { code, fix });
    });
    const body =
      typeof content === "string"
        ? { mimeType: resource.mimeType, text: content }
        : { mimeType: `image/${content.format}`, blob: Buffer.from(content.bytes).toString("base64") };
    return { contents: [{ uri, ...body, _meta: resource.meta }] };
  });
}
