import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { countTokens } from "gpt-tokenizer";
import { homeWithoutHost, INITIALIZE, RECORDER, startRaw, typedInto } from "./support/front-end.ts";
import { BINARY, ROOT } from "./support/glovebox.ts";

const home = homeWithoutHost();
let server;
let app;
beforeAll(async () => {
  server = await home.serve();
  app = await server.ok("launch_app", { command: RECORDER, size: "800x600" });
});
afterAll(() => home.close());

const names = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name);

/** glovebox-mcp's tools, with their parameters. A star marks a required one. */
const INHERITED = {
  status: "",
  launch_app: "command* name size",
  list_instances: "",
  close_instance: "instance*",
  get_screen_size: "instance",
  screenshot: "instance region scale format quality",
  parse_screen: "instance granularity box_threshold",
  click_element: "id instance button observe settle_ms",
  click: "x* y* instance button observe settle_ms",
  double_click: "x* y* instance observe settle_ms",
  move_mouse: "x y instance",
  drag: "x1 y1 x2 y2 instance button steps observe settle_ms",
  scroll: "amount* instance observe settle_ms",
  type_text: "text* instance observe settle_ms",
  press_keys: "keys* instance observe settle_ms",
  clipboard: "action text instance",
  wait_ms: "ms*",
  wait_for_stable: "instance timeout_ms interval_ms threshold observe",
  window_info: "instance",
  upload_file: "filepath* instance selector page_url_contains observe settle_ms",
  open_file: "filepath* instance app",
  list_files: "instance",
  app_log: "instance lines",
};

describe("the tool list", () => {
  test("keeps glovebox-mcp's 23 tools and their parameters, in under 18,000 bytes", async () => {
    const { tools } = await server.client.listTools();
    expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(18_000);
    for (const [name, signature] of Object.entries(INHERITED)) {
      const { properties, required = [] } = tools.find((tool) => tool.name === name).inputSchema;
      const written = Object.keys(properties).map((field) => (required.includes(field) ? `${field}*` : field));
      expect(written).toEqual(expect.arrayContaining(signature.match(/\S+/g) ?? []));
      expect(required.length).toBe(signature.split("*").length - 1);
    }
  });

  test("is under 4,000 tokens by default", async () => {
    expect(countTokens(JSON.stringify((await server.client.listTools()).tools))).toBeLessThan(4000);
  });

  test("has flat schemas of plain types, short names and annotations, in every toolset", async () => {
    const sets = (await home.cli(["--tools", "?"])).stderr.match(/Use (.*), or tools/)[1].split(", ");
    for (const set of sets) {
      const { client } = await home.serve({
        GLOVEBOX_TOOLS: set,
        ...(set === "data" && { GLOVEBOX_ROOT: app.files_dir }),
      });
      for (const { name, description, inputSchema, outputSchema, annotations } of (await client.listTools()).tools) {
        expect(name).toMatch(/^[a-z_]{1,20}$/);
        expect(description.length).toBeGreaterThan(10);
        expect(outputSchema).toBeUndefined();
        expect(annotations.readOnlyHint).toBeBoolean();
        expect(JSON.stringify(inputSchema)).not.toMatch(/"(\$ref|\$schema|anyOf|oneOf|allOf|prefixItems|const)"/);
        for (const [field, { type, enum: values, items }] of Object.entries(inputSchema.properties)) {
          if (`${name}.${field}` === "batch.steps") continue;
          expect(["string", "number", "integer", "boolean"]).toContain(type === "array" ? items.type : type);
          for (const value of values ?? []) expect(value).toBeString();
        }
      }
    }
  });

  test("marks as read-only what only looks", async () => {
    const { tools } = await server.client.listTools();
    const readOnly = (name) => tools.find((tool) => tool.name === name).annotations.readOnlyHint;
    expect(["screenshot", "parse_screen", "status"].map(readOnly)).toEqual([true, true, true]);
    expect(["click", "clipboard", "close_instance", "batch"].map(readOnly)).toEqual([false, false, false, false]);
  });

  test("is narrowed by --tools, and a batch cannot widen it", async () => {
    const narrow = await home.serve({ GLOVEBOX_TOOLS: "Wait-Ms, batch" });
    expect(await names(narrow)).toEqual(["wait_ms", "batch"]);
    expect(server.client.getInstructions()).toContain("parse_screen");
    expect(narrow.client.getInstructions()).not.toContain("parse_screen");
    expect((await narrow.fails("screenshot")).code).toBe("usage");
    const steps = [{ tool: "type_text", args: { text: "x" } }];
    expect(await narrow.fails("batch", { steps, instance: app.instance })).toMatchObject({
      code: "usage",
      failed_step: 0,
    });
    expect((await narrow.client.listResources()).resources.filter(({ uri }) => uri.includes("screen"))).toEqual([]);
  });
});

describe("results", () => {
  test("are one JSON object as text, then the image", async () => {
    const { content, ...rest } = await server.client.callTool({ name: "screenshot", arguments: {} });
    expect(rest).toEqual({});
    expect(content.map(({ type, mimeType }) => mimeType ?? type)).toEqual(["text", "image/png"]);
    const body = JSON.parse(content[0].text);
    expect(Object.entries(body).slice(0, 4)).toEqual(
      Object.entries({ ok: true, action: "screenshot", instance: app.instance, display: app.display }),
    );
  });

  test.each([
    ["click", { x: 1 }, "usage", "`y` is missing"],
    ["click", { x: "left", y: 1 }, "usage", '`x` is "left"'],
    ["click", { x: 1, y: 1, instnace: 2 }, "usage", '"instnace"'],
    ["click", { x: 800, y: 1 }, "usage", "outside"],
    ["click", { x: 1, y: 1, observe: "video" }, "usage", "`observe`"],
    ["clik", {}, "usage", "no tool"],
    ["screenshot", { instance: 77 }, "not-found", "instance 77 is not running"],
    ["close_instance", { instance: 1 }, "refused", "person"],
  ])("of a failed %s %j have a code, an error and a fix", async (action, args, code, error) => {
    const body = await server.fails(action, args);
    expect(body).toMatchObject({ ok: false, action, code, error: expect.stringContaining(error) });
    expect(body.fix.length).toBeGreaterThan(5);
  });

  test("come of lenient input", async () => {
    const moved = await server.ok("move_mouse", {
      x: "320",
      y: 239.6,
      observe: null,
      instance: `${app.instance}`,
      why: "a test",
    });
    expect(moved.warnings).toEqual([expect.stringContaining('"why"')]);
    expect((await server.ok("window_info")).pointer).toEqual([320, 240]);
    const steps = JSON.stringify([{ tool: "type_text", args: JSON.stringify({ text: "nested\n" }) }]);
    expect((await server.ok("batch", { steps, observe: "SCREENSHOT" })).image).toBeDefined();
    await typedInto(app, "nested\n");
  });

  test("follow progress, where the client asks for it", async () => {
    const seen = [];
    await server.ok("wait_ms", { ms: 2500 }, { onprogress: ({ progress }) => seen.push(progress) });
    expect(seen.length).toBeGreaterThan(0);
  });
});

describe("resources", () => {
  const read = async ({ client }, uri) => (await client.readResource({ uri })).contents[0];

  test("show the default instance's screen and elements", async () => {
    const uris = (await server.client.listResources()).resources.map(({ uri }) => uri);
    expect(uris).toEqual(
      expect.arrayContaining(["computer://screen/current.png", "computer://screen/accessibility.json"]),
    );
    const png = Buffer.from((await read(server, "computer://screen/current.png")).blob, "base64");
    expect([String(png.subarray(1, 4)), png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual(["PNG", 800, 600]);
    const { text } = await read(server, "computer://screen/accessibility.json");
    expect(JSON.parse(text)).toMatchObject({ instance: app.instance, screen: [800, 600], elements: expect.any(Array) });
  });

  test("include the agent guide", async () => {
    expect((await read(server, "computer://guide/AGENTS.md")).text).toBe(await Bun.file(`${ROOT}/AGENTS.md`).text());
  });

  test("show the screen to a server with only the computer toolset", async () => {
    const computer = await home.serve({ GLOVEBOX_TOOLS: "computer" }, [BINARY, "--instance", `${app.instance}`]);
    expect((await read(computer, "computer://screen/current.png")).blob).toStartWith("iVBOR");
  });

  test("say why they cannot be read", async () => {
    await expect(read(await home.serve(), "computer://screen/current.png")).rejects.toThrow(
      "no instance is the default",
    );
    await expect(read(server, "computer://nothing")).rejects.toMatchObject({ code: -32002 });
  });
});

describe("--instance", () => {
  test("shows one instance and no other, nor a later one with its number", async () => {
    const own = await server.ok("launch_app", { command: RECORDER, size: "400x300" });
    const pinned = await home.serve({}, [BINARY, "--instance", `${own.instance}`]);
    await pinned.ok("type_text", { text: "mine\n" });
    await typedInto(own, "mine\n");
    for (const tool of ["list_instances", "status"])
      expect((await pinned.ok(tool)).instances.map(({ instance }) => instance)).toEqual([own.instance]);
    const other = { instance: app.instance };
    for (const tool of ["screenshot", "app_log", "close_instance"])
      expect((await pinned.fails(tool, other)).code).toBe("not-found");
    await pinned.fails("batch", { steps: [{ tool: "screenshot", args: other }] });
    const { results } = await pinned.ok("batch", {
      steps: [{ tool: "launch_app", args: { command: "xterm" } }, { tool: "window_info" }],
    });
    expect(results[1].count).toBe(2);
    expect((await server.ok("list_instances")).count).toBe(2);

    await server.ok("close_instance", { instance: own.instance });
    expect((await server.ok("launch_app", { command: "xterm", size: "400x300" })).instance).toBe(own.instance);
    expect((await pinned.fails("screenshot")).code).toBe("not-found");
    expect((await pinned.ok("list_instances")).count).toBe(0);
    await server.ok("close_instance", { instance: own.instance });
  });
});

describe("the standard streams", () => {
  const call = (id, name, args) => ({ id, method: "tools/call", params: { name, arguments: args } });
  const body = ({ result }) => JSON.parse(result.content[0].text);

  test("hold JSON-RPC only, whatever an app prints, and close when stdin does", async () => {
    const raw = startRaw(home.env);
    raw.send(INITIALIZE);
    raw.send(call(1, "launch_app", { command: "sh -c 'echo noise; echo more >&2; exec xterm'", size: "400x300" }));
    const { instance } = body(await raw.reply(1));
    raw.send(call(2, "parse_screen", {}));
    expect(body(await raw.reply(2)).ok).toBe(true);
    raw.send(call(3, "wait_for_text", { text: "never shown", timeout_ms: 50_000 }));
    const begun = Date.now();
    raw.child.stdin.end();
    // The end of stdout too: an instance that had inherited it would keep a client waiting.
    expect(await raw.ended).toBe(0);
    expect(Date.now() - begun).toBeLessThan(15_000);
    expect(raw.messages().map(({ jsonrpc, id }) => [jsonrpc, id])).toEqual([0, 1, 2].map((id) => ["2.0", id]));
    expect((await server.ok("app_log", { instance })).lines).toContain("noise");
    await server.ok("close_instance", { instance });
  });

  test("answer a script that closes at once, with no last newline", async () => {
    const raw = startRaw(home.env);
    raw.child.stdin.end(JSON.stringify({ jsonrpc: "2.0", ...call(1, "wait_ms", { ms: 50 }) }));
    await raw.ended;
    expect(body(raw.messages()[0]).waited_ms).toBe(50);
  });

  test("answer malformed and oversized messages, and go on", async () => {
    const raw = startRaw(home.env);
    raw.child.stdin.write('not json\r\n\n{"id":"a"}\n');
    const text = "x".repeat(17 * 1024 * 1024);
    raw.send(call("first", "clipboard", { text }));
    raw.send({ method: "tools/call", params: { name: "clipboard", arguments: { id: 1, text } }, id: "last" });
    raw.child.stdin.write(
      `{"jsonrpc":"2.0","id":"deep","method":"tools/call","params":{"name":"wait_ms","arguments":{"ms":${"[".repeat(1e5)}${"]".repeat(1e5)}}}}\n`,
    );
    raw.send({ id: "method", method: "prompts/get" });
    raw.send(call("null", "list_instances", null));
    raw.send(call("string", "wait_ms", '{"ms":1}'));
    raw.send(call("list", "wait_ms", [1]));
    const codes = await Promise.all(
      [null, "a", "first", "last", "method"].map(async (id) => (await raw.reply(id)).error.code),
    );
    expect(codes).toEqual([-32700, -32600, -32600, -32600, -32601]);
    const bodies = await Promise.all(["deep", "null", "string", "list"].map(async (id) => body(await raw.reply(id))));
    expect(bodies.map(({ ok, code }) => code ?? ok)).toEqual(["usage", true, true, "usage"]);
    raw.child.kill("SIGTERM");
    expect(await raw.ended).toBe(0);
  });

  test("carry a cancellation, which frees the instance's input", async () => {
    const cancel = new AbortController();
    const steps = [
      { tool: "type_text", args: { text: "begun\n" } },
      ...Array(5).fill({ tool: "wait_ms", args: { ms: 10_000 } }),
    ];
    const cancelled = server.call("batch", { steps }, { signal: cancel.signal }).catch(() => "cancelled");
    await typedInto(app, "begun\n");
    cancel.abort();
    expect(await cancelled).toBe("cancelled");
    await server.ok("type_text", { text: "next\n" }, { timeout: 20_000 });
    await typedInto(app, "begun\nnext\n");
  });
});
