// Runs an instance's accessibility bus, and tells apps where it is.
//
// This stands in for at-spi-bus-launcher, which cannot serve a private session. Where it prefers dbus-broker (Fedora,
// Arch), that exits unless systemd is on the session bus, and only since 2.54 can it be told to use dbus-daemon. It
// also saves a change of org.a11y.Status in the person's own GSettings.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { defineInterface } from "dbus-native";
import { messageOf } from "../../base/errors.ts";
import { ATSPI_REGISTRY_SERVICE } from "../../base/system/needs.ts";
import type { Connection } from "../display/x11/connection.ts";
import { RestartingProcess } from "../restarting-process.ts";
import { AccessibilityBus, connect } from "./bus.ts";
import { startDaemon } from "./daemon.ts";
import { NoTrees } from "./errors.ts";
import type { SessionBus } from "./session-bus.ts";

const SERVICE = "org.a11y.Bus";
const SERVICE_PATH = "/org/a11y/bus";
const ROOT_PROPERTY = "AT_SPI_BUS";
const NOT_INSTALLED = new NoTrees(
  "at-spi2-core is not installed",
  "Run `glovebox install`, then start a new instance.",
);

export interface Accessibility {
  /** Resolves once both buses run, or have failed to start once more. Qt looks for them only as it starts. */
  ready(): Promise<void>;
  /** Takes the address off the display, which outlives the instance where it was attached to. */
  close(): Promise<void>;
}

/** Answers as `org.a11y.Bus` on the session bus. `ended` resolves when that bus has died. */
async function serveAddress({ address: sessionAddress, daemon }: SessionBus, address: () => string) {
  await daemon.ready();
  // The connection closes before the daemon's death is known, when it is too early to connect again.
  const ended = new Promise<void>((resolve) => daemon.onDeath.add(resolve));
  const session = connect(sessionAddress);
  // AccessKit (egui, Slint, Iced) builds no tree unless one of these is true. Which one depends on its version.
  const on = { type: "b", access: "read", get: () => true } as const;
  const interfaces = [
    defineInterface({ name: SERVICE, methods: { GetAddress: { out: { address: "s" }, handler: address } } }),
    defineInterface({ name: "org.a11y.Status", properties: { IsEnabled: on, ScreenReaderEnabled: on } }),
  ];
  await Promise.all(interfaces.map((one) => session.export(SERVICE_PATH, one)));
  await session.ownName(SERVICE);
  return { ended };
}

/**
 * Starts the accessibility bus, and again whenever it dies. `opened` gets each new connection to it. Where there is
 * no bus, the desktop works all the same, and `opened` gets one whose every call says why.
 */
export async function startAccessibility(
  session: SessionBus,
  x: Connection,
  env: Record<string, string>,
  opened: (bus: AccessibilityBus) => void,
): Promise<Accessibility> {
  const cutOff = new Set<number>();
  const without = (reason: NoTrees): Accessibility => {
    opened(new AccessibilityBus(reason, cutOff));
    return { ready: () => session.daemon.ready(), close: async () => {} };
  };
  if (!existsSync(ATSPI_REGISTRY_SERVICE)) return without(NOT_INSTALLED);

  const folder = join(env.XDG_RUNTIME_DIR ?? "", "at-spi");
  let address = "";
  const startBus = async () => {
    const daemon = await startDaemon({
      type: "accessibility",
      file: join(folder, "accessibility.conf"),
      services: dirname(ATSPI_REGISTRY_SERVICE),
      env: { ...env, XDG_RUNTIME_DIR: folder },
    });
    address = daemon.address;
    opened(await AccessibilityBus.connect(address, cutOff));
    return daemon;
  };
  try {
    const bus = await RestartingProcess.start(startBus);
    const service = await RestartingProcess.start(() => serveAddress(session, () => address));
    // For apps that look on the display first, or that have another session bus.
    const [property, type] = await Promise.all([x.atom(ROOT_PROPERTY), x.atom("STRING")]);
    x.client.ChangeProperty(0, x.root, property, type, 8, Buffer.from(address));
    await x.sync();
    return {
      async ready() {
        await session.daemon.ready();
        await Promise.all([bus.ready(), service.ready()]);
      },
      async close() {
        if (String(await x.property(x.root, ROOT_PROPERTY)) !== address) return;
        x.client.DeleteProperty(x.root, property);
        await x.sync();
      },
    };
  } catch (cause) {
    return without(new NoTrees(messageOf(cause), "Run `glovebox check`."));
  }
}
