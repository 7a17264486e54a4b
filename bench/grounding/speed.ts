import { createRequire } from "node:module";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ROOT } from "../../test/support/glovebox.ts";
import { npmPackages } from "../../test/support/outside.ts";
import { check, inTurn, timed } from "../measure.ts";

const DASHBOARDS = ["index", "index2", "index3"];

/** chrome-devtools-mcp, with a Chromium of its own in a window of the same size, on a display of its own. */
async function startPeer(modules, home, glovebox) {
  const { instance } = await glovebox.ok("launch_app", { command: "xterm" });
  const quiet = { CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1", CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1", CI: "1" };
  const { DBUS_SESSION_BUS_ADDRESS: _, ...env } = await home.reach(instance);
  const chromeArgs = ["--start-maximized", ...(process.getuid() === 0 ? ["--no-sandbox"] : [])].map(
    (flag) => `--chrome-arg=${flag}`,
  );
  const args = [
    "--isolated",
    "--no-usage-statistics",
    "--no-performance-crux",
    `--executable-path=${join(ROOT, "test/support/bin/chromium")}`,
    ...chromeArgs,
  ];
  const peer = new Client({ name: "bench", version: "0" });
  const command = join(modules, ".bin/chrome-devtools-mcp");
  await peer.connect(new StdioClientTransport({ command, args, env: { ...env, ...quiet }, stderr: "ignore" }));
  const call = async (name, args = {}) => {
    const { content, isError } = await peer.callTool({ name, arguments: { pageId: 1, ...args } });
    check(!isError, content[0].text);
    return content[0].text;
  };
  return { call, close: () => peer.close().then(() => glovebox.ok("close_instance", { instance })) };
}

/** A warm parse of each AdminLTE dashboard against the peer's snapshot, in time and in tokens. */
export async function speed(home, glovebox, origin) {
  const modules = npmPackages("grounding-peer-1", ["chrome-devtools-mcp@1.13.0", "gpt-tokenizer@4.1.2"]);
  const { countTokens } = createRequire(`${modules}/`)("gpt-tokenizer");
  const peer = await startPeer(modules, home, glovebox);
  const { instance } = await glovebox.ok("launch_app", { command: "chromium" });
  const parse = async (args) => (await glovebox.ok("parse_screen", { image: false, instance, ...args })).raw;
  const measured = (read) => () =>
    timed(async () => check((await read()).includes("Alexander Pierce"), "the dashboard is listed"));
  try {
    console.log(
      "| Dashboard | `parse_screen` | Snapshot | Ratio | Tokens, `compact` | Tokens, snapshot |\n|---|---|---|---|---|---|",
    );
    for (const page of DASHBOARDS) {
      const url = `${origin}/admin-lte/${page}.html`;
      await peer.call("navigate_page", { url });
      await glovebox.ok("browser", { action: "navigate", url, instance });
      await glovebox.ok("wait_for_text", { text: "Alexander Pierce", instance });
      await glovebox.ok("wait_for_stable", { interval_ms: 1500, timeout_ms: 20_000, instance });
      const contenders = [measured(parse), measured(() => peer.call("take_snapshot"))];
      await inTurn(3, contenders);
      const [ours, theirs] = await inTurn(15, contenders);
      const tokens = [await parse({ compact: true }), await peer.call("take_snapshot")].map((text) =>
        countTokens(text),
      );
      console.log(
        `| ${page}.html | ${ours.toFixed(0)} ms | ${theirs.toFixed(0)} ms | ${(ours / theirs).toFixed(2)} | ${tokens.join(" | ")} |`,
      );
    }
  } finally {
    await peer.close();
    await glovebox.ok("close_instance", { instance });
  }
}
