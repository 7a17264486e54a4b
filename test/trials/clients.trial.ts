// Clients that others wrote, over both transports. They are installed into .tools/clients.
import { afterAll, afterEach, beforeAll, describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { homeWithoutHost, RECORDER, startHttp, typedInto } from "../support/front-end.ts";
import { BINARY, ROOT, run } from "../support/glovebox.ts";

const folder = join(ROOT, ".tools/clients");
const python = Bun.which("python3");
const home = homeWithoutHost();
let http;
beforeAll(async () => {
  // The Inspector needs a newer Node.js than Debian has.
  const dependencies = { "@modelcontextprotocol/inspector": "2.12.0", [`node-linux-${process.arch}`]: "22.24.0" };
  await Bun.write(join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
  await $`${process.execPath} install --silent`.cwd(folder);
  if (!existsSync(join(folder, "py/mcp"))) await $`${python} -m pip install -q --target py mcp==2.4.1`.cwd(folder);
  http = await startHttp(home.env);
});
afterEach(() => home.cli(["stop", "--all"]));
afterAll(async () => {
  await http.close();
  await home.close();
});

describe.each(["stdio", "HTTP"])("over %s", (transport) => {
  const target = () => (transport === "stdio" ? BINARY : http.url);

  test("the MCP Inspector's CLI finds the schemas portable, and drives an app", async () => {
    const bin = (name) => join(folder, "node_modules/.bin", name);
    const access =
      transport === "stdio"
        ? Object.entries(home.env).flatMap(([name, value]) => ["-e", `${name}=${value}`])
        : ["--header", `Authorization: Bearer ${http.token}`];
    const inspect = async (...args) => {
      const { code, stdout, stderr } = await run(
        [bin("node"), bin("mcp-inspector"), "--cli", target(), ...access, ...args],
        home.env,
      );
      expect({ code, stderr }).toMatchObject({ code: 0 });
      return JSON.parse(stdout);
    };
    const call = (name, ...args) => inspect("--method", "tools/call", "--tool-name", name, "--tool-arg", ...args);
    expect((await inspect("--method", "tools/list", "--strict")).tools.length).toBeGreaterThanOrEqual(28);
    const app = JSON.parse((await call("launch_app", `command=${RECORDER}`)).content[0].text);
    const { content } = await call("type_text", "text=Kovačič\n", `instance=${app.instance}`, "observe=screenshot");
    expect(content.map(({ type }) => type)).toEqual(["text", "image"]);
    await typedInto(app, "Kovačič\n");
    expect((await inspect("--method", "resources/list")).resources.length).toBeGreaterThanOrEqual(2);
  });

  test("the Python SDK falls back to `initialize`, and drives an app", async () => {
    const env = { ...process.env, ...home.env, PYTHONPATH: join(folder, "py"), GLOVEBOX_TOKEN: http.token };
    const { code, stdout, stderr } = await run(
      [python, join(import.meta.dirname, "python-client.py"), target(), RECORDER],
      env,
    );
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    const { app, ...got } = JSON.parse(stdout);
    expect(got).toEqual({
      revision: "2025-11-25",
      tools: expect.arrayContaining(["click"]),
      content: ["text", "image"],
      failed: [true, "usage"],
      screen: "image/png",
    });
    await typedInto(app, "Kovačič\n");
  });
});
