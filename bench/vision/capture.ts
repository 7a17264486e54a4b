import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { captureNative } from "./native.ts";
import { type Screen, SIZE, savedScreens } from "./screens.ts";
import { captureWeb } from "./web.ts";

/** What it needs beyond the tests' packages. */
const PACKAGES = ["tesseract-ocr", "gir1.2-atspi-2.0"];

/** No title bars, whose text is in no accessibility tree. */
const OPENBOX = `<openbox_config xmlns="http://openbox.org/3.4/rc"><applications>
  <application class="*"><decor>no</decor><maximized>yes</maximized></application>
  <application class="XTerm"><maximized>no</maximized></application>
</applications></openbox_config>`;

/** Captures the screens that are missing, on a display that glovebox has no part in, and returns all. */
export async function captureScreens(): Promise<Screen[]> {
  if (spawnSync("dpkg", ["--status", ...PACKAGES]).status) {
    throw new Error(`Run ./test/run.sh once, then: apt install ${PACKAGES.join(" ")}`);
  }
  using stack = new DisposableStack();
  const home = mkdtempSync(join(tmpdir(), "glovebox-screens-"));
  stack.defer(() => rmSync(home, { recursive: true, force: true }));
  const env: NodeJS.ProcessEnv = { PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: home, LANG: "C.UTF-8" };
  const start = (program: string, ...args: string[]) => {
    const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "ignore"] });
    stack.defer(() => child.kill());
    return child.stdout;
  };
  const firstLine = async (output: Readable) => String(await once(output, "data")).trim();
  const screen = `${SIZE.width}x${SIZE.height}x24`;
  env.DISPLAY = `:${await firstLine(start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", screen))}`;
  env.DBUS_SESSION_BUS_ADDRESS = await firstLine(start("dbus-daemon", "--session", "--print-address"));
  env.QT_LINUX_ACCESSIBILITY_ALWAYS_ON = "1";
  writeFileSync(join(home, "rc.xml"), OPENBOX);
  start("openbox", "--config-file", join(home, "rc.xml"));
  await captureWeb(env);
  await captureNative(env);
  return savedScreens();
}
