import { spawn } from "node:child_process";
import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeAuthority, xSocketPath } from "../../src/base/system/x-display.ts";
import { eventually, PATH, run } from "./glovebox.ts";

function unusedNumber() {
  for (;;) {
    const number = randomInt(10_000, 50_000);
    if (!existsSync(xSocketPath(number))) return number;
  }
}

/**
 * An X server that stands for the person's desktop, with a cookie and a window manager. A home made with
 * `makeHome(host.settings)` shows its instances there, in Xephyr windows. `witness` runs a program on it.
 */
export async function startHost({ number = unusedNumber(), size = "1920x1200", manager = true } = {}) {
  const folder = mkdtempSync("/tmp/glovebox-host-");
  const [display, authority] = [`:${number}`, join(folder, "Xauthority")];
  writeFileSync(authority, encodeAuthority(number, randomBytes(16)));
  const env = { HOME: folder, PATH, LANG: "C.UTF-8", DISPLAY: display, XAUTHORITY: authority };
  const flags = ["-screen", "0", `${size}x24`, "-auth", authority, "-nolisten", "tcp", "-noreset", "-displayfd", "1"];
  const server = spawn("Xvfb", [display, ...flags], { env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(server, "exit");
  await Promise.race([once(server.stdout, "data"), exited]);
  if (server.exitCode !== null) throw new Error(`Xvfb did not start on ${display}`);
  const witness = async (...argv) => (await run(argv, env)).stdout.trim();
  if (manager) {
    spawn("openbox", ["--sm-disable"], { env, stdio: "ignore" });
    await eventually(async () => /window id/.test(await witness("xprop", "-root", "_NET_SUPPORTING_WM_CHECK")));
  }
  return {
    display,
    authority,
    env,
    pid: server.pid,
    settings: { GLOVEBOX_HEADLESS: "0", GLOVEBOX_HOST_DISPLAY: display, XAUTHORITY: authority },
    witness,
    /** Waits for the window that shows an instance, and gives its id. */
    window: (instance) => eventually(() => witness("xdotool", "search", "--name", `^Glovebox ${instance}: `)),
    async close() {
      server.kill("SIGTERM");
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
