import { afterAll, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { makeHome } from "../support/glovebox.ts";
import { proc } from "../support/processes.ts";

const home = makeHome();
afterAll(() => home.close());

const WEBGL = `Boolean(document.createElement("canvas").getContext("webgl2"))`;

test("a command's own features and graphics flags take effect beside ours", async () => {
  const { ok } = await home.serve();
  const flags = "--disable-features=NetworkServiceInProcess2 --enable-features=OwnMark --enable-unsafe-swiftshader";
  await ok("launch_app", { command: `chromium ${flags} about:blank`, size: "800x600" });
  expect((await ok("browser", { action: "eval", js: WEBGL })).result).toBe(true);
  // Chromium hands its helpers the features that it has taken up.
  const service = readdirSync("/proc")
    .map((pid) => (/^\d+$/.test(pid) ? proc(pid, "cmdline") : ""))
    .find((command) => command.includes(home.folder) && command.includes("network.mojom.NetworkService"));
  expect(service).toMatch(/--enable-features=\S*OwnMark/);
  expect(service).toMatch(/--disable-features=\S*WebUIOmniboxPopup/);
}, 90_000);
