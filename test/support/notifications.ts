import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { eventually, PATH } from "./glovebox.ts";

/** Stands for a desktop's notification service, by the freedesktop.org specification. It prints each one that it gets. */
const SERVICE = `
import json
from gi.repository import Gio, GLib
NAME = "org.freedesktop.Notifications"
arguments = "".join(f'<arg type="{one}"/>' for one in ["s", "u", "s", "s", "s", "as", "a{sv}", "i"])
node = Gio.DBusNodeInfo.new_for_xml(f'''<node><interface name="{NAME}">
  <method name="GetCapabilities"><arg type="as" direction="out"/></method>
  <method name="Notify">{arguments}<arg type="u" direction="out"/></method></interface></node>''')
def answer(bus, sender, path, interface, method, given, call):
    if method == "Notify":
        print(json.dumps({"summary": given[3], "body": given[4]}), flush=True)
    call.return_value(GLib.Variant("(u)", [1]) if method == "Notify" else GLib.Variant("(as)", [["body", "body-markup"]]))
bus = Gio.bus_get_sync(Gio.BusType.SESSION)
bus.register_object("/org/freedesktop/Notifications", node.interfaces[0], answer)
Gio.bus_own_name_on_connection(bus, NAME, 0, lambda *_: print("{}", flush=True))
GLib.MainLoop().run()
`;

/** A session bus of the test's own, with that service on it. */
export async function startNotifications(folder) {
  const address = `unix:path=${join(folder, "bus")}`;
  const options = { env: { PATH, DBUS_SESSION_BUS_ADDRESS: address }, stdio: ["ignore", "pipe", "ignore"] };
  const bus = spawn("dbus-daemon", ["--session", "--nofork", "--print-address", `--address=${address}`], options);
  await once(bus.stdout, "data");
  const service = spawn("/usr/bin/python3", ["-c", SERVICE], options);
  const received = [];
  createInterface(service.stdout).on("line", (line) => received.push(JSON.parse(line)));
  await eventually(() => received.shift(), "the notification service starts");
  return {
    address,
    received,
    close() {
      for (const child of [service, bus]) child.kill();
    },
  };
}
