import { afterAll, expect, test } from "bun:test";
import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { homeWithoutHost } from "./support/front-end.ts";
import { BINARY, run } from "./support/glovebox.ts";

const home = homeWithoutHost();
afterAll(() => home.close());

// The names are those of each distribution's own package specs.
test.each([
  ["dnf", "dnf install xorg-x11-server-Xvfb xorg-x11-server-Xephyr dbus-daemon xdg-utils file"],
  ["pacman", "pacman -S --needed xorg-server-xvfb xorg-server-xephyr dbus xdg-utils file"],
  ["zypper", "zypper install xorg-x11-server-Xvfb xorg-x11-server-extra dbus-1-daemon xdg-utils file"],
])("with %s and no apt, install prints the command for what is missing", async (packager, command) => {
  const bin = join(home.folder, packager);
  mkdirSync(bin);
  writeFileSync(join(bin, packager), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  const hidden = ["apt-get", "Xvfb", "Xephyr", "dbus-daemon", "file", "mimetype"]
    .map((name) => `/usr/bin/${name}`)
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path));
  const without = ["bwrap", "--dev-bind", "/", "/", ...hidden.flatMap((path) => ["--ro-bind", "/dev/null", path])];
  const { stderr } = await run([...without, BINARY, "install"], { ...home.env, PATH: `${bin}:${home.env.PATH}` });
  expect(stderr).toContain(`${command}\n`);
});
