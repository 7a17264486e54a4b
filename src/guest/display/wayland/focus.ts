import type { Connection } from "../x11/connection.ts";

const FOCUS_IN = 9;
const KEYMAP_NOTIFY = 11;
const EVENT_BYTES = 32;

/**
 * Tells a Weston in the background that its window has the focus, which stays where it is.
 *
 * Weston remembers its focused surface when its window loses the focus, and forgets it when the focus returns. If a
 * surface is focused in between, as wl-copy's and wl-paste's are, Weston 14 aborts at the next FocusOut. X sends one
 * with no FocusIn before it, as when a window closes and leaves the pointer over Weston's.
 */
export async function feignFocus(x: Connection, window: number): Promise<void> {
  const focusIn = Buffer.alloc(EVENT_BYTES);
  focusIn.writeUInt8(FOCUS_IN);
  focusIn.writeUInt32LE(window, 4);
  const noKeysDown = Buffer.alloc(EVENT_BYTES);
  noKeysDown.writeUInt8(KEYMAP_NOTIFY);
  // Weston requires the second event right after the first, so no other client may cause one between them.
  x.client.GrabServer();
  for (const event of [focusIn, noKeysDown]) x.client.SendEvent(window, 0, 0, event);
  x.client.UngrabServer();
  await x.sync();
}
