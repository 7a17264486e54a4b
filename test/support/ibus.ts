// Debian's IBus with its Korean engine. It is unpacked and not installed, since GTK would load it into every app.
import { spawn } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { eventually, PATH, ROOT, run } from "./glovebox.ts";

const FOLDER = join(ROOT, ".tools/ibus");
const UNPACK = `set -e; mkdir -p debs; cd debs
wanted="ibus ibus-gtk3 ibus-hangul"
apt-get download $wanted $(apt-get install -s --no-install-recommends $wanted | awk '/^Inst/ { print $2 }')
for deb in *.deb; do dpkg -x "$deb" ..; done; cd ..
export LD_LIBRARY_PATH=$(echo "$PWD"/usr/lib/*-linux-gnu)
ln -sfn "$LD_LIBRARY_PATH" libraries
printf "[org.freedesktop.ibus.engine.hangul]\\ninitial-input-mode='hangul'\\n" >usr/share/glib-2.0/schemas/test.gschema.override
/usr/lib/*-linux-gnu/glib-2.0/glib-compile-schemas usr/share/glib-2.0/schemas
sed -i "s#<exec>/usr#<exec>$PWD/usr#" usr/share/ibus/component/*.xml
/usr/lib/*-linux-gnu/libgtk-3-0*/gtk-query-immodules-3.0 "$LD_LIBRARY_PATH"/gtk-3.0/*/immodules/im-ibus.so >modules.new
mv modules.new modules`;

/** The variables with which a GTK app, or a browser, uses the daemon that `startIbus` starts. */
export async function ibusVariables(folder) {
  if (!existsSync(join(FOLDER, "modules"))) {
    mkdirSync(FOLDER, { recursive: true });
    const { code, stderr } = await run(["sh", "-c", UNPACK], { ...process.env, PATH }, { cwd: FOLDER });
    if (code !== 0) throw new Error(`IBus could not be unpacked: ${stderr}`);
  }
  return {
    GTK_IM_MODULE: "ibus",
    GTK_IM_MODULE_FILE: join(FOLDER, "modules"),
    IBUS_ADDRESS: `unix:path=${join(folder, "ibus")}`,
    LD_LIBRARY_PATH: join(FOLDER, "libraries"),
  };
}

/** `desktop` is the environment of the display, with those variables. */
export async function startIbus(desktop) {
  const env = {
    ...desktop,
    IBUS_COMPONENT_PATH: join(FOLDER, "usr/share/ibus/component"),
    GSETTINGS_SCHEMA_DIR: join(FOLDER, "usr/share/glib-2.0/schemas"),
    GSETTINGS_BACKEND: "memory",
  };
  const config = `--config=${join(FOLDER, "usr/libexec/ibus-memconf")}`;
  const flags = ["--panel=disable", "--emoji-extension=disable", config, `--address=${env.IBUS_ADDRESS}`];
  const daemon = spawn(join(FOLDER, "usr/bin/ibus-daemon"), flags, { env, stdio: "ignore" });
  const engine = async (...name) => (await run([join(FOLDER, "usr/bin/ibus"), "engine", ...name], env)).stdout.trim();
  const use = (name) => eventually(async () => (await engine(name).then(() => engine())) === name, `IBus uses ${name}`);
  await use("xkb:us::eng");
  return { use, close: () => daemon.kill() };
}
