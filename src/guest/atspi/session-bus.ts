import { copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sleep } from "../../base/deadline.ts";
import { readyLine, requireProgram, startChild, startFailure } from "../children.ts";
import { RestartingProcess } from "../restarting-process.ts";
import { AccessibilityBus } from "./bus.ts";

const CLEAN_UP_MS = 300;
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

/** Starts a private D-Bus session bus in `XDG_RUNTIME_DIR`, and again, at the same address, if it dies. */
export async function startSessionBus(folder: string, env: Record<string, string>) {
  mkdirSync(join(folder, "services"), { recursive: true });
  for (const name of SERVICES) {
    const installed = `/usr/share/dbus-1/services/${name}.service`;
    if (existsSync(installed)) copyFileSync(installed, join(folder, "services", `${name}.service`));
  }
  const config = join(folder, "bus.conf");
  writeFileSync(config, CONFIG);
  const flags = [`--config-file=${config}`, "--nofork", "--nosyslog", "--print-address=3"];
  let address = "";
  const session = await RestartingProcess.start(async () => {
    const daemon = await startChild([requireProgram("dbus-daemon"), ...flags], { env, pipes: 1 });
    const announced = await readyLine(daemon);
    if (!announced) throw startFailure("dbus-daemon", daemon);
    address = announced.replace(/,guid=\w+/, "");
    return { ended: daemon.exited };
  });
  return { address, session };
}

/** Opens the accessibility bus, and again whenever it has died. `opened` gets undefined where there is none. */
export async function keepAccessibility(
  { address, session }: Awaited<ReturnType<typeof startSessionBus>>,
  opened: (bus: AccessibilityBus | undefined) => void,
): Promise<Pick<RestartingProcess, "ready">> {
  let [again, installed] = [false, false];
  const accessibility = await RestartingProcess.start(async () => {
    // The old one's launcher removes the socket and the root window's property as it goes.
    if (again) await sleep(CLEAN_UP_MS).then(() => session.ready());
    const bus = await AccessibilityBus.open(address);
    if (installed && !bus) throw new Error("the accessibility bus did not start again");
    [again, installed] = [true, bus !== undefined];
    opened(bus);
    // The session bus may have died before it could answer.
    return { ended: bus?.closed ?? new Promise<void>((resolve) => session.onDeath.add(resolve)) };
  });
  return { ready: () => session.ready().then(() => accessibility.ready()) };
}
