// A secret opens a real web app and a real native one, by hand and in a replayed flow. All that leaves is searched for it.
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { pbkdf2Sync } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { makeHome, PATH } from "../support/glovebox.ts";
import { debianPackages } from "../support/outside.ts";
import { leaks, readPicture, setSecret } from "../support/secrets.ts";
import { startApp } from "./web-apps/start.ts";

const SECRET = "kd7hw&fb4xr+mz8ct";
const SETTINGS = { GLOVEBOX_TOOLS: "desktop,flows,devtools", GLOVEBOX_DEBUG: "1", GLOVEBOX_TRACE: "1" };

/** Calls `work` with an agent's `ok`, then searches each result, picture, log and flow. */
async function searchingOutputs(work) {
  const home = makeHome(SETTINGS);
  try {
    const [agent, texts, pictures] = [await home.serve(), [], []];
    await work(home, async (tool, args) => {
      const result = await agent.ok(tool, args, { timeout: 300_000 });
      texts.push(result.raw);
      if (result.image) pictures.push(result.image);
      return result;
    });
    await home.cli(["stop", "--all"]);
    for (const folder of ["logs", "flows"].map((name) => join(home.env.GLOVEBOX_HOME, name)))
      for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }).filter((one) => one.isFile()))
        (entry.name.endsWith(".png") ? pictures : texts).push(readFileSync(join(entry.parentPath, entry.name)));
    for (const picture of pictures) texts.push(await readPicture(picture));
    console.log(`Searched ${texts.length - pictures.length} texts and ${pictures.length} pictures.`);
    expect(leaks(texts.join("\n"), SECRET)).toEqual([]);
  } finally {
    await home.close();
  }
}

/** Saves what has been done, and replays it on an instance of its own. */
async function replay(ok) {
  const { flow, instance } = await ok("save_flow", { name: "open" });
  console.log(flow);
  expect(flow).toContain("secret: key");
  await ok("close_instance", { instance });
  expect(await ok("run_flow", { name: "open", wait_ms: 280_000 })).toMatchObject({ status: "done" });
}

test("Django's admin is logged in to", async () => {
  await using app = await startApp("django");
  using database = new Database(join(app.folder, "shop.sqlite3"));
  const hash = pbkdf2Sync(SECRET, "salt", 1, 32, "sha256").toString("base64");
  database.run("update auth_user set password = ?", [`pbkdf2_sha256$1$salt$${hash}`]);
  await searchingOutputs(async (home, ok) => {
    await setSecret(home, "key", SECRET, "--for", new URL(app.url).origin);
    await ok("browser", { action: "navigate", url: app.url });
    await ok("fill", { label: "Username", value: "admin" });
    await ok("fill", { label: "Password", secret: "key", observe: "changes" });
    await ok("click_element", { text: "Log in" });
    expect((await ok("wait_for_text", { text: "Site administration", timeout_ms: 30_000 })).found).toBe(true);
    const { requests } = await ok("browser_network");
    const sent = await ok("browser_network", { id: requests.find(({ method }) => method === "POST").id });
    const har = readFileSync((await ok("browser_network", { action: "har" })).path, "utf8");
    for (const text of [sent.raw, har]) expect(text).toContain("password=[secret:key]");
    expect(leaks(har, SECRET)).toEqual([]);
    await replay(ok);
  });
  expect(database.query("select count(*) from django_session").values()).toEqual([[2]]);
});

test("KeePassXC is unlocked", async () => {
  debianPackages(["keepassxc"]);
  await searchingOutputs(async (home, ok) => {
    const vault = join(home.folder, "vault.kdbx");
    const options = { input: `${SECRET}\n${SECRET}\n`, env: { PATH, HOME: home.folder }, stdio: "pipe" };
    execFileSync("keepassxc-cli", ["db-create", "-q", "--set-password", vault], options);
    await setSecret(home, "key", SECRET, "--for", "app:keepassxc");
    await ok("launch_app", { command: `keepassxc ${vault}` });
    await ok("fill", { label: "Password field", secret: "key", timeout_ms: 30_000 });
    // This shows the password in its field.
    await ok("press_keys", { keys: "ctrl+h" });
    const [{ elements }, { image }] = [await ok("parse_screen"), await ok("screenshot", { format: "png" })];
    expect(elements.find(({ label }) => label.startsWith("Toggle Password")).states).toContain("checked");
    const [left, top, width, height] = elements.find(({ label }) => label === "Password field").box;
    const field = await sharp(image).extract({ left, top, width, height }).greyscale().raw().toBuffer();
    expect(new Set(field).size).toBe(1);
    expect((await ok("parse_screen", { source: "vision", image: false })).raw).toContain("[secret:key]");
    await ok("press_keys", { keys: "Return" });
    expect((await ok("wait_for_text", { text: "0 Entries", timeout_ms: 30_000 })).found).toBe(true);
    await replay(ok);
  });
});
