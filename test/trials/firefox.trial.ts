// Firefox as a full browser: the page tests that the ordinary suite runs only on Chromium, a real app's job, each
// isolation, and machines that have no other browser.
import { beforeAll, describe, expect, test } from "bun:test";
import { readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { checkBrowser, HOME, makeMachine, passesDemo } from "../browsers/machine.ts";
import { describeOnFirefox } from "../grounding/setup.ts";
import { mainPath } from "../isolation/suites.ts";
import { buildImageWith } from "../support/containers.ts";
import { FIREFOX, firefox } from "../support/firefox.ts";
import { eventually, makeHome } from "../support/glovebox.ts";
import { inspect, proc } from "../support/processes.ts";
import { makeUserHome } from "../support/users.ts";
import { testJobs } from "./jobs/runner.ts";
import * as django from "./web-apps/django/job.ts";
import { startApp } from "./web-apps/start.ts";

// Left out: device-mode, which is about Chromium's own DevTools window, and test/devtools, which needs rules and emulation.
describeOnFirefox([
  ...[
    "apps",
    "arrival",
    "clicking",
    "content",
    "gestures",
    "listing",
    "loading",
    "menus",
    "miniwob",
    "names",
    "page-calls",
    "page-text",
  ],
  ...["records", "surfaces", "targets", "widgets", "../secrets/typing"],
]);

testJobs({ django }, { start: (name) => startApp(name), settings: { GLOVEBOX_BROWSER: FIREFOX } });

/** The addresses on which an instance's Firefox listens, by TCP or on a Unix socket. */
function listenedOn(home) {
  const own = inspect(home, 2).processes.filter(({ command }) => /^\S*firefox/.test(command));
  return own.flatMap(({ pid }) => {
    const open = Bun.spawnSync(["ls", "-l", `/proc/${pid}/fd`]).stdout.toString();
    const rows = (file) =>
      proc(pid, `net/${file}`)
        .split("\n")
        .map((line) => line.trim().split(/\s+/));
    const tcp = [...rows("tcp"), ...rows("tcp6")].filter((row) => row[3] === "0A").map((row) => [row[9], row[1]]);
    const unix = rows("unix")
      .filter((row) => row[3] === "00010000")
      .map((row) => [row[6], row[7]]);
    return [...tcp, ...unix].filter(([inode]) => open.includes(`socket:[${inode}]`)).map(([, address]) => address);
  });
}

function listensPrivately(newHome) {
  test("it listens only in a private folder, and nowhere once it is driven", async () => {
    const home = newHome({});
    try {
      const server = await home.serve();
      await server.ok("launch_app", { command: "xterm", size: "800x600" });
      const launched = server.ok("launch_app", { command: FIREFOX, instance: 2 });
      const early = await eventually(() => listenedOn(home).length > 0 && listenedOn(home), "it listens", 60_000);
      expect(early).toEqual([expect.stringMatching(/^\/.*\/ff\w+\/rdp$/)]);
      const inside = inspect(home, 2).pid(/^\S*firefox/);
      expect(statSync(`/proc/${inside}/root${dirname(early[0])}`).mode & 0o777).toBe(0o700);
      await launched;
      expect((await server.ok("browser", { action: "eval", js: "1 + 1" })).result).toBe(2);
      expect(listenedOn(home)).toEqual([]);
    } finally {
      await home.close();
    }
  });
}

describe("Firefox in a sandbox", () => {
  const newHome = (more) => makeUserHome({ GLOVEBOX_ISOLATION: "sandbox", ...more });
  mainPath(newHome, "sandbox", FIREFOX);
  listensPrivately(newHome);
});

describe("Firefox in a container", () => {
  let settings;
  beforeAll(async () => {
    settings = await buildImageWith("firefox", "firefox-esr");
  }, 1_200_000);
  mainPath((more) => makeHome({ ...settings, ...more }), "container", FIREFOX);
  listensPrivately((more) => makeHome({ ...settings, ...more }));
});

test("on a machine with only Firefox, check and the demo pass, and navigate starts it", async () => {
  const scripts = { firefox: '#!/bin/sh\nexec /stand-ins/real-browser "$@"\n' };
  await using machine = makeMachine({ browser: "firefox", scripts });
  expect(await checkBrowser(machine)).toEqual({ code: 0, problems: [] });
  expect(await passesDemo(machine, "firefox")).toContain("firefox on a private display");
  const server = await machine.serve();
  expect((await server.ok("browser", { action: "navigate", url: "data:text/html,<title>Here</title>" })).title).toBe(
    "Here",
  );
});

test("the demo passes under Firefox's snap, and leaves no profile", async () => {
  await using machine = makeMachine({ browser: "firefox", snap: true });
  expect(await passesDemo(machine, "firefox-snap")).toContain("/snap/bin/firefox on a private display");
  expect(readdirSync(machine.outside(`${HOME}/snap/firefox/common/glovebox`))).toEqual([]);
});

test("where a policy forbids its DevTools, Firefox still starts, and says that it is not driven", async () => {
  const scripts = { firefox: '#!/bin/sh\nexec /stand-ins/real-browser "$@"\n' };
  const distribution = realpathSync(join(dirname(realpathSync(firefox())), "distribution"));
  const policy = ["--ro-bind", join(import.meta.dirname, "firefox-policy"), distribution];
  const mounts = [...policy, ...policy.with(2, `/host${distribution}`)];
  await using machine = makeMachine({ browser: "firefox", scripts, mounts });
  const { window, warnings } = await (await machine.serve()).ok("launch_app", { command: "firefox" });
  expect([window.title, warnings]).toEqual([
    expect.stringContaining("Firefox"),
    [expect.stringContaining("a policy may forbid")],
  ]);
});
