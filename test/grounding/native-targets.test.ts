import { afterAll, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, makeHome, ROOT } from "../support/glovebox.ts";

const home = makeHome({ GLOVEBOX_VISION: "none" });
afterAll(() => home.close());

test.each(["gtk3", "qt"])("in %s, a missing record is not another, and `within` picks the row", async (toolkit) => {
  const { ok, fails } = await home.serve();
  const app = await ok("launch_app", { command: `/usr/bin/python3 "${ROOT}/test/apps/records.py" ${toolkit}` });
  await ok("wait_for_text", { text: "Select Omar" });
  for (const [tool, args] of [
    ["fill", { label: "Select Acme", value: "true" }],
    ["fill", { label: "Owner", value: "Acme" }],
    ["fill", { label: "Owner", value: "Order 12" }],
    ["click_element", { text: "Mail from Acme" }],
    ["click_element", { text: "Remove", within: "Acme" }],
  ])
    expect([args, (await fails(tool, { ...args, timeout_ms: 0 })).code]).toEqual([args, "not-found"]);
  expect((await fails("click_element", { text: "Remove" })).candidates[1].within).toContain("Omar");
  await ok("click_element", { text: "Remove", within: "Omar" });
  await ok("click_element", { text: "Remove", within: "Customers", nth: 3 });
  await ok("click_element", { text: "Unread", within: "Mail from Omar" });
  const path = join(app.files_dir, "events.jsonl");
  const events = () => (existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : []);
  await eventually(() => events().length >= 3, "the app reports three events");
  expect(events().map((line) => JSON.parse(line))).toEqual([
    ["remove", "Omar"],
    ["remove", "Order 125"],
    ["row", 1],
  ]);
});
