import { abortable } from "../../base/deadline.ts";
import type { Windows } from "./windows.ts";
import { type Connection, eventMask } from "./x11/connection.ts";

const PROPERTIES = ["_NET_ACTIVE_WINDOW", "_NET_CLIENT_LIST", "_NET_WM_NAME", "WM_NAME"];

/** Waits until the active window's title is not the `known` one. With no such window it is empty. */
export async function nextTitle(x: Connection, windows: Windows, known: string | undefined, signal: AbortSignal) {
  const atoms = await Promise.all(PROPERTIES.map((name) => x.atom(name)));
  for (;;) {
    const changed = Promise.withResolvers<void>();
    const stop = x.onEvent(({ name, atom }) => name === "PropertyNotify" && atoms.includes(atom) && changed.resolve());
    try {
      const id = await windows.activeId();
      if (id) x.client.ChangeWindowAttributes(id, { eventMask: eventMask.PropertyChange });
      const title = id ? await windows.title(id) : "";
      if (title !== known) return title;
      await abortable(changed.promise, signal);
    } finally {
      stop();
    }
  }
}
