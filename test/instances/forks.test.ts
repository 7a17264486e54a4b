import { afterAll, afterEach, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { greet, listEntries } from "../../src/protocol/registry.ts";
import { namedProfile } from "../../src/runtimes/paths.ts";
import { makeHome } from "../support/glovebox.ts";
import { runInside, SCRIPT_RUNNER } from "../support/inside.ts";
import { LOGGED_OUT, loggedIn, serveLogins } from "../support/logins.ts";
import { inspect } from "../support/processes.ts";

setDefaultTimeout(120_000);
const site = serveLogins();
const SANDBOX = { GLOVEBOX_ISOLATION: "sandbox", ...site.allow };
let home, server, sandboxed;
beforeAll(async () => {
  home = makeHome();
  [server, sandboxed] = await Promise.all([home.serve(), home.serve(SANDBOX)]);
});
afterEach(() => home.cli(["stop", "--all"]));
afterAll(() => Promise.all([home.close(), site.close()]));

const profileOf = (name, isolation = "display") =>
  namedProfile({ profiles: join(home.env.GLOVEBOX_HOME, "profiles") }, isolation, name);
const filesIn = (folder) => readdirSync(folder, { recursive: true });

test("forks of a fresh login have it from their first request, running or closed, and write nothing back", async () => {
  const { instance } = await site.logIn(server, "ana", { name: "work" });
  const [byName, byNumber] = await Promise.all([
    site.fork(server, "work"),
    site.fork(server, instance, "chromium --app="),
  ]);
  for (const fork of [byName, byNumber]) {
    expect(fork).toMatchObject({ seen: loggedIn("ana"), name: "", window: { title: expect.stringMatching(/^Shop/) } });
    expect(fork.warnings).toEqual([]);
    expect((await server.ok("window_info", { instance: fork.instance })).count).toBe(1);
  }
  expect((await home.cli(["log", String(instance)])).stdout).toContain(`to=${byName.instance}`);

  await server.ok("browser", { action: "navigate", url: `${site.origin}/login?eve`, instance: byName.instance });
  await site.take("login");
  await home.cli(["stop", "--all"]);
  const saved = readFileSync(join(profileOf("work"), "chromium/glovebox-session-cookies.json"), "utf8");
  expect(JSON.parse(saved).version).toBe(1);
  expect((await site.fork(server, "work")).seen).toEqual(loggedIn("ana"));
  const broken = await server.fails("launch_app", { command: "chromium --display=none", from: "work" });
  expect(broken.error).toContain("before it opened a window");
});

test("a sandbox's fork follows no link, and logins cross isolations one way, as cookies alone", async () => {
  const outside = join(home.folder, "outside");
  mkdirSync(outside);
  writeFileSync(join(outside, "diary"), "dear diary");
  const { instance } = await site.logIn(sandboxed, "bo", { name: "shop" });
  const planted = join(profileOf("shop", "sandbox"), ".glovebox/chromium");
  symlinkSync(outside, join(planted, "folder"));
  symlinkSync(join(outside, "diary"), join(planted, "file"));
  writeFileSync(join(planted, "plain"), "");

  const weaker = await site.fork(server, instance);
  expect(weaker.seen).toEqual({ ...loggedIn("bo"), stored: null });
  expect(weaker.warnings.join()).toContain("Only cookies were copied");
  expect(filesIn(inspect(home, weaker.instance).folder)).not.toContain("profile/chromium/plain");
  const refusal = await sandboxed.fails("launch_app", { command: "chromium", from: weaker.instance });
  expect(refusal).toMatchObject({ code: "refused", error: expect.stringContaining("display isolation") });
  expect((await server.fails("launch_app", { command: "chromium", from: "shop" })).code).toBe("not-found");

  await home.cli(["stop", "--all"]);
  const runner = await sandboxed.ok("launch_app", { command: SCRIPT_RUNNER, from: "shop", size: "800x600" });
  const listed = (await runInside(runner, "cd ~/.glovebox/chromium; find . | cut -c3-")).split("\n");
  expect(listed).toContain("plain");
  expect(listed.filter((path) => /^(file|folder)|Cache$/.test(path))).toEqual([]);
  // A fork of a fork whose browser has yet to start.
  expect((await site.fork(sandboxed, runner.instance)).seen).toEqual(loggedIn("bo"));
});

test("a fork says what it did not get", async () => {
  mkdirSync(profileOf("empty"), { recursive: true });
  const fork = await site.fork(server, "empty");
  expect(fork.seen).toEqual(LOGGED_OUT);
  expect(fork.warnings.join()).toContain("starts with no logins");
});

test("what cannot be forked is refused, and leaves no instance", async () => {
  const fails = (args) => server.fails("launch_app", { command: "xterm", ...args });
  expect(await fails({ from: "nobody" })).toMatchObject({
    code: "not-found",
    error: expect.stringContaining("nobody"),
  });
  expect(await fails({ from: "9" })).toMatchObject({ code: "not-found", error: "instance 9 is not running" });
  expect((await fails({ from: "work", name: "other" })).code).toBe("usage");

  const store = join(profileOf("large"), "chromium/Default/IndexedDB/https_mail.test");
  mkdirSync(store, { recursive: true });
  writeFileSync(join(store, "data"), "");
  truncateSync(join(store, "data"), 2 ** 32);
  expect(await fails({ from: "large" })).toMatchObject({ code: "refused", fix: expect.stringContaining("mail.test") });
  expect((await server.ok("list_instances")).count).toBe(0);

  const { instance } = await server.ok("launch_app", { command: "xterm", size: "400x300" });
  expect((await fails({ from: instance, instance })).code).toBe("usage");
  const { link } = await greet(listEntries(join(home.env.GLOVEBOX_HOME, "run"))[0]);
  await link.call("takeControl", {});
  expect(await fails({ from: instance })).toMatchObject({
    code: "refused",
    error: expect.stringContaining("a person"),
  });
  link.close();
  expect((await server.ok("list_instances")).count).toBe(1);
});
