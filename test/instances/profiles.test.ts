import { Database } from "bun:sqlite";
import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { eventually, makeHome } from "../support/glovebox.ts";
import { alive, inspect } from "../support/processes.ts";
import { serveSite } from "../support/site.ts";

setDefaultTimeout(120_000);
const NAME = "../../person";
const site = serveSite({
  "/login": () =>
    new Response(null, { status: 302, headers: { location: "/", "set-cookie": "user=ana; Max-Age=9999" } }),
  "/": `<title>Account</title><script>report("cookie", document.cookie)</script>`,
});
let home, server;
beforeAll(async () => {
  home = makeHome();
  server = await home.serve();
});
afterAll(() => Promise.all([home.close(), site.close()]));

async function visit(path, name) {
  const launched = await server.ok("launch_app", { command: `chromium ${site.origin}${path}`, name, size: "800x600" });
  return { ...launched, cookie: await site.take("cookie") };
}

function cookiesOnDisk() {
  const profiles = join(home.env.GLOVEBOX_HOME, "profiles");
  const path = readdirSync(profiles, { recursive: true }).find((one) => one.endsWith("/Cookies"));
  try {
    copyFileSync(join(profiles, path), join(home.folder, "cookies"));
    using database = new Database(join(home.folder, "cookies"));
    return database.query("select name from cookies").all().length;
  } catch {
    return 0;
  }
}

test("a name keeps its login through SIGKILL, and serves one instance at a time", async () => {
  const first = await visit("/login", NAME);
  expect(first.cookie).toBe("user=ana");
  const refusal = await server.fails("launch_app", { command: "chromium", name: NAME });
  expect(refusal).toMatchObject({ code: "refused", error: expect.stringContaining("instance 2") });
  expect((await server.ok("window_info")).active.title).toStartWith("Account");

  // Left to itself, the browser would take 30 s to save it.
  await eventually(cookiesOnDisk, "the cookie is saved", 15_000);
  const browser = inspect(home, 2).processes.filter(({ command }) => command.includes("chrom"));
  process.kill(-first.pid, "SIGKILL");
  await eventually(() => !browser.some(({ pid }) => alive(pid)));
  const second = await visit("/", NAME);
  expect(second.cookie).toBe("user=ana");
  expect((await server.ok("window_info", { instance: second.instance })).count).toBe(1);
  await home.cli(["stop", "--all"]);
});

test("an unnamed instance starts fresh, and keeps its profile through a restart only", async () => {
  expect((await visit("/", "")).cookie).toBe("");
  await server.ok("launch_app", { command: `chromium ${site.origin}/login`, instance: 2 });
  expect(await site.take("cookie")).toBe("user=ana");
  await home.cli(["restart", "2"]);
  expect(await site.take("cookie")).toBe("user=ana");
  await server.ok("close_instance", { instance: 2 });
  expect((await visit("/", "")).cookie).toBe("");
  await server.ok("close_instance", { instance: 2 });
});

test("instance 1 has a profile that no name reaches, and start-display may be repeated", async () => {
  const starts = await Promise.all([1, 2].map(() => home.cli(["start-display", "800x600"])));
  expect(starts.map(({ code }) => code)).toEqual([0, 0]);
  expect((await server.ok("window_info", { instance: 1 })).count).toBe(1);
  await server.ok("launch_app", { command: `chromium ${site.origin}/`, instance: 1 });
  expect(await site.take("cookie")).toBe("");
  const profiles = join(home.env.GLOVEBOX_HOME, "profiles/v1/display");
  expect(readdirSync(profiles).sort()).toEqual(["named", "person"]);
});
