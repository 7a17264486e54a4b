import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { HOME, makeMachine, passesDemo } from "./machine.ts";

const ubuntu = () => makeMachine({ programs: ["chromium-browser"], snap: true });
const profilesOf = (machine) => readdirSync(machine.outside(`${HOME}/snap/chromium/common/glovebox`));

test("the demo passes under a snap, which gets nothing of the person's session", async () => {
  await using machine = ubuntu();
  const shared = machine.outside("/run/user/1000/.Xauthority");
  writeFileSync(shared, "the person's cookie");
  const session = {
    DBUS_SESSION_BUS_ADDRESS: "unix:path=/run/user/1000/bus",
    WAYLAND_DISPLAY: "wayland-0",
    DISPLAY: ":0",
  };
  expect(await passesDemo(machine, "snap", session)).toContain("/snap/bin/chromium on a private display");

  const environment = readFileSync(machine.outside(`${HOME}/snap/chromium/environment`), "utf8");
  expect(environment).toMatch(/^DISPLAY=:2$/m);
  expect(environment).not.toMatch(/\/run\/user|wayland-0/);
  expect(readFileSync(shared, "utf8")).toBe("the person's cookie");
  expect(profilesOf(machine)).toEqual([]);
});

test("a snap gets its arguments unexpanded, warns of a folder out of its reach, and clears a killed instance's profile", async () => {
  await using machine = ubuntu();
  const left = machine.outside(`${HOME}/snap/chromium/common/glovebox/left`);
  mkdirSync(left, { recursive: true });
  writeFileSync(`${left}/glovebox-temporary`, "/tmp/glovebox-1000/gone");
  const server = await machine.serve({ GLOVEBOX_HOME: `${HOME}/.hidden` });
  const command = "chromium-browser 'data:text/html,<title>$price</title>'";
  const { window, warnings } = await server.ok("launch_app", { command, name: "work", size: "800x600" });
  expect(window.title).toStartWith("$price");
  expect(warnings).toEqual([expect.stringContaining(`${HOME}/.hidden/files/2`)]);
  await server.ok("close_instance", { instance: 2 });

  const open = machine.outside(`${HOME}/open`);
  mkdirSync(open);
  symlinkSync("glovebox-1", `${open}/SingletonLock`);
  const refusal = await server.fails("launch_app", {
    command: `chromium-browser --user-data-dir=${HOME}/open`,
    name: "work",
  });
  expect(refusal).toMatchObject({ code: "refused", error: expect.stringContaining("open elsewhere") });
  expect(existsSync(left)).toBe(false);
  expect(profilesOf(machine)).toHaveLength(1);
});
