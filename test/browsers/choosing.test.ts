import { expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { checkBrowser, HOME, makeMachine } from "./machine.ts";

const containing = expect.stringContaining;
const BROKEN = "#!/bin/sh\necho 'Please install it first' >&2\nexit 1\n";
const commandOf = async (server) => (await server.ok("list_instances")).instances[0].command;

test("stubs are passed over for a browser that runs, and a command that names one is told of it", async () => {
  await using machine = makeMachine({ programs: ["chromium-browser", "google-chrome"], scripts: { chromium: BROKEN } });
  const server = await machine.serve();
  expect((await server.fails("launch_app", { command: "chromium-browser" })).fix).toContain("google-chrome");
  await server.ok("browser", { action: "navigate", url: "data:text/html,<title>Here</title>" });
  expect(await commandOf(server)).toBe("google-chrome");
});

test("check fails with nothing but a stub, and only warns with no browser at all", async () => {
  await using machine = makeMachine({ programs: ["chromium-browser", "apt-cache"] });
  expect(await checkBrowser(machine)).toMatchObject({
    code: 5,
    problems: [
      { level: "error", detail: containing("snap chromium, which is not installed"), fix: expect.any(String) },
    ],
  });
  await using bare = makeMachine({ programs: ["apt-cache"] });
  expect(await checkBrowser(bare)).toMatchObject({ code: 0, problems: [{ level: "warning" }] });
});

test("check fails with a snap that cannot run: in a sandbox, or without the user's systemd", async () => {
  await using machine = makeMachine({ programs: ["apt-cache"], snap: true });
  const details = async (env) =>
    (await checkBrowser(machine, env)).problems.map(({ level, detail }) => `${level} ${detail}`);
  expect(await details({ GLOVEBOX_ISOLATION: "sandbox" })).toEqual([
    expect.stringMatching(/^error .*cannot run in a sandbox/),
  ]);
  rmSync(machine.outside("/run/user/1000/systemd/private"));
  expect(await details()).toEqual([expect.stringMatching(/^error .*your own systemd/)]);
});

test("the snap is advised only where it can run", async () => {
  await using machine = makeMachine({ programs: ["apt-cache"], snap: true });
  for (const path of ["/snap/bin/chromium", "/snap/chromium"]) rmSync(machine.outside(path), { recursive: true });
  const advice = async (env) => (await checkBrowser(machine, env)).problems[0].fix;
  expect(await advice()).toEndWith("install --no-install-recommends chromium-browser");
  expect(await advice({ GLOVEBOX_ISOLATION: "sandbox" })).toContain("Install the .deb");
  rmSync(machine.outside("/run/user/1000/systemd/private"));
  expect(await advice()).toContain("Install the .deb");
});

test("GLOVEBOX_BROWSER may be a command of any name, which navigate and open_file then start", async () => {
  const wrapper = `#!/bin/sh\necho "$1" >>${HOME}/started\nshift\nexec /stand-ins/real-browser "$@"\n`;
  await using machine = makeMachine({ programs: ["google-chrome"], scripts: { "my browser": wrapper } });
  const server = await machine.serve({ GLOVEBOX_BROWSER: "'/stand-ins/my browser' first" });
  await server.ok("launch_app", { command: "xterm", size: "800x600" });
  await server.ok("browser", { action: "navigate", url: "data:text/html,<title>Here</title>" });
  writeFileSync(machine.outside(`${HOME}/a page.html`), "<!doctype html><title>Opened</title>");
  await server.ok("open_file", { filepath: "~/a page.html" });
  expect(readFileSync(machine.outside(`${HOME}/started`), "utf8")).toBe("first\nfirst\n");
  expect((await server.ok("browser", { action: "tabs" })).count).toBe(2);
});

test("a wrong GLOVEBOX_BROWSER is refused, with the browsers that there are", async () => {
  await using machine = makeMachine({
    programs: ["chromium-browser", "google-chrome"],
    scripts: { thunderbird: BROKEN },
  });
  const wrong = {
    chromuim: "was not found",
    "chromium-browser": "not installed",
    thunderbird: "is no browser",
    "bin/x": "not absolute",
  };
  for (const [GLOVEBOX_BROWSER, why] of Object.entries(wrong)) {
    const { code, stderr } = await machine.cli(["start-display"], { GLOVEBOX_BROWSER });
    expect([code, stderr, stderr]).toEqual([2, containing(why), containing("Installed: google-chrome.")]);
  }
  expect(await checkBrowser(machine, { GLOVEBOX_BROWSER: "'open" })).toMatchObject({
    code: 5,
    problems: [{ detail: containing("cannot be split") }],
  });
});

test("status says whether the browser that would start is there", async () => {
  await using machine = makeMachine({ scripts: { thorium: BROKEN } });
  await using ubuntu = makeMachine({ snap: true });
  const found = async (where, env) => JSON.parse((await where.cli(["status", "--json"], env)).stdout).deps.browser;
  expect(await found(machine)).toBe(false);
  expect(await found(machine, { GLOVEBOX_BROWSER: "thorium --lang=de" })).toBe(true);
  expect(await found(ubuntu)).toBe(true);
  expect(await found(ubuntu, { GLOVEBOX_BROWSER: "thorium" })).toBe(false);
  expect(await found(ubuntu, { GLOVEBOX_ISOLATION: "sandbox" })).toBe(false);
});

test("a wrapper that drops --version finds neither the person's screen nor their profile", async () => {
  const chromium = `#!/bin/sh\necho "[$DISPLAY$WAYLAND_DISPLAY]" >${HOME}/screen\nexec /stand-ins/real-browser\n`;
  await using machine = makeMachine({ scripts: { chromium } });
  const { code } = await checkBrowser(machine, { DISPLAY: ":0", WAYLAND_DISPLAY: "wayland-0" });
  expect([code, readFileSync(machine.outside(`${HOME}/screen`), "utf8")]).toEqual([5, "[]\n"]);
  const home = readdirSync(machine.outside(HOME), { recursive: true });
  expect(home.filter((path) => path.startsWith(".config/"))).toEqual([]);
});

test("check names the step that fails, and leaves nothing behind", async () => {
  const scripts = {
    crashes: '#!/bin/sh\necho "libnss3.so is missing" >&2\nexit 127\n',
    "no-pipe":
      '#!/bin/sh\nfor word; do shift; [ "$word" = --remote-debugging-pipe ] || set -- "$@" "$word"; done\nexec /stand-ins/real-browser "$@"\n',
  };
  await using machine = makeMachine({ scripts });
  expect(await checkBrowser(machine, { GLOVEBOX_BROWSER: "crashes" })).toMatchObject({
    code: 5,
    problems: [{ detail: expect.stringMatching(/starting it on a private display failed: .*libnss3/) }],
  });
  expect(await checkBrowser(machine, { GLOVEBOX_BROWSER: "no-pipe" })).toMatchObject({
    code: 5,
    problems: [{ detail: containing("connecting through DevTools failed"), fix: containing("RemoteDebuggingAllowed") }],
  });
  const left = (path) => readdirSync(machine.outside(path), { recursive: true });
  expect(left("/tmp")).toEqual([".X11-unix"]);
  expect(left(HOME).filter((path) => path.includes("glovebox"))).toEqual([]);
});

test("check gives a person advice of their own when the browser ends at a page", async () => {
  // The page's address is the first on the pipe to hold "localhost:".
  const ends = '#!/bin/bash\nexec /stand-ins/real-browser "$@" 3< <(sed -zu /localhost:/Q <&3)\n';
  await using machine = makeMachine({ scripts: { ends } });
  expect(await checkBrowser(machine, { GLOVEBOX_BROWSER: "ends" })).toMatchObject({
    code: 5,
    problems: [{ detail: containing("loading a page failed"), fix: containing("GLOVEBOX_BROWSER") }],
  });
});

test("where bubblewrap may not nest a namespace, a launch and check give the fix, and that works", async () => {
  // Ubuntu's AppArmor profile has the same effect as this option: a namespace inside is of no use.
  const bwrap = '#!/bin/sh\n[ "$1" = --version ] || set -- --disable-userns "$@"\nexec /usr/bin/bwrap "$@"\n';
  await using machine = makeMachine({ scripts: { bwrap }, keepBrowsers: true });
  const sandbox = { GLOVEBOX_ISOLATION: "sandbox" };
  const { code, problems } = await checkBrowser(machine, sandbox);
  expect([code, problems]).toMatchObject([
    5,
    [
      {
        detail: containing("cannot make its own sandbox inside bubblewrap"),
        fix: expect.stringMatching(/bwrap-userns-restrict.*--no-sandbox/),
      },
    ],
  ]);
  const GLOVEBOX_BROWSER = `${problems[0].detail.split(":")[0]} --no-sandbox`;
  expect(await checkBrowser(machine, { ...sandbox, GLOVEBOX_BROWSER })).toEqual({ code: 0, problems: [] });
});
