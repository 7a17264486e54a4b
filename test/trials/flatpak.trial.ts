// Debian's flatpak, unpacked and not installed, with a runtime and two apps that are built here from this machine's files.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOME, makeMachine, passesDemo } from "../browsers/machine.ts";
import { eventually, PATH, ROOT, run } from "../support/glovebox.ts";

const UNPACKED = join(ROOT, ".tools/flatpak");
const UNPACK = `set -e; mkdir -p debs; cd debs
apt-get download flatpak $(apt-get install -s --no-install-recommends flatpak | awk '/^Inst/ { print $2 }')
for deb in *.deb; do dpkg -x "$deb" ../root; done`;

const unpacked = (path) =>
  `#!/bin/sh\nexport LD_LIBRARY_PATH=$(echo /flatpak/usr/lib/*-linux-gnu) FLATPAK=/stand-ins/flatpak FLATPAK_SYSTEM_DIR=${HOME}/system\nexec /flatpak/usr/${path} "$@"\n`;

// Flathub's Chromium makes its sandbox through Flatpak's portal, and ends where it cannot reach that.
const BROWSER = `#!/bin/sh
dbus-send --session --print-reply --dest=org.freedesktop.portal.Flatpak /org/freedesktop/portal/Flatpak \
  org.freedesktop.DBus.Properties.Get string:org.freedesktop.portal.Flatpak string:version >&2 || [ "$1" = --version ] || exit 1
exec /stand-ins/real-browser --no-sandbox "$@"
`;

// The runtime's folders are links to the machine's, which each app is let see.
const BUILD = `set -e; mkdir build; cd build
arch=$(flatpak --default-arch)
mkdir -p runtime/usr/etc runtime/files
for name in bin sbin lib lib64 libexec share; do ln -s /run/host/usr/$name runtime/usr/$name; done
for name in fonts alternatives chromium.d; do [ ! -e /etc/$name ] || cp -r /etc/$name runtime/usr/etc/; done
printf '[Runtime]\\nname=org.example.Platform\\n' >runtime/metadata
flatpak build-export --runtime repo runtime
app() {
  mkdir -p $1/files/bin
  cp /stand-ins/$2 $1/files/bin/start
  printf '[Application]\\nname=%s\\nruntime=org.example.Platform/%s/master\\n' $1 $arch >$1/metadata
  flatpak build-finish $1 --command=start --socket=x11 --share=network --share=ipc --device=all \
    --filesystem=host-os:ro --filesystem=/host/usr:ro --filesystem=/host/opt:ro --filesystem=/stand-ins:ro
  flatpak build-export repo $1
}
app org.chromium.Chromium start-browser
app org.example.Form start-form
# The package's own set-up would make the system's repository, which stays empty.
FLATPAK_USER_DIR=~/system flatpak --user remotes
flatpak --user remote-add --no-gpg-verify local repo
# An install asks the system's bus about parental controls. An empty bus says that there are none.
DBUS_SYSTEM_BUS_ADDRESS=$DBUS_SESSION_BUS_ADDRESS flatpak --user install --noninteractive local org.chromium.Chromium org.example.Form`;

let machine;
beforeAll(async () => {
  if (!existsSync(join(UNPACKED, "root"))) {
    mkdirSync(UNPACKED, { recursive: true });
    expect(await run(["sh", "-c", UNPACK], { ...process.env, PATH }, { cwd: UNPACKED })).toMatchObject({ code: 0 });
  }
  const services = join(UNPACKED, "services");
  cpSync("/usr/share/dbus-1/services", services, { recursive: true });
  const portal = "org.freedesktop.portal.Flatpak";
  writeFileSync(join(services, `${portal}.service`), `[D-BUS Service]\nName=${portal}\nExec=/stand-ins/portal\n`);
  machine = makeMachine({
    scripts: {
      flatpak: unpacked("bin/flatpak"),
      portal: unpacked("libexec/flatpak-portal"),
      "start-browser": BROWSER,
      "start-form": '#!/bin/sh\nexec python3 /stand-ins/form.py "$@"\n',
      "form.py": readFileSync(join(ROOT, "test/apps/form.py"), "utf8"),
    },
    mounts: ["--ro-bind", join(UNPACKED, "root"), "/flatpak", "--ro-bind", services, "/usr/share/dbus-1/services"],
  });
  expect(await machine.run(["dbus-run-session", "sh", "-c", BUILD])).toMatchObject({ code: 0 });
});
afterAll(() => machine?.[Symbol.asyncDispose]());

test("the demo passes under a Flatpak browser, which is found without being named", async () => {
  expect(await passesDemo(machine, "flatpak")).toContain("flatpak run org.chromium.Chromium on a private display");
});

test("a Flatpak browser keeps a name's profile, has its toolbar read, and takes a second start over", async () => {
  const server = await machine.serve({ GLOVEBOX_VISION: "none" });
  const files = machine.outside(`${HOME}/glovebox/files/2`);
  mkdirSync(files, { recursive: true });
  writeFileSync(
    join(files, "count.html"),
    "<script>document.title = 'Visit ' + (localStorage.n = +(localStorage.n ?? 0) + 1)</script>",
  );
  const command = `flatpak run org.chromium.Chromium file://${HOME}/glovebox/files/2/count.html`;
  expect((await server.ok("launch_app", { command, name: "work" })).window.title).toStartWith("Visit 1");
  await server.ok("close_instance", { instance: 2 });
  expect((await server.ok("launch_app", { command, name: "work" })).window.title).toStartWith("Visit 2");
  const toolbar = async () => (await server.ok("parse_screen", { image: false })).elements;
  await eventually(async () => (await toolbar()).some(({ label, source }) => label === "Reload" && source === "atspi"));

  await server.ok("launch_app", { command, instance: 2 });
  await eventually(async () => (await server.ok("browser", { action: "tabs" })).count === 2);
  expect(readdirSync(machine.outside(`${HOME}/.var/app/org.chromium.Chromium/config`))).not.toContain("chromium");
  await server.close();
});

// Not Qt: Debian's Qt 5 ignores the variable in which Flatpak gives the accessibility bus's address.
test.each(["gtk3", "gtk4"])("a %s Flatpak app is read from its own tree, beside a second copy", async (toolkit) => {
  const server = await machine.serve({ GLOVEBOX_VISION: "none" });
  const command = `flatpak run org.example.Form ${toolkit}`;
  const { files_dir, instance } = await server.ok("launch_app", { command });
  await server.ok("wait_for_text", { text: "Remember" });
  await server.ok("fill", { label: "Name:", value: "first" });
  await server.ok("launch_app", { command, instance });
  const field = async () =>
    (await server.ok("parse_screen", { image: false })).elements.find(
      ({ label, type }) => label === "Name:" && type === "input",
    );
  expect(await eventually(field)).toMatchObject({ source: "atspi", value: "old" });
  await server.ok("fill", { label: "Name:", value: toolkit });
  await server.ok("click_element", { text: "Save" });
  const events = machine.outside(join(files_dir, "events.jsonl"));
  await eventually(() => existsSync(events) && readFileSync(events, "utf8").includes(`["saved", ["${toolkit}"`));
  await server.close();
});
