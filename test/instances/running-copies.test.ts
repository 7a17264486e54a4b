import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { firefox } from "../support/firefox.ts";
import { BINARY, eventually, makeHome } from "../support/glovebox.ts";
import { startHost } from "../support/host.ts";

setDefaultTimeout(180_000);
/** Firefox calls home as it starts, so everything here runs with no network. */
const OFFLINE = ["bwrap", "--dev-bind", "/", "/", "--unshare-net"];
let host, home, server;
beforeAll(async () => {
  host = await startHost({ size: "800x600" });
  home = makeHome();
  server = await home.serve({}, [...OFFLINE, BINARY]);
  await server.ok("launch_app", { command: "xterm", size: "800x600" });
});
afterAll(() => Promise.all([home.close(), host.close()]));

function setHandler(type, command) {
  const applications = join(home.folder, ".local/share/applications");
  mkdirSync(applications, { recursive: true });
  writeFileSync(join(applications, "own.desktop"), `[Desktop Entry]\nType=Application\nExec=${command} %u\n`);
  writeFileSync(join(applications, "mimeapps.list"), `[Default Applications]\n${type}=own.desktop\n`);
}

/** With the person's own copy open on their display, a file must open on the instance. */
async function opensBeside(command, ending, content) {
  const [theirs, ours] = ["theirs", "ours"].map((name) => {
    writeFileSync(join(home.folder, `${name}.${ending}`), content(name));
    return join(home.folder, `${name}.${ending}`);
  });
  const env = { ...home.env, ...host.env, HOME: home.folder };
  const copy = spawn(OFFLINE[0], [...OFFLINE.slice(1), ...command, theirs], { env, stdio: "ignore", detached: true });
  try {
    await eventually(async () => /theirs/.test(await host.witness("wmctrl", "-l")), "the person's copy opens", 90_000);
    await server.ok("open_file", { filepath: ours });
    const opened = async () => (await server.ok("window_info")).windows.some(({ title }) => title.includes("ours"));
    await eventually(opened, "the file opens on the instance", 60_000);
    expect(await host.witness("wmctrl", "-l")).not.toContain("ours");
  } finally {
    process.kill(-copy.pid, "SIGKILL");
    await once(copy, "exit");
    await home.cli(["restart", "2"]);
  }
}

test("Firefox opens on the instance while the person's runs", async () => {
  setHandler("text/html", `"${firefox()}"`);
  await opensBeside([firefox()], "html", (name) => `<!doctype html><title>${name}</title>`);
});

test("LibreOffice opens on the instance while the person's runs", async () => {
  setHandler("application/rtf=own.desktop\ntext/rtf", "libreoffice --writer");
  await opensBeside(["libreoffice", "--writer", "--nologo"], "rtf", (name) => `{\\rtf1 ${name}}`);
});

test("an app that is laid out as Electron's are gets a profile of the instance's", async () => {
  // Debian has no Electron, so this stand-in shows the arguments that it got.
  const app = join(home.folder, "Notes");
  for (const folder of ["resources", "bin"]) mkdirSync(join(app, folder), { recursive: true });
  writeFileSync(join(app, "resources/app.asar"), "");
  writeFileSync(join(app, "bin/start"), '#!/bin/sh\nexec xterm -T "$*"\n', { mode: 0o755 });
  symlinkSync(join(app, "bin/start"), join(home.folder, "notes"));
  const title = async (command) => (await server.ok("launch_app", { command, instance: 2 })).window.title;
  expect(await title("~/notes file")).toMatch(/^--user-data-dir=\S+\/profile\/electron\/notes .*file$/);
  expect(await title("~/notes --user-data-dir=mine")).toBe("--user-data-dir=mine");
});
