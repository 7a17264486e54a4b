import { dropped } from "../../base/debug.ts";
import { LinkClosed } from "../../protocol/link.ts";
import type { Logins } from "../../protocol/logins/formats.ts";
import type { InstanceSpec } from "../../protocol/supervisor.ts";
import { Allowlist } from "../../runtimes/network/allowlist.ts";
import { Tunnels } from "../../runtimes/network/tunnels.ts";
import type { RemoteRuntime } from "../../runtimes/runtime.ts";
import { RemoteGuest } from "./remote-guest.ts";
import { newKey } from "./sealing.ts";

/** The logins of a name that is not running. Its home is elsewhere, so a guest with no desktop reads them there. */
export async function readRemoteLogins(
  runtime: RemoteRuntime,
  spec: InstanceSpec,
  name: string,
  signal?: AbortSignal,
): Promise<Logins> {
  const desktop = await runtime.openHome(spec, name, signal);
  const ignore = () => {};
  const services = { log: { append: ignore }, tunnels: new Tunnels(new Allowlist(0, [], ignore)) };
  const guest = new RemoteGuest(desktop, services, { pass: newKey(), key: newKey() });
  try {
    return await guest.call("readKeptLogins", { profile: runtime.prepare(spec).guest.folders.profile }, signal);
  } catch (cause) {
    throw cause instanceof LinkClosed ? await guest.explain(cause) : cause;
  } finally {
    guest.dismiss();
    await desktop.discard().catch(dropped("ending the guest that read a name's logins"));
  }
}
