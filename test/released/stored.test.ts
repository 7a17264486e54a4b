// What each release left on disk opens, whole, in today's binary.
import { Database } from "bun:sqlite";
import { afterAll, beforeAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Glob } from "bun";
import { homeWithoutHost } from "../support/front-end.ts";
import { serveSite } from "../support/site.ts";
import { LOGIN, PROFILE_NAME, RELEASES } from "./releases.ts";

setDefaultTimeout(120_000);

/** Browsers keep a cookie for 400 days at most, so the copy's is made to end tomorrow. They count µs from 1601. */
function renewCookies(path) {
  using cookies = new Database(path);
  const tomorrow = BigInt(Date.now() + 86_400_000 - Date.UTC(1601, 0)) * 1000n;
  expect(cookies.run("update cookies set expires_utc = ?", [tomorrow]).changes).toBe(1);
}

const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

describe.each(RELEASES.map(({ name, stored }) => [name, stored]))("what release %s stored", (_, stored) => {
  const find = (pattern) => [...new Glob(pattern).scanSync(stored)];
  const steps = jsonLines(readFileSync(join(stored, find("logs/**/steps.jsonl")[0]), "utf8"));
  let home;
  beforeAll(() => {
    home = homeWithoutHost();
    cpSync(stored, home.env.GLOVEBOX_HOME, { recursive: true });
  });
  afterAll(() => home.close());

  test("config.json gives its setting, with no complaint", async () => {
    const { code, stdout, stderr } = await home.cli(["status", "--json"]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(JSON.parse(stdout).vision.requested).toBe("none");
  });

  test("the action log lists every step", async () => {
    expect(steps.map(({ action }) => action)).toContain("fill");
    expect(jsonLines((await home.cli(["log", "2", "--json"])).stdout)).toMatchObject(steps);
    const lines = (await home.cli(["log", "2"])).stdout.trim().split("\n");
    expect(lines).toEqual(steps.map(({ action, detail }) => expect.stringContaining(`${action} ${detail}`.trim())));
  });

  test("the trace holds every step and screen", async () => {
    const out = join(home.folder, "trace.html");
    expect(await home.cli(["trace", "2", "--out", out])).toMatchObject({ code: 0 });
    const html = readFileSync(out, "utf8");
    expect(JSON.parse(/id="replay">(.*?)<\/script>/.exec(html)[1]).steps).toMatchObject(steps);
    const screens = find("logs/**/*.png");
    expect(screens.length).toBeGreaterThan(1);
    expect(screens.filter((path) => !html.includes(readFileSync(join(stored, path), "base64")))).toEqual([]);
  });

  test("the named profile is still logged in, launch after launch, and the old run's log is kept", async () => {
    renewCookies(join(home.env.GLOVEBOX_HOME, find("profiles/**/Cookies")[0]));
    const site = serveSite({ "/": `<script>report("cookie", document.cookie)</script>` });
    try {
      const server = await home.serve();
      for (const launches of [1, 2]) {
        const { instance } = await server.ok("launch_app", { command: `chromium ${site.origin}/`, name: PROFILE_NAME });
        expect(await site.take("cookie")).toBe(LOGIN);
        await server.ok("close_instance", { instance });
        const { stdout } = await home.cli(["log", "2", "--json", "--back", String(launches)]);
        expect(jsonLines(stdout)).toMatchObject(steps);
      }
    } finally {
      await site.close();
    }
  });
});
