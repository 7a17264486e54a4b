import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { readyLine, requireProgram, startChild, startFailure } from "../children.ts";

export interface DaemonOptions {
  type: "session" | "accessibility";
  /** Where its configuration is written. */
  file: string;
  /** The folder of the services that it may start. A relative one is resolved against `file`. */
  services: string;
  /** Its socket is `bus` in this environment's `XDG_RUNTIME_DIR`, so its address is the same at each start. */
  env: Record<string, string>;
}

const configOf = ({ type, services }: DaemonOptions) => `<busconfig>
  <type>${type}</type>
  <listen>unix:runtime=yes</listen>
  <auth>EXTERNAL</auth>
  <servicedir>${services}</servicedir>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/>
    <allow eavesdrop="true"/>
    <allow own="*"/>
  </policy>
  <limit name="max_replies_per_connection">50000</limit>
  <limit name="max_match_rules_per_connection">50000</limit>
  <limit name="max_connections_per_user">100000</limit>
</busconfig>
`;

/** Starts a private dbus-daemon, and resolves once it listens. */
export async function startDaemon(options: DaemonOptions): Promise<{ address: string; ended: Promise<unknown> }> {
  const { type, file, env } = options;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, configOf(options));
  const flags = [`--config-file=${file}`, "--nofork", "--nosyslog", "--print-address=3"];
  const daemon = await startChild([requireProgram("dbus-daemon"), ...flags], { env, pipes: 1 });
  const announced = await readyLine(daemon);
  if (!announced) throw startFailure(`the ${type} bus's dbus-daemon`, daemon);
  return { address: announced.replace(/,guid=\w+/, ""), ended: daemon.exited };
}
