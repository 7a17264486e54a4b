import { join } from "node:path";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { outputOf } from "../children.ts";
import type { Connection } from "./x11/connection.ts";
import { keyboardDevices } from "./x11/devices.ts";

/**
 * Gives the person's keyboard in a Xephyr window their desktop's whole layout. Xephyr copies it as a core keymap, in
 * which AltGr is lost, and with it the @ of a German keyboard. Where this fails, that copy stays.
 */
export async function copyHostLayout(x: Connection, { host, folders }: DesktopSpec, env: Record<string, string>) {
  const device = host && (await keyboardDevices(x)).other;
  if (!host || device === undefined) return;
  const file = join(folders.runtime, "host.xkb");
  await outputOf(["xkbcomp", "-w", "0", "-xkb", host.display, file], { ...env, XAUTHORITY: host.authority ?? "" });
  await outputOf(["xkbcomp", "-w", "0", "-i", String(device), file, env.DISPLAY ?? ""], env);
}
