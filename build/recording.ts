// Makes the README's recording, docs/recording.webp, with `glovebox video`: bun run build && bun build/recording.ts
// It needs ffmpeg, and the apps of the trials: Django's admin and LibreOffice Calc.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, makeHome, ROOT } from "../test/support/glovebox.ts";
import { soffice } from "../test/support/office.ts";
import { startApp } from "../test/trials/web-apps/start.ts";

/** After each step, so that an eye can follow. */
const PAUSE_MS = 650;
const SALES = "Month,Units,Price\nJanuary,120,4.5\nFebruary,180,4.5\nMarch,260,4.2\nApril,310,4.2\nMay,420,3.9\n";

await using open = new AsyncDisposableStack();
const { url } = open.use(await startApp("django"));
const home = open.adopt(makeHome(), (one) => one.close());
const { ok } = await home.serve();
const [sheet, video] = ["sales.csv", "run.webm"].map((name) => join(home.folder, name));
writeFileSync(sheet, SALES);

const { instance } = await ok("launch_app", { command: soffice(sheet), size: "1200x720" });
await ok("click_element", { text: "OK", exact: true, timeout_ms: 40_000 });
await ok("wait_for_text", { text: "February", timeout_ms: 40_000 });
const calc = String((await ok("window_info")).active.id);
await ok("manage_window", { action: "maximize", window: calc });
await ok("launch_app", { command: `chromium ${url}`, instance });

const recorder = spawn(BINARY, ["video", String(instance), "--out", video], { env: home.env, stdio: "pipe" });
await Promise.race([recorder.stdout, recorder.stderr].map((output) => once(output, "data")));
for (const [tool, args] of [
  ["fill", { label: "Username", value: "admin" }],
  ["fill", { label: "Password", value: "trial-password", submit: true }],
  ["click_element", { text: "Add", within: "Customers" }],
  ["fill", { label: "Name", value: "Novak & Sons" }],
  ["fill", { label: "Tier", value: "Pro" }],
  ["fill", { label: "Since", value: "2026-03-31" }],
  ["click_element", { text: "Save", observe: "diff" }],
  ["manage_window", { action: "focus", window: calc }],
  ["fill", { label: "D1", value: "Total" }],
  ["fill", { label: "D2:D6", value: "=B2*C2" }],
  ["click_element", { text: "A1:B6" }],
  ["click_element", { text: "Insert > Chart" }],
  ["click_element", { text: "Finish", exact: true, timeout_ms: 40_000, observe: "diff" }],
]) {
  await Bun.sleep(PAUSE_MS);
  await ok(tool, args);
}
await Bun.sleep(2 * PAUSE_MS);
recorder.kill("SIGINT");
await once(recorder, "exit");

const webp = ["-vf", "fps=6,mpdecimate", "-fps_mode", "vfr", "-c:v", "libwebp_anim", "-quality", "92", "-loop", "0"];
execFileSync("ffmpeg", ["-v", "error", "-y", "-i", video, ...webp, join(ROOT, "docs/recording.webp")]);
