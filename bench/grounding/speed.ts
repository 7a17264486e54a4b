import { countTokens } from "gpt-tokenizer";
import { check, inTurn, timed } from "../measure.ts";
import { CONTENDERS } from "../peers/contenders.ts";
import { openStage } from "../peers/stage.ts";

const DASHBOARDS = ["index", "index2", "index3"];

/** A warm parse of each AdminLTE dashboard against the peer's snapshot, in time and in tokens. */
export async function speed(glovebox, origin) {
  const stage = await openStage(CONTENDERS["chrome-devtools"]);
  const peer = await stage.drive();
  const { instance } = await glovebox.ok("launch_app", { command: "chromium" });
  const parse = async (args) => (await glovebox.ok("parse_screen", { image: false, instance, ...args })).raw;
  const snapshot = async () => (await peer.list()).text;
  const measured = (read) => () =>
    timed(async () => check((await read()).includes("Alexander Pierce"), "the dashboard is listed"));
  try {
    console.log(
      "| Dashboard | `parse_screen` | Snapshot | Ratio | Tokens, `compact` | Tokens, snapshot |\n|---|---|---|---|---|---|",
    );
    for (const page of DASHBOARDS) {
      const url = `${origin}/admin-lte/${page}.html`;
      await peer.open(url);
      await glovebox.ok("browser", { action: "navigate", url, instance });
      await glovebox.ok("wait_for_text", { text: "Alexander Pierce", instance });
      await glovebox.ok("wait_for_stable", { interval_ms: 1500, timeout_ms: 20_000, instance });
      const contenders = [measured(parse), measured(snapshot)];
      await inTurn(3, contenders);
      const [ours, theirs] = await inTurn(15, contenders);
      const tokens = [await parse({ compact: true }), await snapshot()].map((text) => countTokens(text));
      console.log(
        `| ${page}.html | ${ours.toFixed(0)} ms | ${theirs.toFixed(0)} ms | ${(ours / theirs).toFixed(2)} | ${tokens.join(" | ")} |`,
      );
    }
  } finally {
    await stage.close();
    await glovebox.ok("close_instance", { instance });
  }
}
