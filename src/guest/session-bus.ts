import { copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readyLine, requireProgram, startChild, startFailure } from "./children.ts";

/** All that the bus may start. With the usual list, the first app waits 30 s for portals and keyrings. */
const SERVICES = ["org.a11y.Bus", "ca.desrt.dconf", "org.xfce.Xfconf", "org.gnome.Terminal"];

// The daemon resolves a relative service folder against this file's own.
const CONFIG = `<busconfig>
  <type>session</type>
  <listen>unix:runtime=yes</listen>
  <auth>EXTERNAL</auth>
  <servicedir>services</servicedir>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/>
    <allow eavesdrop="true"/>
    <allow own="*"/>
  </policy>
  <limit name="max_replies_per_connection">50000</limit>
  <limit name="max_match_rules_per_connection">50000</limit>
</busconfig>
`;

/** Starts a private D-Bus session bus in `XDG_RUNTIME_DIR`, and returns its address. */
export async function startSessionBus(folder: string, env: Record<string, string>): Promise<string> {
  mkdirSync(join(folder, "services"), { recursive: true });
  for (const name of SERVICES) {
    const installed = `/usr/share/dbus-1/services/${name}.service`;
    if (existsSync(installed)) copyFileSync(installed, join(folder, "services", `${name}.service`));
  }
  const config = join(folder, "bus.conf");
  writeFileSync(config, CONFIG);
  const argv = [
    requireProgram("dbus-daemon"),
    `--config-file=${config}`,
    "--nofork",
    "--nosyslog",
    "--print-address=3",
  ];
  const daemon = await startChild(argv, { env, pipes: 1 });
  const address = await readyLine(daemon);
  if (!address) throw startFailure("dbus-daemon", daemon);
  return address.replace(/,guid=\w+/, "");
}
