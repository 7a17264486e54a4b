import { existsSync } from "node:fs";
import dbus from "dbus-native";
import { within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import { userId } from "../base/settings/folders.ts";
import type { Settings } from "../base/settings/settings.ts";

const ANSWER_MS = 2000;
const SERVICE = "org.freedesktop.Notifications";
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** MCP clients seldom pass the variable on. The usual place is tried only where windows may open on the desktop too. */
function sessionBus({ headless }: Settings): string | undefined {
  const usual = `/run/user/${userId()}/bus`;
  return process.env.DBUS_SESSION_BUS_ADDRESS || (!headless && existsSync(usual) ? `unix:path=${usual}` : undefined);
}

async function send(busAddress: string, summary: string, text: string): Promise<boolean> {
  const bus = dbus.createClient({ busAddress, fdTransport: false, plainValues: true });
  bus.connection.on("error", dropped("talking to the desktop's bus"));
  const target = { destination: SERVICE, path: "/org/freedesktop/Notifications", interface: SERVICE };
  const notify = async () => {
    const capabilities = await bus.invoke<string[]>({ ...target, member: "GetCapabilities" });
    const shown = capabilities.includes("body-markup") ? text.replace(/[&<>]/g, (one) => ENTITIES[one] ?? "") : text;
    const body = ["glovebox", 0, "dialog-question", summary, shown, [], [], -1];
    await bus.invoke({ ...target, member: "Notify", signature: "susssasa{sv}i", body });
    return true;
  };
  return within(ANSWER_MS, notify(), () => false).finally(() => bus.connection.end());
}

/** Tells the person that an agent asks for them. Resolves to whether their desktop took the notification. */
export async function notifyDesktop(instance: number, reason: string, settings: Settings): Promise<boolean> {
  const address = sessionBus(settings);
  if (!address) return false;
  const summary = `An agent asks for you: run glovebox view ${instance}`;
  return send(address, summary, reason).catch(dropped("notifying the desktop", false));
}
