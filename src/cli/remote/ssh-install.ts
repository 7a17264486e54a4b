import { logDropped } from "../../base/debug.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { runtimeOf } from "../../runtimes/registry.ts";
import { type Flags, log } from "../command.ts";
import type { Client } from "../install/clients.ts";
import { planRegistration, register } from "../install/registration.ts";
import { SshHost } from "./ssh.ts";
import { mergeSshEntry, sshEntry } from "./ssh-entry.ts";
import { settingWords } from "./ssh-words.ts";

const MERGING = {
  merge: mergeSshEntry,
  fix: "Correct the file, or rename that server to have both, and run this again. Without --client, the entry is printed.",
};

/** Many clients start a server with a few variables only. */
async function warnIfAgentNeeded(host: SshHost): Promise<void> {
  const { SSH_AUTH_SOCK: agent, ...without } = process.env;
  if (!agent) return;
  await host.findGlovebox(without).catch((cause) => {
    logDropped("logging in without the ssh agent", cause);
    log.warn(
      `The login needs your ssh agent, and some clients do not pass SSH_AUTH_SOCK on. If yours cannot connect, give this host \`IdentityAgent ${agent}\` in ~/.ssh/config.`,
    );
  });
}

/** Writes an entry once it is seen to log in. Nothing is installed, on either machine. */
export async function installOverSsh(
  { destination, clients, dry }: { destination: string; clients: Map<string, Client>; dry: boolean },
  settings: Settings,
  flags: Flags,
): Promise<void> {
  const host = new SshHost(destination);
  const words = settingWords(flags);
  const path = await host.findGlovebox();
  log.success(`Logged in to ${host.destination}, where glovebox is ${path}.`);
  await warnIfAgentNeeded(host);
  if (runtimeOf(settings).confined && flags.isolation === undefined)
    log.warn(`This machine's settings do not hold there. For its isolation, add --isolation ${settings.isolation}.`);
  const entry = sshEntry(host.program, host.destination, path, words);
  // All are planned first, so that a file that cannot be edited stops them all.
  const plans = [...clients].map(([name, one]) => ({ name, plan: planRegistration(one, entry, false, MERGING) }));
  for (const { name, plan } of plans) register(name, plan, dry);
  const { command, args } = entry;
  if (clients.size === 0) console.log(JSON.stringify({ mcpServers: { glovebox: { command, args } } }));
}
