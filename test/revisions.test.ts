// MCP's revision of 2026-07-28 has no `initialize`. A client that knows it must find its way to an earlier one.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/sdk/types.js";
import { homeWithoutHost, INITIALIZE, RECORDER, startHttp, startRaw, typedInto } from "./support/front-end.ts";
import { BINARY, ROOT } from "./support/glovebox.ts";

const home = homeWithoutHost();
let http;
beforeAll(async () => {
  http = await startHttp(home.env);
});
afterAll(async () => {
  await http.close();
  await home.close();
});

const TRANSPORTS = {
  stdio: () => new StdioClientTransport({ command: BINARY, env: home.env }),
  HTTP: () =>
    new StreamableHTTPClientTransport(new URL(http.url), {
      requestInit: { headers: { authorization: `Bearer ${http.token}` } },
    }),
};
const clientIn = (mode) => new Client({ name: "test", version: "0" }, { versionNegotiation: { mode } });

describe.each(Object.keys(TRANSPORTS))("the current client over %s", (transport) => {
  test("falls back to `initialize`, and drives an app", async () => {
    const client = clientIn("auto");
    await client.connect(TRANSPORTS[transport]());
    try {
      expect(client.getNegotiatedProtocolVersion()).toBe("2025-11-25");
      expect(client.getInstructions()).toContain("private Linux desktops");
      expect((await client.listTools()).tools.map(({ name }) => name)).toContain("click");
      const call = (name, args) => client.callTool({ name, arguments: args });
      const app = JSON.parse((await call("launch_app", { command: RECORDER })).content[0].text);
      await call("type_text", { text: "Kovačič\n" });
      await typedInto(app, "Kovačič\n");
      const { contents } = await client.readResource({ uri: "computer://screen/current.png" });
      expect(contents[0].mimeType).toBe("image/png");
      expect((await call("click", { x: "left" })).isError).toBe(true);
      await call("close_instance", { instance: app.instance });
    } finally {
      await client.close();
    }
  });

  test("is refused when it will speak nothing but 2026-07-28", async () => {
    const client = clientIn({ pin: "2026-07-28" });
    await expect(client.connect(TRANSPORTS[transport]())).rejects.toThrow("2026-07-28");
    await client.close();
  });
});

test("the probe is answered, so that no client waits for its time-out, and each documented revision is spoken", async () => {
  const documented = /^glovebox speaks MCP's revisions (.*)$/m.exec(
    readFileSync(join(ROOT, "docs/clients.md"), "utf8"),
  )[1];
  expect(documented.match(/\d{4}-\d\d-\d\d/g)).toEqual(SUPPORTED_PROTOCOL_VERSIONS);
  for (const protocolVersion of SUPPORTED_PROTOCOL_VERSIONS) {
    const { send, reply, child, ended } = startRaw(home.env);
    send({
      id: 1,
      method: "server/discover",
      params: { _meta: { "io.modelcontextprotocol/protocolVersion": "2026-07-28" } },
    });
    expect((await reply(1)).error.code).toBe(-32601);
    send({ ...INITIALIZE, params: { ...INITIALIZE.params, protocolVersion } });
    expect((await reply(0)).result.protocolVersion).toBe(protocolVersion);
    child.stdin.end();
    await ended;
  }
});
