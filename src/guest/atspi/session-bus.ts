import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { RestartingProcess } from "../restarting-process.ts";
import { startDaemon } from "./daemon.ts";

/** All that the bus may start. With the usual list, the first app waits 30 s for portals and keyrings. */
const SERVICES = ["ca.desrt.dconf", "org.xfce.Xfconf", "org.gnome.Terminal", "org.freedesktop.portal.Flatpak"];

export interface SessionBus {
  address: string;
  daemon: RestartingProcess;
}

/** Starts a private D-Bus session bus in `XDG_RUNTIME_DIR`, and again, at the same address, if it dies. */
export async function startSessionBus(folder: string, env: Record<string, string>): Promise<SessionBus> {
  mkdirSync(join(folder, "services"), { recursive: true });
  for (const name of SERVICES) {
    const installed = `/usr/share/dbus-1/services/${name}.service`;
    if (existsSync(installed)) copyFileSync(installed, join(folder, "services", `${name}.service`));
  }
  let address = "";
  const daemon = await RestartingProcess.start(async () => {
    const started = await startDaemon({ type: "session", file: join(folder, "bus.conf"), services: "services", env });
    address = started.address;
    return started;
  });
  return { address, daemon };
}
